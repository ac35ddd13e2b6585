package casefile

import (
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Approval is what an approver says.
type Approval struct {
	// Note is for the record, and Message for whoever does the work again.
	Note, Message      string
	AcceptIrreversible bool
}

// Approve applies a plan. Approving it again changes nothing.
func (c *Case) Approve(n int, a Approval) (*Plan, error) {
	plan, err := c.Plans.Get(n)
	if err != nil || plan.Status == Applied {
		return plan, err
	}
	if err := plan.checkApproval(c, a); err != nil {
		return nil, err
	}
	c.apply(plan, a)
	return plan, nil
}

func (c *Case) apply(plan *Plan, a Approval) {
	applied := &PlanApplied{Plan: plan.Number, AcceptedIrreversible: !plan.Feasible}
	c.Emit(applied, Payload{Note: a.Note, Message: a.Message})
	if plan.Remedy == recovery.Cancel {
		c.Emit(&CaseCancelled{}, Payload{})
	}
	c.Advance()
	// A running execution cannot wait to be judged: it would go on with inputs that may be wrong. A child can.
	unreached := slices.DeleteFunc(c.Run.Running(), func(s *enact.Step) bool { return !s.IsSetAside() || s.IsCall() })
	if len(unreached) > 0 {
		c.Kept.UndoSetAside(unreached, "It was running, and its inputs or its branch may change.")
		c.Advance()
	}
}

func (p *Plan) checkApproval(c *Case, a Approval) error {
	behind, barred := c.Engine.RefuseIfBehind(), c.CheckFourEyes(p, c.Log.Stamp.Actor)
	switch {
	case !p.IsUndecided():
		return p.errClosed()
	case behind != nil:
		return behind
	case p.Status == Stale:
		return problem.New(problem.PlanStale, "The case has changed since plan %d was made: %s. Make a new plan.",
			p.Number, strings.Join(p.Overtaken, "; "))
	case barred != nil:
		return barred
	case !p.Feasible && (!a.AcceptIrreversible || strings.TrimSpace(a.Note) == ""):
		return problem.New(problem.PlanBlocked,
			"Plan %d would %s. Keep that, or accept it and give a note.", p.Number, p.whyBlocked())
	}
	check := c.Checker()
	check.Note("note", a.Note)
	check.Note("message", a.Message)
	return check.Err()
}

// CheckFourEyes refuses whoever proposed a plan or gave one of its values, if the process needs four eyes.
func (c *Case) CheckFourEyes(p *Plan, approver string) error {
	switch {
	case c.Process.Definition().Approval != process.FourEyes:
		return nil
	case p.ProposedBy == approver:
		return problem.New(problem.OwnPlan,
			"This process needs four eyes: someone other than %s must approve plan %d.", approver, p.Number)
	case slices.Contains(p.Givers.People(), approver):
		return problem.New(problem.OwnPlan,
			"This process needs four eyes: %s gave a value in plan %d, so someone else must approve it.",
			approver, p.Number)
	default:
		return nil
	}
}

// errClosed says what has become of a plan that is decided.
func (p *Plan) errClosed() error {
	switch p.Status {
	case Applied:
		return problem.New(problem.PlanClosed, "Plan %d has been applied, by %s.", p.Number, p.DecidedBy)
	case Replaced:
		return problem.New(problem.PlanClosed,
			"Plan %d was replaced with plan %d, by %s.", p.Number, p.ReplacedBy, p.DecidedBy)
	default:
		return problem.New(problem.PlanClosed, "Plan %d was rejected by %s.", p.Number, p.DecidedBy)
	}
}

// Reject closes a plan and leaves its incident open. Rejecting it again changes nothing.
func (c *Case) Reject(n int, note string) (*Plan, error) {
	plan, err := c.Plans.Get(n)
	if err != nil || plan.Status == Rejected {
		return plan, err
	}
	if !plan.IsUndecided() {
		return nil, plan.errClosed()
	}
	check := c.Checker()
	check.neededNote("note", note, "say why the plan is rejected")
	if err := check.Err(); err != nil {
		return nil, err
	}
	c.Emit(&planRejected{n}, Payload{Note: note})
	return plan, nil
}

type planRejected struct {
	Plan int `json:"plan"`
}

func (*planRejected) Type() string { return "plan.rejected" }

func (f *planRejected) Apply(c *Case, e Event) error {
	plan, err := c.Plans.Get(f.Plan)
	if err != nil {
		return err
	}
	plan.decide(c, Rejected, e)
	return nil
}
