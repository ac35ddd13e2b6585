package casefile

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// commitLate takes the outputs of an execution that a plan has interrupted.
func (c *Case) commitLate(e *Execution, outputs Input) error {
	check, writer, late := c.Checker(), writerOf(c.Process, e.Step), &ActivityEndedLate{About: e.About()}
	if ran := e.record; ran != nil { // whoever did it knows only the version in which it began
		check.process, late.DefinitionVersion = ran.Process, ran.Version
		writer = &Writer{node: ran.Process.Node(ran.Activity), step: e.Step, row: e.Row()}
	}
	values := check.Values(outputs, writer)
	if err := check.Err(); err != nil {
		return err
	}
	c.RecordLateEnd(late, values)
	c.Advance()
	return nil
}

// RecordLateEnd records that an execution which has left the trace acted, or may have, and deals with its effect.
func (c *Case) RecordLateEnd(late *ActivityEndedLate, outputs versioning.Values) {
	e := c.Executions[late.Execution-1]
	effect := e.Activity().Effect
	if plan := c.Plans.LastApplied; c.Ending.Cancelled && (plan == nil || plan.Remedy != recovery.Cancel) {
		effect = process.NoEffect // an engine's own cancellation undoes nothing
	}
	// It may have done what a plan queued in its place. Undoing that would bring the first effect back.
	var standsInFor []*Execution
	for _, s := range e.Compensates {
		if target := c.ExecutionOf(s); !late.Aborted && slices.Contains(c.Queue, target) {
			standsInFor = append(standsInFor, target)
		}
	}
	late.Compensate = effect == process.Compensable && standsInFor == nil && !slices.Contains(c.Queue, e)
	c.Emit(late, Payload{Values: outputs})
	if late.Aborted {
		return
	}
	if effect.IsLasting() {
		reason := fmt.Sprintf(
			"%s was cancelled but went through, and cannot be undone. Make sure that it is not done twice.", e.Title())
		c.Raise(Finding{Code: LateCommit, Step: e.Step, Reason: reason})
	}
	for _, target := range standsInFor {
		c.Emit(&CompensationReported{target.About(), Done}, Payload{Note: e.Title() + " went through after all."})
	}
}

// ActivityEndedLate records the end of an execution that a plan had interrupted or skipped.
type ActivityEndedLate struct {
	About
	// Aborted says that it did not commit, but may have taken effect.
	Aborted    bool `json:"aborted,omitempty"`
	Compensate bool `json:"compensate,omitempty"`
	// Skipped says that it stands in the trace as a plan skipped it, and was never cancelled.
	Skipped bool `json:"skipped,omitempty"`
	// DefinitionVersion is that of its outputs, if the case has since moved to another.
	DefinitionVersion int `json:"definition_version,omitempty"`
}

func (f *ActivityEndedLate) versionOfValues() int { return f.DefinitionVersion }

// Type implements [Fact].
func (*ActivityEndedLate) Type() string { return "activity.ended_late" }

// Apply implements [Fact].
func (f *ActivityEndedLate) Apply(c *Case, e Event) error {
	x, err := c.Execution(f.Execution)
	if err != nil {
		return err
	}
	x.Late = e.Payload.Values
	if x.Late == nil {
		x.Late = versioning.Values{}
	}
	if x.record != nil {
		x.record.Results = x.Late
	}
	if f.Compensate {
		c.queueCompensation(x, e)
	}
	if f.Skipped {
		c.Run.MarkActed(x.Step)
	} else {
		c.Run.Revise()
	}
	return nil
}
