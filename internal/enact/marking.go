package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// token is one thread of control.
type token struct {
	process.Position
	// under is the innermost decision that the token is under.
	under *Step
	// before is the last execution that the token came through.
	before *Step
	// holder is the started or aborted step that has the token.
	holder *Step
	// rows is nil unless the token waits for an activity to be done for each row.
	rows *rowSet
	// item is empty in the marking. A token with one only names the place of a row.
	item string
}

func tokenAt(n *process.Node) token { return token{Position: process.Position{At: n}} }

func (t token) isFree() bool { return t.Via == nil && t.holder == nil && t.rows == nil }

// marking is where control is: the rules of the token game, and nothing about data.
type marking []token

// leave takes token i from its node and sends one down each of flows.
func (m *marking) leave(i int, flows []*process.Edge, under *Step) {
	before := (*m)[i].before
	*m = slices.Delete(*m, i, i+1)
	for _, e := range flows {
		arrival, stays := e.Arrival()
		if !stays {
			continue
		}
		t := token{Position: arrival, under: under, before: before}
		for t.under != nil && t.under.node.Meet == e.To {
			t.under = t.under.under
		}
		*m = append(*m, t)
	}
}

// settle moves tokens on until each rests at an activity, at a gateway that
// must decide, or at a join that must wait.
// Only an engine does anything at an event, so with none they pass through that too.
func (m *marking) settle(r *Run) {
	// A sound graph needs far fewer moves. The bound keeps any other from spinning.
	nodes, edges := r.process.Size()
	for range 4 * (nodes + edges) {
		if !m.moveOne(r.followsEngine) {
			return
		}
	}
}

func (m *marking) moveOne(restsAtEvents bool) bool {
	for i, t := range *m {
		rests := t.At.IsTask() || t.At.Decides() || (restsAtEvents && t.At.IsEvent())
		if t.isFree() && !rests {
			m.leave(i, t.At.Out, t.under)
			return true
		}
	}
	var waiting *process.Node // not asked twice in a row: a wide join has many tokens
	for _, t := range *m {
		if t.Via == nil || t.At == waiting {
			continue
		}
		if t.At.CanJoin(m.positions) {
			m.join(t.At)
			return true
		}
		waiting = t.At
	}
	return false
}

func (m marking) positions(yield func(process.Position) bool) {
	for _, t := range m {
		if !yield(t.Position) {
			return
		}
	}
}

// join replaces one token of each full flow into n by a single token.
//
// After a parallel join it is under only the decisions that all of them were
// under. An inclusive join fires for any one arm, so what follows stands for as
// long as the least conditional arm does, and is under that arm's decisions.
func (m *marking) join(n *process.Node) {
	joined := tokenAt(n)
	taken := map[*process.Edge]bool{}
	*m = slices.DeleteFunc(*m, func(t token) bool {
		if t.At != n || t.Via == nil || taken[t.Via] {
			return false
		}
		switch {
		case len(taken) == 0, n.Gateway == process.Inclusive && depthOf(t.under) < depthOf(joined.under):
			joined.under = t.under
		case n.Gateway == process.Parallel:
			joined.under = commonDecision(joined.under, t.under)
		}
		if joined.before == nil || (t.before != nil && t.before.ID > joined.before.ID) {
			joined.before = t.before
		}
		taken[t.Via] = true
		return true
	})
	*m = append(*m, joined)
}

// suppose moves token i as if its gateway had decided on flows.
func (m *marking) suppose(r *Run, i int, flows []*process.Edge) {
	t := (*m)[i]
	decision := &Step{Kind: recovery.Decision, node: t.At, branch: &branch{flows: flows}}
	r.scopes.placeUnder(decision, t.under)
	m.leave(i, flows, decision)
	m.settle(r)
}

// only returns a copy of m in which no token but i is free.
func (m marking) only(i int) marking {
	m = slices.Clone(m)
	for j := range m {
		if j != i {
			m[j].holder = &Step{}
		}
	}
	return m
}

// free returns the index of a token at n that no step holds, or -1.
func (m marking) free(n *process.Node) int {
	return slices.IndexFunc(m, func(t token) bool { return t.At == n && t.isFree() })
}

// heldBy returns the index of the token that s holds, or -1.
func (m marking) heldBy(s *Step) int {
	return slices.IndexFunc(m, func(t token) bool { return t.holder == s })
}

// holders returns the steps that hold a token, oldest first.
func (m marking) holders() (holders []*Step) {
	for _, t := range m {
		if t.holder != nil {
			holders = append(holders, t.holder)
		}
	}
	return oldestFirst(holders)
}
