package casefile

import "github.com/backstitch-bpm/backstitch/process"

// followBoundary ends the execution that a boundary event has cut short, if
// that is how an engine came to the activity.
func (c *Case) followBoundary(activity string) {
	if s := c.Run.CutShort(activity); s != nil && len(c.Open) == 0 {
		if _, found := c.Run.Route(activity, false); !found {
			c.emit(&activityInterrupted{c.Executions[s.Number-1].about()}, Payload{})
		}
	}
}

// activityInterrupted counts an execution as committed with no outputs, so that
// the decision after it has a cause. One that was still running may have acted.
type activityInterrupted struct{ about }

func (*activityInterrupted) Type() string { return "activity.interrupted" }

func (f *activityInterrupted) apply(c *Case, e Event) error {
	x, err := c.Execution(f.Execution)
	if err != nil {
		return err
	}
	c.Run.Commit(x.Step, nil, x.Acted || x.State == process.Started)
	x.EndedAt = e.OccurredAt
	c.noteChange(x.Title() + " was interrupted by a boundary event")
	return nil
}
