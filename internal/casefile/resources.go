package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
)

// Resources is what a case knows of the resources that it shares with others.
type Resources struct {
	// Free is how many units of each are free, as the next command is to take it.
	// It only shapes the answer: the store has the last word.
	Free map[string]int
	// givenBackThrough is how many executions there were when the case last ended. They have no units.
	givenBackThrough int
}

// Busy returns those of an activity's resources of which no unit is free. The activity may be nil.
func (r *Resources) Busy(a *process.Activity) []string {
	if a == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.Needs), func(resource string) bool { return r.Free[resource] > 0 })
}

// Take counts the resources of an activity that is about to start, or refuses. The activity may be nil.
func (r *Resources) Take(a *process.Activity) error {
	if a == nil {
		return nil
	}
	if busy := r.Busy(a); len(busy) > 0 {
		why := "and no unit of it is free"
		if _, exists := r.Free[busy[0]]; !exists {
			why = "which has not been set up"
		}
		return problem.New(problem.ResourceBusy, "%s needs the resource %q, %s.", a.Title(), busy[0], why)
	}
	for _, resource := range a.Needs {
		r.Free[resource]--
	}
	return nil
}

// Holders returns the executions of a run that have a unit of each resource that they need.
func (r *Resources) Holders(run *enact.Run) []*enact.Step {
	return slices.DeleteFunc(run.Running(), func(s *enact.Step) bool { return s.Number <= r.givenBackThrough })
}
