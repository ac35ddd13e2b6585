package process

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// A gateway that decides this often with no activity in between is in a loop
// that nothing can end, because only an activity changes what its guards read.
const maxIdleDecisions = 16

// Verdict is what a gateway that control rests at makes of the document.
type Verdict struct {
	Gateway string
	// Flows are the flows to take, by their index in the process. If there are
	// none the gateway is stuck: no guard holds and there is no default, or it is Endless.
	Flows   []int
	Endless bool
}

// NextDecision returns the verdict of a gateway that can decide by itself.
// Ask only when [Run.NextKept] has nothing: kept steps go first.
func (r *Run) NextDecision() (Verdict, bool) {
	for _, t := range r.tokens {
		if !t.isFree() || !t.at.decides() || t.at.waitsForChoice() {
			continue
		}
		verdict := Verdict{Gateway: t.at.key, Endless: r.decided[t.at] >= maxIdleDecisions}
		if !verdict.Endless {
			verdict.Flows = flowIndexes(r.evaluate(t.at, t.under))
		}
		return verdict, true
	}
	return Verdict{}, false
}

// waitsForChoice reports whether someone must say which way n goes. Nobody is
// asked to choose between branches that have no work on them, unless there is a condition to judge.
func (n *node) waitsForChoice() bool { return n.asks() && (len(n.region) > 0 || n.judged) }

// evaluate returns the flows that the gateway n takes with the values at hand.
func (r *Run) evaluate(n *node, under *Step) []*edge { return r.guardsChoose(n, r.valuesAt(n, under)) }

func (r *Run) guardsChoose(n *node, stored versioning.Values) []*edge {
	inputs := stored
	if n.readsDerived(r.process.schema) {
		inputs = r.process.schema.Derive(stored)
	}
	var taken, fallback []*edge
	for _, e := range n.out {
		switch {
		case e.fallback, n.asks() && e.returns:
			fallback = []*edge{e}
		case slices.ContainsFunc(e.needs, func(field string) bool { return inputs[field].IsNull() }):
		case e.guard == nil || e.guard.Holds(inputs):
			taken = append(taken, e)
		}
	}
	switch {
	case len(taken) == 0:
		return fallback
	case n.gateway == Exclusive:
		return taken[:1]
	default:
		return taken
	}
}

// Decide makes a new decision at a gateway that control has reached. With no
// flows the decision is aborted, and keeps its token until a plan deals with it.
//
// A decision that its guards do not explain depends on something unknown, so it
// is made again whenever the execution before it is.
func (r *Run) Decide(gateway string, flows []int, unexplained bool) (*Step, error) {
	n := r.process.byKey[gateway]
	i := r.tokens.free(n)
	if i < 0 || !n.decides() {
		return nil, fmt.Errorf("control is not at the gateway %q", gateway)
	}
	taken := slices.DeleteFunc(slices.Clone(n.out), func(e *edge) bool { return !slices.Contains(flows, e.index) })
	if len(taken) != len(flows) {
		return nil, fmt.Errorf("the flows %v do not all leave the gateway %q", flows, gateway)
	}
	s := r.newStep(Decision, n, i)
	if n.asks() || unexplained {
		s.Cause = r.causeAt(n, r.tokens[i])
	}
	if len(taken) == 0 {
		s.State, s.Inputs = Aborted, r.inputs(n, r.values)
		return s, nil
	}
	s.State, s.flows = Committed, taken
	s.placeUnder(s.Under)
	r.moveOn(s)
	return s, nil
}

// Reopens returns the decisions that releasing s takes back: the choice that
// starting it made and what followed from that, unless other work stands on them.
func (r *Run) Reopens(s *Step) []*Step {
	var choice *Step
	for id := s.ID - 1; r.steps[id].Kind == Decision; id-- {
		if r.steps[id].chosenBy == s {
			choice = r.steps[id]
		}
	}
	if choice == nil || !choice.live {
		return nil
	}
	var decisions []*Step
	for _, later := range r.steps[choice.ID:] {
		switch {
		case later == s || !later.live:
		case later.ID > s.ID && !later.isUnder(choice) && s.isUnder(choice): // in another arm
		case later.Kind == Decision && later.State == Committed:
			decisions = append(decisions, later)
		default:
			return nil
		}
	}
	return decisions
}
