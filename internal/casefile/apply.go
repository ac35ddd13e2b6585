package casefile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// carryOut applies a plan from its recorded sets. It never plans again.
func (c *Case) carryOut(plan *Plan, e Event) error {
	affected, err := c.steps(plan.Affected)
	if err != nil {
		return err
	}
	for _, row := range slices.Concat(plan.Undo, plan.Redo, plan.Keep, plan.Interrupt) {
		if _, err := c.Execution(row.Execution); err != nil {
			return err
		}
	}
	for field, id := range plan.Writers {
		if c.Run.Step(id) == nil {
			return fmt.Errorf("there is no step %d", id)
		}
		c.Run.Correct(c.Run.Step(id), versioning.Values{field: plan.Fields[field]})
	}
	for _, id := range plan.Refire {
		c.toRefire[id] = allRules
	}
	incident := c.Incidents[plan.Incident-1]
	c.applied, plan.appliedAt = plan, e.Seq
	before := c.Run.Trace()

	// A plan that only dismisses or skips leaves control where it is.
	rewinds := len(affected) > 0 || len(plan.Writers) > 0
	if rewinds {
		c.sendBack(plan, e)
		c.Run.Rewind(affected)
	}
	if plan.Remedy.Commits() {
		c.skip(incident.Step, plan, e)
	}
	if rewinds || plan.Remedy.Commits() {
		c.beginRecovery(plan, before)
	}

	c.resolve(e, plan, func(in *Incident) bool {
		return in == incident || plan.Remedy == recovery.Cancel || slices.Contains(affected, cmp.Or(in.Step, in.Blamed))
	})
	c.addVersionIfChanged(e, Version{Plan: plan.Number}, c.versionBeforeUndo(plan))
	for _, row := range plan.Undo {
		if row.Compensate {
			c.queueCompensation(c.Executions[row.Execution-1], e)
		}
	}
	return nil
}

// sendBack tells each execution what the plan does with it.
func (c *Case) sendBack(plan *Plan, e Event) {
	guesswork := c.Run.Guesswork()
	for _, row := range slices.Concat(plan.Undo, plan.Interrupt, plan.Redo) {
		x := c.Executions[row.Execution-1]
		x.lastFooting = footingOf(x, guesswork)
		if x.SentBackBy, x.SentBackFor = plan, row.Reason; x.State == process.Started {
			x.EndedAt = e.OccurredAt
		}
	}
	for _, row := range slices.Backward(plan.Redo) {
		c.vacate(c.Executions[row.Execution-1])
	}
	for _, row := range plan.Keep {
		if x := c.Executions[row.Execution-1]; row.Pinned {
			c.Run.Pin(x.Step, row.Accepted)
		}
	}
}

// skip counts an aborted execution as committed. Given outputs are a sign that it did act,
// and one that is deferred is still expected to.
func (c *Case) skip(step *process.Step, plan *Plan, e Event) {
	x := c.Executions[step.Number-1]
	c.Run.Commit(step, plan.Fields, step.Acted || len(plan.Fields) > 0 || plan.Remedy == recovery.Defer)
	if plan.Remedy == recovery.Defer {
		c.Run.SetProvisional(step, true)
		x.Deadline = plan.Deadline
	}
	if x.Skipped = true; len(plan.Fields) > 0 {
		x.version = c.addVersion(e, Version{Execution: x.Number, Plan: plan.Number}, 0)
	}
}

// versionBeforeUndo returns the version before the earliest write that a plan undoes, or 0.
func (c *Case) versionBeforeUndo(plan *Plan) (before int) {
	for _, row := range plan.Undo {
		if made := c.Executions[row.Execution-1].version; made > 0 && (before == 0 || made-1 < before) {
			before = made - 1
		}
	}
	return before
}
