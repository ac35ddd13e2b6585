package casefile_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// operator is what the person who deals with incidents remembers.
type operator struct {
	waiting []proposal
	// accepted are, by execution, the inputs that a pin has allowed to differ.
	accepted map[int][]string
	// deferredAfter is, for each deferred execution, how many there were at the time.
	deferredAfter map[int]int
}

// proposal is a plan that waits for approval, with what it was made from.
type proposal struct {
	plan    int
	request casefile.PlanRequest
	trace   recovery.Trace
}

func (s *siege) operatorMoves() (moves []func()) {
	for _, p := range s.operator.waiting {
		moves = append(moves, func() {
			s.approve(p)
			s.seen["plan approved later"]++
		})
	}
	for _, in := range s.c.Incidents.Open {
		moves = append(moves, func() { s.recover(in) })
	}
	if len(s.c.Queue) > 0 {
		moves = append(moves, s.compensate)
	}
	for _, e := range s.c.Unconfirmed() {
		byHand := func(outputs casefile.Input) { ok(s.t, s.c.Confirm(e.Number, outputs)) }
		moves = append(moves, func() { s.confirm(e, byHand) })
	}
	return moves
}

// withDoubts may put a report in the place of the moves. It does if nothing else would mend a wrong output.
func (s *siege) withDoubts(moves []func()) []func() {
	isIdle := len(moves) == 0
	if !s.c.Ending.Cancelled && (isIdle && len(s.wrong) > 0 || s.goesWrong(30) || isIdle && s.goesWrong(2)) {
		return []func(){s.doubt}
	}
	return moves
}

// doubt reports an incident, perhaps dressed up as one of the server's own.
func (s *siege) doubt() {
	report := casefile.Report{Reason: "doubt", Code: s.anyCode()}
	if deferred := s.c.Run.Guesses().Deferred(); len(deferred) > 0 && report.Code != "" {
		report.Blamed = pick(s, deferred)
	} else {
		report.Suspects = []string{pick(s, s.world.Data)}
	}
	must(s.c.Report(report))(s.t)
	if s.Outside && report.Code == string(casefile.RuleChain) && s.happens(4) {
		s.checkEndlessRulesAreStopped()
	}
}

func (s *siege) anyCode() string {
	if !s.happens(3) {
		return ""
	}
	s.seen["caller with a server's code"]++
	codes := []casefile.ServerCode{casefile.RuleChain, casefile.GuessedWrong, casefile.Overdue, casefile.NotReached}
	return string(pick(s, codes))
}

// isCallers goes by the reason, so that it does not depend on what the server has noted.
func isCallers(in *casefile.Incident) bool { return in.Reason == "doubt" || in.Reason == "failed" }

// callersIncidents returns the numbers of those that are open.
func (s *siege) callersIncidents() (numbers []int) {
	for _, in := range s.c.Incidents.Open {
		if isCallers(in) {
			numbers = append(numbers, in.Number)
		}
	}
	return numbers
}

// recover proposes a plan. If that suits the operator, it is approved now or left to wait.
func (s *siege) recover(in *casefile.Incident) {
	req := s.remedy(in)
	req.Undo = s.anyTiming()
	plan, err := s.c.Propose(in.Number, req.PlanRequest)
	if problem.Is(err, problem.CorrectionOvertaken) || problem.Is(err, problem.CannotKeep) {
		return
	}
	ok(s.t, err)
	checkAgainstNaivePass(s.t, s.c, in, req.PlanRequest, plan)
	s.checkCandidate(in, req.PlanRequest, plan)
	if !req.suits(plan) {
		return
	}
	p := proposal{plan.Number, req.PlanRequest, s.c.Run.Trace()}
	if s.happens(3) {
		s.operator.waiting = append(s.operator.waiting, p)
	} else {
		s.approve(p)
	}
}

func (s *siege) checkCandidate(in *casefile.Incident, req casefile.PlanRequest, plan *casefile.Plan) {
	if req.Point == 0 || len(req.Keep) > 0 || plan.Timing == recovery.IfChanged || !s.c.Run.Aside().IsEmpty() {
		return
	}
	for _, c := range s.c.Diagnose(in, big.NewRat(1, 1)).Candidates {
		if c.Execution.Number == req.Point {
			same(s.t, "the redos that the candidate promised", c.Redo, len(plan.Redo))
			same(s.t, "whether the candidate is feasible", c.Feasible, plan.Feasible)
		}
	}
}

