package casefile

import "cmp"

// Commit ends an execution with its outputs. Every key among them is a write,
// even of an unchanged value.
//
// If a plan has interrupted the execution and it has an effect, the commit is
// recorded and the effect is dealt with, but nothing enters the document.
func (c *Case) Commit(n int, outputs Input) error {
	e, err := c.Execution(n)
	if err == nil && !e.mayEndLate() {
		e, err = c.running(n)
	}
	if err != nil {
		return err
	}
	if e.mayEndLate() {
		var f faults
		values := c.values(outputs, new(e.Activity()), &f)
		if err := f.err(); err != nil {
			return err
		}
		c.endLate(e, Payload{Values: values}, false)
	} else {
		values, err := c.outputsOf(e, outputs)
		if err != nil {
			return err
		}
		c.emit(&activityCommitted{e.about()}, Payload{Values: values})
	}
	c.advance()
	return nil
}

// Release cancels an execution and offers its task again, with no incident.
func (c *Case) Release(n int) error {
	e, err := c.running(n)
	if err != nil {
		return err
	}
	if e.EngineID != "" { // the engine goes on waiting for it, whoever does it
		c.emit(&activityAssigned{e.about(), ""}, Payload{})
		return nil
	}
	c.emit(&activityReleased{e.about(), stepIDs(c.Run.Reopens(e.Step))}, Payload{})
	c.advance()
	return nil
}

type activityCommitted struct{ about }

func (*activityCommitted) Type() string { return "activity.committed" }

func (f *activityCommitted) apply(c *Case, e Event) error {
	x, err := c.running(f.Execution)
	if err != nil {
		return err
	}
	c.Run.Commit(x.Step, e.Payload.Values, true)
	if x.committedBy = cmp.Or(e.OnBehalfOf, e.Actor); x.Assignee == "" || e.OnBehalfOf != "" {
		x.Assignee = cmp.Or(e.OnBehalfOf, e.Actor)
	}
	if c.Driver == Engine && !x.byEngine && x.EngineID == "" {
		x.replay, c.replays[x.Node()] = offered, append(c.replays[x.Node()], x) // done here before the engine came to it
	}
	if x.EndedAt = e.OccurredAt; len(e.Payload.Values) > 0 {
		x.version = c.addVersion(e, Version{Execution: x.Number}, 0)
	}
	c.noteChange(x.Title() + " committed")
	c.settleOutcomes(x.Node(), OutcomeCommitted)
	return nil
}

type activityReleased struct {
	about
	// Reopened are the decisions that are taken back with it.
	Reopened []int `json:"reopened,omitempty"`
}

func (*activityReleased) Type() string { return "activity.released" }

func (f *activityReleased) apply(c *Case, e Event) error {
	x, err := c.running(f.Execution)
	if err != nil {
		return err
	}
	reopened, err := c.steps(f.Reopened)
	if err != nil {
		return err
	}
	c.Run.Release(x.Step, reopened)
	x.EndedAt = e.OccurredAt
	c.vacate(x)
	c.noteChange(x.Title() + " was released")
	return nil
}
