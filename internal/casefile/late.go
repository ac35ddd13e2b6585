package casefile

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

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

// commitOvertaken answers an engine's commit of an execution that is no longer in the trace.
func (c *Case) commitOvertaken(e *Execution, outputs versioning.Values) Reply {
	c.endLate(e, Payload{Values: outputs}, false)
	return Reply{Execution: e, Note: "A plan had overtaken it, so nothing entered the document."}
}

// skippedAttempt returns the skipped execution that a hook's own attempt belongs to, if
// its real outputs are yet to be heard. An id under which it was only reused does not count.
func (c *Case) skippedAttempt(h Hook) *Execution {
	e := c.byEngineID[h.Execution]
	if e == nil || e.EngineID != h.Execution || e.Node() != h.Activity {
		return nil
	}
	for !e.Skipped && e.retry != nil {
		e = e.retry
	}
	if !e.Skipped || e.Late != nil || (e.Confirmed != nil && !e.InTrace()) {
		return nil
	}
	return e
}

// commitSkipped records that an execution went through after a plan had skipped or deferred it.
func (c *Case) commitSkipped(e *Execution, outputs versioning.Values) (Reply, error) {
	if e.reusedByName && len(versioning.Diff(e.Writes(), outputs)) == 0 {
		return Reply{Execution: e, Note: "It repeats the outputs that the engine was told to reuse."}, nil
	}
	if slices.Contains(c.Unconfirmed(), e) {
		return Reply{Execution: e, Note: "It had been deferred, so this is its confirmation."}, c.confirm(e, outputs)
	}
	if !e.InTrace() {
		return c.commitOvertaken(e, outputs), nil
	}
	var differing []string
	for _, change := range versioning.Diff(e.Results(), outputs) {
		differing = append(differing, change.Field)
	}
	uncounted := e.acts() && !e.Acted
	asGiven := len(differing) == 0 && !uncounted
	if asGiven && e.Confirmed != nil {
		return Reply{Execution: e, Note: "It has already been confirmed, with the same result."}, nil
	}
	c.emit(&activityEndedLate{about: e.about(), Skipped: true}, Payload{Values: outputs})
	reply := Reply{Execution: e, Note: "A plan had skipped it, so nothing entered the document."}
	if asGiven || c.cancelled {
		return reply, nil
	}
	reason := fmt.Sprintf("%s was skipped, but went through with another result than the one that was given.", e.Title())
	if uncounted {
		reason = fmt.Sprintf("%s was skipped as having had no effect, but went through. Make sure that it is not done twice.", e.Title())
	}
	reply.Incident, _ = c.Incident(c.blame(e.Step, codeLateCommit, differing, Payload{Note: reason}))
	return reply, c.fault
}

type activityEndedLate struct {
	about
	// Aborted says that it did not commit, but may have taken effect.
	Aborted    bool `json:"aborted,omitempty"`
	Compensate bool `json:"compensate,omitempty"`
	// Skipped says that it stands in the trace as a plan skipped it, and was never cancelled.
	Skipped bool `json:"skipped,omitempty"`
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
	if f.Skipped {
		c.Run.MarkActed(x.Step)
		c.noteChange(x.Title() + " went through after it was skipped")
	} else {
		c.noteChange(x.Title() + " ended after it was cancelled")
	}
	return nil
}
