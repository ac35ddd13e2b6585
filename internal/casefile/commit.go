package casefile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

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

// endLate records that an interrupted execution acted, or may have.
func (c *Case) endLate(e *Execution, payload Payload, aborted bool) {
	effect := e.Activity().Effect
	if c.cancelled && (c.applied == nil || c.applied.Remedy != recovery.Cancel) {
		effect = process.NoEffect // an engine's own cancellation undoes nothing
	}
	c.emit(&activityEndedLate{about: e.about(), Aborted: aborted, Compensate: effect == process.Compensable && !slices.Contains(c.Queue, e)}, payload)
	if effect == process.Irreversible && !aborted {
		c.openIncident(e.Step, codeLateCommit, nil, fmt.Sprintf(
			"%s was cancelled but went through, and cannot be undone. Make sure that it is not done twice.", e.Title()))
	}
	if e.Compensates != nil && !aborted { // it has done what the plan queued in its place
		if target := c.Executions[e.Compensates.Number-1]; slices.Contains(c.Queue, target) {
			c.emit(&compensationReported{target.about(), Done}, Payload{Note: e.Title() + " went through after all."})
		}
	}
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

type activityEndedLate struct {
	about
	// Aborted says that it did not commit, but may have taken effect.
	Aborted    bool `json:"aborted,omitempty"`
	Compensate bool `json:"compensate,omitempty"`
}

func (*activityEndedLate) Type() string { return "activity.ended_late" }

func (f *activityEndedLate) apply(c *Case, e Event) error {
	x, err := c.Execution(f.Execution)
	if err != nil {
		return err
	}
	if x.Late = e.Payload.Values; x.Late == nil {
		x.Late = versioning.Values{}
	}
	if f.Compensate {
		c.queueCompensation(x, e)
	}
	c.noteChange(x.Title() + " ended after it was cancelled")
	return nil
}
