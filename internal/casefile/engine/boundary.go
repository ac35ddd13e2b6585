package engine

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// followBoundary ends the execution that a boundary event has cut short, if
// that is how an engine came to the activity.
func (f *Follower) followBoundary(activity string) {
	s := f.c.Run.CutShort(activity)
	if s == nil || len(f.c.Incidents.Open) > 0 {
		return
	}
	if _, hasOtherWay := f.c.Run.Route(activity, false); !hasOtherWay {
		f.c.Emit(&activityInterrupted{f.c.ExecutionOf(s).About()}, casefile.Payload{})
	}
}

// activityInterrupted counts an execution as committed with no outputs, so that
// the decision after it has a cause. One that was still running may have acted.
type activityInterrupted struct{ casefile.About }

func (*activityInterrupted) Type() string { return "activity.interrupted" }

func (a *activityInterrupted) Apply(c *casefile.Case, e casefile.Event) error {
	x, err := c.Execution(a.Execution)
	if err != nil {
		return err
	}
	c.Run.Commit(x.Step, nil, x.Acted || x.State == recovery.Started)
	x.EndedAt = e.OccurredAt
	return nil
}

func (a *activityInterrupted) Describe(c *casefile.Case) string {
	return a.TitleIn(c) + " was interrupted by a boundary event"
}
