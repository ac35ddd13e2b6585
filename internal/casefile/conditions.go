package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Having tells the next command how many units of each shared resource are
// free. It only shapes the answer: the store has the last word.
func (c *Case) Having(free map[string]int) *Case {
	c.free = free
	return c
}

// Busy returns those of an activity's resources of which no unit is free.
func Busy(a *process.Activity, free map[string]int) []string {
	if a == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.Needs), func(resource string) bool { return free[resource] > 0 })
}

// Holding returns the executions that have a unit of each resource that they need.
func (c *Case) Holding() []*process.Step {
	return slices.DeleteFunc(c.Run.Running(), func(s *process.Step) bool { return s.Number <= c.finishedAfter })
}

// takeResources counts the resources of an activity that is about to start, or refuses.
func (c *Case) takeResources(activity string) error {
	a := c.Process.Activity(activity)
	if busy := Busy(a, c.free); len(busy) > 0 {
		if _, exists := c.free[busy[0]]; !exists {
			return problem.New(problem.ResourceBusy, "%s needs the resource %q, which has not been set up.", a.Title(), busy[0])
		}
		return problem.New(problem.ResourceBusy, "%s needs the resource %q, and no unit of it is free.", a.Title(), busy[0])
	}
	for i := 0; a != nil && i < len(a.Needs); i++ {
		c.free[a.Needs[i]]--
	}
	return nil
}

// IsKeptApart reports whether an activity has a not_by, or is named in one.
func IsKeptApart(p *process.Process, activity string) bool {
	return p.SeparatesDuties() && slices.ContainsFunc(p.Definition().Activities, func(a process.Activity) bool {
		return (a.Key == activity && len(a.NotBy) > 0) || slices.Contains(a.NotBy, activity)
	})
}

// ConflictingDuty returns an activity that a person has done, or is doing, and that is kept apart from
// this one, or else "". Either may name the other: in parallel or after a recovery, they come in any order.
func (c *Case) ConflictingDuty(activity, person string) string {
	a := c.Process.Activity(activity)
	if a == nil || person == "" || !c.Process.SeparatesDuties() {
		return ""
	}
	for _, s := range c.Run.Trace() {
		apart := slices.Contains(a.NotBy, s.Node()) || slices.Contains(s.Activity().NotBy, activity)
		if s.Kind != process.Execution || s.State == process.Aborted || !apart {
			continue
		}
		e := c.Executions[s.Number-1]
		isThisOne := s.Node() == activity && (s.State == process.Started || s.Provisional)
		if (e.Assignee == person || e.committedBy == person) && !isThisOne {
			return s.Node()
		}
	}
	return ""
}

func (c *Case) checkSeparation(activity, person string) error {
	if done := c.ConflictingDuty(activity, person); done != "" {
		return problem.New(problem.SeparationOfDuties, "%s did %s in this case, so someone else must do %s.", person, c.Process.Title(done), c.Process.Title(activity))
	}
	return nil
}

// outputsOf checks the outputs with which a person or a program ends an execution.
func (c *Case) outputsOf(e *Execution, outputs Input) (versioning.Values, error) {
	var f faults
	activity := e.Activity()
	values := c.values(outputs, &activity, &f)
	if c.requireValues(values, activity, &f); f.err() != nil {
		return nil, f.err()
	}
	if err := c.checkSeparation(e.Node(), c.stamp.Actor); err != nil {
		return nil, err
	}
	return values, c.checkEnsure(e.Step, values)
}

func (c *Case) checkEnsure(s *process.Step, outputs versioning.Values) error {
	if c.Run.Ensures(s, outputs) {
		return nil
	}
	return problem.New(problem.EnsureFailed, "The result of %s must meet its condition: %s", s.Title(), s.Activity().Ensure)
}
