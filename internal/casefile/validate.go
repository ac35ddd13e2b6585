package casefile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
)

// Validate says what is wrong with the state of a case between two commands, or returns nil. It is the one
// statement of the legal states: each part adds its own. It names no values.
func (c *Case) Validate() error {
	v := validation{c: c}
	v.checkEnding()
	v.checkExecutions()
	v.checkIncidents()
	v.checkPlans()
	v.checkCalls()
	return errors.Join(append(v.faults, c.Run.Validate(), c.Engine.Validate(), c.Rules.Validate())...)
}

type validation struct {
	c      *Case
	faults []error
}

func (v *validation) require(holds bool, format string, args ...any) {
	if !holds {
		v.faults = append(v.faults, fmt.Errorf(format, args...))
	}
}

func (v *validation) checkEnding() {
	c := v.c
	v.require(!c.Ending.Cancelled || len(c.Run.Running()) == 0, "the case is cancelled, but work is running")
	v.require(!c.Ending.Completed || c.Recovery == nil, "the case has completed in the middle of a recovery")
	v.require(c.Ending.Cancelled || !c.Ending.Completed || len(c.Run.Guesses().Deferred()) == 0 || c.Driver == Engine,
		"the case has completed with a guess unconfirmed")
	v.require(c.Run.Aside().IsEmpty() || (!c.Ending.Completed && !c.Ending.Cancelled && c.Kept.MaySetAside()),
		"a step is set aside in a case that has ended, or whose engine cannot follow that")
	if c.Driver == Server {
		v.require(!c.Ending.Completed || c.Run.Ended(), "the case has completed, but control is still in it")
		v.require(c.Status() != Resuming, "the case waits to resume, but has no engine")
	}
	versions := &c.Versions
	v.require(len(versions.All) == versions.History.Len(), "not every version has its values")
}

func (v *validation) checkExecutions() {
	queued := map[*Execution]int{}
	for _, e := range v.c.Queue {
		queued[e]++
		v.require(queued[e] == 1, "execution %d is to be compensated twice", e.Number)
	}
	for i, e := range v.c.Executions {
		n := i + 1
		v.require(e.Number == n && e.effect >= 1 && e.effect <= n, "execution %d is misnumbered", n)
		v.require(e.SentBackBy == nil || !e.InTrace(), "execution %d was sent back, but is in the trace", n)
		v.require(e.State != recovery.Undone || e.SentBackBy != nil || v.c.Ending.Cancelled,
			"execution %d was undone by no plan", n)
		v.require(e.IsSetAside() == e.awaitsVerdict(), "execution %d must await a verdict if and only if it is set aside", n)
		v.require(e.RedoOf == nil || !e.RedoOf.InTrace(), "execution %d redoes one that still counts", n)
		v.require((e.State == recovery.Started) == e.EndedAt.IsZero(),
			"execution %d must have ended if and only if it is not running", n)

		isOwed := e.Compensation != nil && (e.Compensation.Result == Pending || e.Compensation.Result == Failed)
		v.require(isOwed == (queued[e] > 0),
			"execution %d must be queued if and only if its compensation is unsettled", n)
		v.require(e.Compensation == nil || !e.InTrace(), "execution %d is compensated, but still counts", n)
	}
}

func (v *validation) checkIncidents() {
	incidents := &v.c.Incidents
	for _, in := range incidents.All {
		v.require(in.IsOpen() == slices.Contains(incidents.Open, in),
			"incident %d must halt the case if and only if it is open", in.Number)
		v.require((in.Outcome == OutcomePending) == slices.Contains(incidents.watched[in.item()], in),
			"incident %d must be watched if and only if its outcome is pending", in.Number)
		v.require(in.ResolvedBy == nil || in.ResolvedBy.Status == Applied,
			"incident %d was resolved by a plan that is not applied", in.Number)
	}
	if v.c.Driver == Engine { // which may try a failed step again by itself
		return
	}
	for _, s := range v.c.Run.Failed() {
		isAboutIt := func(in *Incident) bool { return in.Step == s }
		v.require(slices.ContainsFunc(incidents.Open, isAboutIt), "step %d has failed, but no incident is open", s.ID)
	}
}

func (v *validation) checkPlans() {
	for _, plan := range v.c.Plans.All {
		isOpen := v.c.Incidents.All[plan.Incident-1].IsOpen()
		v.require(plan.Status != Proposed || (isOpen && plan.revision == v.c.Run.Revision()),
			"plan %d can be approved, although the case has changed", plan.Number)
		v.require(plan.Status != Applied || !isOpen, "plan %d is applied, but its incident is open", plan.Number)
		v.require((plan.Status == Applied) == (plan.AppliedIn != 0), "plan %d is half applied", plan.Number)
		v.require((plan.Status == Replaced) == (plan.ReplacedBy != 0), "plan %d is half replaced", plan.Number)
		v.require(plan.Status != Applied || plan.Course.HasFinished() || !v.c.Status().HasEnded(),
			"plan %d is under way in a case that has ended", plan.Number)
	}
}
