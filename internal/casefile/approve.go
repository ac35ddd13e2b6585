package casefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// A stale plan names this many of the changes that overtook it.
const maxOvertaken = 5

// Approve applies a plan. Approving it again changes nothing.
func (c *Case) Approve(n int, note string, acceptIrreversible bool) (*Plan, error) {
	plan, err := c.Plan(n)
	if err != nil || plan.Status == Applied {
		return plan, err
	}
	var f faults
	checkNote("note", note, "", &f)
	switch {
	case plan.Status == Rejected:
		return nil, problem.New(problem.PlanClosed, "Plan %d was rejected by %s.", n, plan.DecidedBy)
	case c.Missing() != 0:
		return nil, c.missingEvents()
	case plan.Status == Stale:
		return nil, problem.New(problem.PlanStale, "The case has changed since plan %d was made: %s. Make a new plan.",
			n, strings.Join(plan.Overtaken, "; "))
	case c.Process.Definition().Approval == process.FourEyes && plan.ProposedBy == c.stamp.Actor:
		return nil, problem.New(problem.OwnPlan, "This process needs four eyes: someone other than %s must approve plan %d.", plan.ProposedBy, n)
	case !plan.Feasible && (!acceptIrreversible || strings.TrimSpace(note) == ""):
		return nil, problem.New(problem.PlanBlocked,
			"Plan %d would undo or interrupt %s, which is irreversible. Keep that, or accept it and give a note.", n, c.irreversible(plan))
	case f.err() != nil:
		return nil, f.err()
	}
	c.emit(&planApplied{Plan: n, AcceptedIrreversible: !plan.Feasible}, Payload{Note: note})
	if plan.Remedy == recovery.Cancel {
		c.emit(&caseCancelled{}, Payload{})
	}
	if slices.Contains(plan.Refire, 0) {
		c.refire(c.Run.Origin(), allRules, nil)
	}
	c.advance()
	return plan, nil
}

// Reject closes a plan and leaves its incident open. Rejecting it again changes nothing.
func (c *Case) Reject(n int, note string) (*Plan, error) {
	plan, err := c.Plan(n)
	if err != nil || plan.Status == Rejected {
		return plan, err
	}
	if plan.Status == Applied {
		return nil, problem.New(problem.PlanClosed, "Plan %d has been applied, by %s.", n, plan.DecidedBy)
	}
	var f faults
	if checkNote("note", note, "say why the plan is rejected", &f); f.err() != nil {
		return nil, f.err()
	}
	c.emit(&planRejected{n}, Payload{Note: note})
	return plan, nil
}

func (c *Case) irreversible(plan *Plan) string {
	var titles []string
	for _, row := range slices.Concat(plan.Undo, plan.Redo, plan.Interrupt) {
		if title := c.Process.Title(row.Activity); row.Irreversible && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return strings.Join(titles, " and ")
}

// noteChange makes every waiting plan stale, since each is bound to the trace that it was made from.
func (c *Case) noteChange(what string) {
	for _, in := range c.Open {
		for _, plan := range in.Plans {
			if (plan.Status == Proposed || plan.Status == Stale) && len(plan.Overtaken) < maxOvertaken {
				plan.Status, plan.Overtaken = Stale, append(plan.Overtaken, what)
			}
		}
	}
}

func (c *Case) decidePlan(n int, status PlanStatus, e Event) (*Plan, error) {
	plan, err := c.Plan(n)
	if err == nil {
		plan.Status, plan.DecidedBy, plan.DecidedAt, plan.Note = status, e.Actor, e.OccurredAt, e.Payload.Note
	}
	return plan, err
}

type planRejected struct {
	Plan int `json:"plan"`
}

func (*planRejected) Type() string { return "plan.rejected" }

func (f *planRejected) apply(c *Case, e Event) error {
	_, err := c.decidePlan(f.Plan, Rejected, e)
	return err
}

type planApplied struct {
	Plan                 int  `json:"plan"`
	AcceptedIrreversible bool `json:"accepted_irreversible,omitempty"`
}

func (*planApplied) Type() string { return "plan.applied" }

func (f *planApplied) apply(c *Case, e Event) error {
	plan, err := c.decidePlan(f.Plan, Applied, e)
	if err != nil {
		return err
	}
	c.noteChange(fmt.Sprintf("%s applied plan %d", e.Actor, plan.Number))
	return c.carryOut(plan, e)
}
