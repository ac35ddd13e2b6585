package casefile

import (
	"errors"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// draft is a plan while it is being worked out.
type draft struct {
	c        *Case
	incident *Incident
	asked    PlanRequest
	request  recovery.Request
	trace    recovery.Trace
	plan     *recovery.Plan
}

func (d *draft) makePlan() (err error) {
	d.plan, err = recovery.Propose(d.trace, d.incident.record(), d.request)
	if refusal, refused := errors.AsType[*recovery.Refusal](err); refused {
		return problem.InField(problem.Code(refusal.Code), refusal.Field, "%s", refusal.Message)
	}
	return err
}

// record returns the event that proposes the plan, but for its number and its givers.
func (d *draft) record() (*Proposal, Payload) {
	run, plan, asked := d.c.Run, d.plan, d.asked
	proposal := &Proposal{
		Incident: d.incident.Number, Remedy: asked.Remedy, Point: asked.Point, Deadline: asked.Deadline.UTC(),
		Replaces: asked.Replaces, Feasible: plan.Feasible, Saving: plan.Saving,
		Undo: planRows(plan.Undo), Redo: planRows(plan.Redo), Keep: planRows(plan.Keep),
		Interrupt: planRows(plan.Interrupt), IfChanged: planRows(plan.IfChanged),
		Dropped: outsideWrites(run, plan.Dropped), Reworked: outsideWrites(run, plan.Reworked),
		Affected: plan.Affected, SetAside: plan.SetAside, Cleared: plan.Reworked, Writers: plan.Writers,
		SetAgain: plan.SetAgain, Stops: run.OutsideWritesAfter(slices.Concat(plan.Affected, plan.SetAside)),
		Unwritten: d.request.Unwritten, Doubted: plan.Doubted,
	}
	if d.request.Undo == recovery.IfChanged && asked.Remedy != recovery.Cancel {
		proposal.Timing = recovery.IfChanged
	}
	payload := payloadOf(plan.Changes)
	payload.Values = d.request.Fields
	return proposal, payload
}

func planRows(rows []recovery.Row) []PlanRow {
	recorded := make([]PlanRow, len(rows))
	for i, r := range rows {
		recorded[i] = PlanRow{
			Execution: r.Execution.Number, Activity: r.Execution.Place.Node, Item: r.Execution.Place.Item, Reason: r.Reason,
			Compensate: r.Compensate, Irreversible: r.Irreversible, Conditional: r.Conditional,
			Interrupted: r.Interrupted, Pinned: r.Pinned, Accepted: slices.Clip(r.Accepted),
		}
	}
	return recorded
}

// outsideWrites leaves out a write that has no values to lose.
func outsideWrites(run *enact.Run, ids []int) (writes []OutsideWrite) {
	for _, id := range ids {
		if s := run.Step(id); len(s.MayWrite()) > 0 {
			writes = append(writes, OutsideWrite{By: s.Title(), Fields: s.MayWrite()})
		}
	}
	return writes
}
