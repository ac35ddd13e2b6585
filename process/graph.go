package process

import "slices"

// direction is a way to follow flows.
type direction bool

const (
	downstream direction = true
	upstream   direction = false
)

// reach returns, in the order met and as a set, the nodes that flows lead to
// from the given ones, those included. It enters no node that stops.
func (p *Process) reach(d direction, stops func(*node) bool, from ...*node) ([]*node, nodeSet) {
	var all []*node
	met := p.newNodeSet()
	enter := func(n *node) {
		if !met.has(n) && (stops == nil || !stops(n)) {
			met.add(n)
			all = append(all, n)
		}
	}
	for _, n := range from {
		enter(n)
	}
	for i := 0; i < len(all); i++ { //nolint:intrange // all grows
		if d == downstream {
			for _, e := range all[i].out {
				enter(e.to)
			}
		} else {
			for _, e := range all[i].in {
				enter(e.from)
			}
		}
	}
	return all, met
}

func (n *node) successors() []*node {
	next := make([]*node, len(n.out))
	for i, e := range n.out {
		next[i] = e.to
	}
	return next
}

// findMeets computes post-dominators as Cooper, Harvey and Kennedy compute
// dominators. A node that cannot reach end meets there all the same.
func (p *Process) findMeets() {
	end := p.byKey[End]
	order, rank := p.postorderFromEnd()
	common := func(a, b *node) *node {
		for a != b {
			if rank[a.index] < rank[b.index] {
				a = a.meet
			} else {
				b = b.meet
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, n := range slices.Backward(order[:len(order)-1]) {
			var meet *node
			for _, e := range n.out {
				switch {
				case e.to != end && e.to.meet == nil:
				case meet == nil:
					meet = e.to
				default:
					meet = common(meet, e.to)
				}
			}
			changed, n.meet = changed || meet != n.meet, meet
		}
	}
	for _, n := range p.nodes {
		if n.meet == nil && n != end {
			n.meet = end
		}
	}
}

// postorderFromEnd lists the nodes that can reach end, with end last, and gives each one's place.
func (p *Process) postorderFromEnd() (order []*node, rank []int) {
	rank = make([]int, len(p.nodes))
	met := p.newNodeSet()
	var visit func(*node)
	visit = func(n *node) {
		met.add(n)
		for _, e := range n.in {
			if !met.has(e.from) {
				visit(e.from)
			}
		}
		rank[n.index], order = len(order), append(order, n)
	}
	visit(p.byKey[End])
	return order, rank
}

// findRegions finds what each decision governs, and which of its flows go round.
func (p *Process) findRegions() {
	for _, n := range p.nodes {
		if !n.decides() {
			continue
		}
		nodes, inside := p.reach(downstream, func(m *node) bool { return m == n.meet }, n.successors()...)
		for _, m := range nodes {
			if m.activity != nil {
				n.region = append(n.region, m)
			}
		}
		_, leadsBack := p.reach(upstream, func(m *node) bool { return !inside.has(m) }, n)
		for _, e := range n.out {
			e.returns = leadsBack.has(e.to)
		}
	}
}

func (p *Process) findUpstreams() {
	for _, n := range p.nodes {
		if n.gateway != Inclusive || !n.joins() {
			continue
		}
		for _, e := range n.in {
			_, e.upstream = p.reach(upstream, func(m *node) bool { return m == n }, e.from)
		}
	}
}
