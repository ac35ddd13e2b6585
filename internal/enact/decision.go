package enact

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// A gateway that decides this often with no activity in between is in a loop
// that nothing can end, because only an activity changes what its guards read.
const maxIdleDecisions = 16

// Verdict is what a gateway that control rests at makes of the document.
type Verdict struct {
	Gateway string
	// Flows are the keys of the flows to take. If there are none the gateway
	// is stuck: no guard holds and there is no default, or it is in Doubt or Endless.
	Flows []string
	// Doubt says which guard has no answer, and why.
	Doubt   error
	Endless bool
}

// NextDecision returns the verdict of a gateway that can decide by itself.
// Ask only when [Run.NextKept] has nothing: kept steps go first.
func (r *Run) NextDecision() (Verdict, bool) {
	for _, t := range r.tokens {
		if !t.isFree() || !t.At.Decides() || t.At.WaitsForChoice() || r.Stops().holdUp(t) {
			continue
		}
		if r.decided[t.At] >= maxIdleDecisions {
			return Verdict{Gateway: t.At.Key, Endless: true}, true
		}
		verdict := Verdict{Gateway: t.At.Key, Flows: flowKeys(r.evaluate(t.At, t.under))}
		if len(verdict.Flows) == 0 {
			_, verdict.Doubt = t.At.Weigh(r.written.part(r.kept.dueAt(t), t.At.Names))
		}
		return verdict, true
	}
	return Verdict{}, false
}

// evaluate returns the flows that the gateway n takes with the values at hand.
func (r *Run) evaluate(n *process.Node, under *Step) []*process.Edge {
	if n.CountsRounds() {
		return n.ChooseAfter(roundsAt(n, under))
	}
	return n.Choose(r.written.part(r.kept.dueAt(token{Position: process.Position{At: n}, under: under}), n.Names))
}

// Decide makes a new decision at a gateway that control has reached. With no
// flows the decision is aborted, and keeps its token until a plan deals with it.
//
// A decision that its guards do not explain depends on something unknown, so it
// is made again whenever the execution before it is.
func (r *Run) Decide(gateway string, flows []string, unexplained bool) (*Step, error) {
	n := r.process.Node(gateway)
	i := r.tokens.free(n)
	if i < 0 || !n.Decides() {
		return nil, fmt.Errorf("control is not at the gateway %q", gateway)
	}
	taken := flowsOut(n, flows)
	if len(taken) != len(flows) {
		return nil, fmt.Errorf("the flows %q do not all leave the gateway %q", flows, gateway)
	}
	s := r.add(&Step{Kind: recovery.Decision, node: n, branch: &branch{flows: taken}}, i)
	if n.Asks() || unexplained {
		s.Cause = r.causeAt(r.tokens[i])
	}
	if len(taken) == 0 {
		s.State = recovery.Aborted
		s.Inputs = r.inputsAfter(nil, n, "")
		return s, nil
	}
	s.State = recovery.Committed
	r.aside.noteDecision(s)
	r.moveOn(s)
	return s, nil
}

// causeAt returns the execution on which a token's decision hangs if no guard makes it.
func (r *Run) causeAt(t token) *Step {
	if t.At.Watches != nil {
		if watched := r.latestExecution(t.At.Watches); watched != nil {
			return watched
		}
	}
	return t.before
}

// Reopens returns the decisions that releasing s takes back: the choice that
// starting it made and what followed from that, unless other work stands on them.
func (r *Run) Reopens(s *Step) []*Step {
	var choice *Step
	for id := s.ID - 1; r.steps[id].Kind == recovery.Decision; id-- {
		if r.steps[id].branch.chosenBy == s {
			choice = r.steps[id]
		}
	}
	if choice == nil || !choice.live || r.hasPassedOlderWorkUnder(choice) {
		return nil
	}
	var decisions []*Step
	for _, later := range r.steps[choice.ID:] {
		switch {
		case later == s || !later.live:
		case later.triggeredBy() == s: // what its rules set stays, and rests on no decision
		case later.ID > s.ID && !later.isUnder(choice) && s.isUnder(choice): // in another arm
		case later.Kind == recovery.Decision && later.State == recovery.Committed:
			decisions = append(decisions, later)
		default:
			return nil
		}
	}
	return decisions
}

// hasPassedOlderWorkUnder reports whether steps that were set aside have stood on the branch that a choice took anew.
func (r *Run) hasPassedOlderWorkUnder(choice *Step) bool {
	for _, s := range slices.Backward(r.passed) {
		if s == choice {
			break
		}
		if s.ID < choice.ID && s.isUnder(choice) {
			return true
		}
	}
	return false
}

// flowsOut returns those of the flows that leave n which have the keys. The caller must not change it.
func flowsOut(n *process.Node, keys []string) []*process.Edge {
	isTaken := func(e *process.Edge) bool { return slices.Contains(keys, e.Key) }
	if i := slices.IndexFunc(n.Out, isTaken); i >= 0 && len(keys) == 1 {
		return n.Out[i : i+1 : i+1]
	}
	return slices.DeleteFunc(slices.Clone(n.Out), func(e *process.Edge) bool { return !isTaken(e) })
}

func flowKeys(flows []*process.Edge) (keys []string) {
	for _, e := range flows {
		keys = append(keys, e.Key)
	}
	return keys
}

// Flows returns the ways that control took from a decision. The caller must not change it.
func (s *Step) Flows() []*process.Edge { return s.branch.flows }
