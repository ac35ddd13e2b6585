package process

import "slices"

// token is one thread of control, resting at a node.
type token struct {
	at *node
	// via is the flow on which the token waits at a join. It is nil at any
	// other node, and once the join has fired.
	via *edge
	// under is the innermost decision that the token is under.
	under *Step
	// before is the last execution that the token came through.
	before *Step
	// holder is the started or aborted step that has the token.
	holder *Step
}

// marking is where control is: the rules of the token game, and nothing about data.
type marking []token

// leave takes token i from its node and sends one down each of flows.
func (m *marking) leave(i int, flows []*edge, under *Step) {
	before := (*m)[i].before
	*m = slices.Delete(*m, i, i+1)
	for _, e := range flows {
		if e.to.key == End {
			continue
		}
		t := token{at: e.to, under: under, before: before}
		for t.under != nil && t.under.node.meet == e.to {
			t.under = t.under.Under
		}
		if e.to.joins() {
			t.via = e
		}
		*m = append(*m, t)
	}
}

// settle moves tokens on until each rests at an activity, at a gateway that
// must decide, or at a join that must wait.
func (m *marking) settle(p *Process) {
	// A sound graph needs far fewer moves. The bound keeps any other from spinning.
	for range 4 * (len(p.nodes) + len(p.edges)) {
		if !m.moveOne() {
			return
		}
	}
}

func (m *marking) moveOne() bool {
	for i, t := range *m {
		if t.isFree() && t.at.activity == nil && !t.at.decides() {
			m.leave(i, t.at.out, t.under)
			return true
		}
	}
	var waiting *node // not asked twice in a row: a wide join has many tokens
	for _, t := range *m {
		if t.via == nil || t.at == waiting {
			continue
		}
		if m.canJoin(t.at) {
			m.join(t.at)
			return true
		}
		waiting = t.at
	}
	return false
}

// canJoin reports whether the join n, which has a token, waits for no other.
// An inclusive join waits for the tokens that can still reach an empty flow.
func (m marking) canJoin(n *node) bool {
	full := map[*edge]bool{}
	for _, t := range m {
		if t.at == n && t.via != nil {
			full[t.via] = true
		}
	}
	if len(full) == len(n.in) || n.gateway == Parallel {
		return len(full) == len(n.in)
	}
	return !slices.ContainsFunc(m, func(t token) bool {
		return slices.ContainsFunc(n.in, func(e *edge) bool { return !full[e] && e.upstream.has(t.at) })
	})
}

// join replaces one token of each full flow into n by a single token.
//
// After a parallel join it is under only the decisions that all of them were
// under. An inclusive join fires for any one arm, so what follows stands for as
// long as the least conditional arm does, and is under that arm's decisions.
func (m *marking) join(n *node) {
	joined, taken := token{at: n}, map[*edge]bool{}
	*m = slices.DeleteFunc(*m, func(t token) bool {
		if t.at != n || t.via == nil || taken[t.via] {
			return false
		}
		switch {
		case len(taken) == 0, n.gateway == Inclusive && decisionsIn(t.under) < decisionsIn(joined.under):
			joined.under = t.under
		case n.gateway == Parallel:
			joined.under = commonDecision(joined.under, t.under)
		}
		if joined.before == nil || (t.before != nil && t.before.ID > joined.before.ID) {
			joined.before = t.before
		}
		taken[t.via] = true
		return true
	})
	*m = append(*m, joined)
}

// free returns the index of a token at n that no step holds, or -1.
func (m marking) free(n *node) int {
	return slices.IndexFunc(m, func(t token) bool { return t.at == n && t.isFree() })
}

func (t token) isFree() bool { return t.via == nil && t.holder == nil }

// heldBy returns the index of the token that s holds, or -1.
func (m marking) heldBy(s *Step) int {
	return slices.IndexFunc(m, func(t token) bool { return t.holder == s })
}