// checkWaitingPlans requires that a plan which can still be approved is the one that would be made now.
func (s *siege) checkWaitingPlans() {
	var left []proposal
	for _, p := range s.operator.waiting {
		switch plan := s.c.Plans.All[p.plan-1]; plan.Status {
		case casefile.Proposed:
			fresh := must(s.c.Preview(plan.Incident, p.request))(s.t)
			fresh.Number, fresh.Givers = plan.Number, plan.Givers
			asStored := func(p *casefile.Plan) string { return string(must(json.Marshal(p.Proposal))(s.t)) }
			same(s.t, "a plan that can still be approved", asStored(plan), asStored(fresh))
			same(s.t, "its changes", fmt.Sprint(plan.Changes), fmt.Sprint(fresh.Changes))
			same(s.t, "the trace that it was made from", outlineOfTrace(s.c.Run.Trace()), outlineOfTrace(p.trace))
			left = append(left, p)
		case casefile.Stale:
			_, err := s.c.Approve(p.plan, casefile.Approval{Note: "accepted", AcceptIrreversible: true})
			if !problem.Is(err, problem.PlanStale) {
				s.t.Fatalf("approving a stale plan gave %v", err)
			}
			s.seen["stale plan"]++
		default:
		}
	}
	s.operator.waiting = left
}

func outlineOfTrace(trace recovery.Trace) (lines []string) {
	for _, step := range trace.Steps {
		lines = append(lines, fmt.Sprint(step.ID, step.State, step.Reads, step.Wrote, step.Acted, step.Provisional))
	}
	return lines
}

func (s *siege) approve(p proposal) {
	plan := s.c.Plans.All[p.plan-1]
	before := s.c.Run.Document().Whole()
	queued := len(s.c.Queue)
	s.countFeatures(plan)
	s.noteApproval(plan)
	_, err := s.c.Approve(plan.Number, casefile.Approval{})
	needsWord := problem.Is(err, problem.PlanBlocked)
	if needsWord {
		_, err = s.c.Approve(plan.Number, casefile.Approval{Note: "accepted", AcceptIrreversible: true})
	}
	ok(s.t, err)
	s.checkApprovalIsAsPreviewed(plan, queued)
	s.noteAcceptance(plan)
	s.giveUpIrreversibleEffects(needsWord)
	s.forgetDroppedWrites(plan)
	// Rules set their fields again within the approval, and racing arms may be passed in another order.
	rulesSet := len(plan.SetAgain)+len(plan.Cleared) > 0 || (s.Rules && plan.Remedy.Commits())
	if len(plan.SetAside) > 0 || (!rulesSet && !s.Races) {
		same(s.t, "the changes", versioning.Diff(before, s.c.Run.Document().Whole()), plan.Changes)
	}

	for field, writer := range plan.Writers {
		if writer == 0 {
			s.world.Start[field] = processtest.DocOf(plan.Fields)[field]
		}
	}
	for _, row := range plan.Keep {
		s.operator.accepted[row.Execution] = append(s.operator.accepted[row.Execution], row.Accepted...)
	}
	if plan.Remedy.Commits() {
		e := s.c.ExecutionOf(s.c.Incidents.All[plan.Incident-1].Step)
		if len(plan.Fields) > 0 {
			s.act(e)
		}
		if plan.Remedy == recovery.Defer {
			s.operator.deferredAfter[e.Number] = len(s.c.Executions)
		}
	}
}

// countFeatures is for a plan that is about to be applied.
func (s *siege) countFeatures(plan *casefile.Plan) {
	s.seen[string(plan.Remedy)]++
	s.sawIf(plan.Remedy == recovery.Correct && len(plan.Writers) == 0, "correction to the same value")
	s.sawIf(len(plan.SetAgain) > 0, "rules set again")
	for _, row := range plan.Redo {
		e := s.execution(row.Execution)
		s.sawIf(e.Compensates != nil && e.State == recovery.Committed, "release redone")
		s.sawIf(len(s.inputs(e).Only(s.races())) > 0, "reader of a race redone")
	}
	for _, arrival := range s.arrivals() {
		s.sawIf(slices.Contains(plan.Cleared, arrival.Step), string(arrival.Kind)+" reworked")
	}
}
