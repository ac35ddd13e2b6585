package process

import "cmp"

// direction is a way to follow flows.
type direction bool

const (
	downstream direction = true
	upstream   direction = false
)

func (d direction) flows(n *node) []*edge {
	if d == downstream {
		return n.out
	}
	return n.in
}

func (d direction) across(e *edge) *node {
	if d == downstream {
		return e.to
	}
	return e.from
}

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
		for _, e := range d.flows(all[i]) {
			enter(d.across(e))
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

// findMeets sets each node's immediate post-dominator. A node that cannot reach
// end meets there all the same.
func (p *Process) findMeets() {
	end := p.byKey[End]
	for i, meet := range p.dominators(upstream, end) {
		if p.nodes[i] != end {
			p.nodes[i].meet = cmp.Or(meet, end)
		}
	}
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

// findUpstreams finds, for each flow into an inclusive join, where a token that
// it must wait for can be. The search stops at the join's dominator, where its
// arms part: a token that comes by way of that is going round a loop, and
// belongs to the next round.
func (p *Process) findUpstreams() {
	dominator := p.dominators(downstream, p.byKey[Start])
	for _, n := range p.nodes {
		if n.gateway != Inclusive || !n.joins() {
			continue
		}
		for _, e := range n.in {
			_, e.upstream = p.reach(upstream, func(m *node) bool { return m == n || m == dominator[n.index] }, e.from)
		}
	}
}
