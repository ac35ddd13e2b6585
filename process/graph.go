package process

import "cmp"

// nodeSet is a set of nodes, one bit per index.
type nodeSet []uint64

func (p *Process) newNodeSet() nodeSet { return make(nodeSet, (len(p.nodes)+63)/64) }

func (s nodeSet) add(n *Node)      { s[n.Index/64] |= 1 << (n.Index % 64) }
func (s nodeSet) has(n *Node) bool { return s[n.Index/64]&(1<<(n.Index%64)) != 0 }

// direction is a way to follow flows.
type direction bool

const (
	downstream direction = true
	upstream   direction = false
)

func (d direction) flows(n *Node) []*Edge {
	if d == downstream {
		return n.Out
	}
	return n.In
}

func (d direction) across(e *Edge) *Node {
	if d == downstream {
		return e.To
	}
	return e.From
}

// reach returns, in the order met and as a set, the nodes that flows lead to
// from the given ones, those included. It enters no node that stops.
func (p *Process) reach(d direction, stops func(*Node) bool, from ...*Node) ([]*Node, nodeSet) {
	var all []*Node
	met := p.newNodeSet()
	enter := func(n *Node) {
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

// LeadsStraight reports whether flows lead from n to goal with no activity between.
func (p *Process) LeadsStraight(n, goal *Node) bool {
	_, met := p.reach(downstream, func(m *Node) bool { return m.IsTask() && m != goal }, n)
	return goal != nil && met.has(goal)
}

// InSameRound returns the nodes that control can come to from n without going round a loop.
func (n *Node) InSameRound() map[*Node]bool {
	met := map[*Node]bool{n: true}
	for queue := []*Node{n}; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].Out {
			if !e.Returns && !met[e.To] {
				met[e.To] = true
				queue = append(queue, e.To)
			}
		}
	}
	return met
}

func (n *Node) successors() []*Node {
	next := make([]*Node, len(n.Out))
	for i, e := range n.Out {
		next[i] = e.To
	}
	return next
}

// findMeets sets each node's immediate post-dominator. A node that cannot reach
// end meets there all the same.
func (p *Process) findMeets() {
	end := p.byKey[End]
	for i, meet := range p.dominators(upstream, end) {
		if p.nodes[i] != end {
			p.nodes[i].Meet = cmp.Or(meet, end)
		}
	}
}

// findRegions finds what each decision governs, and which of its flows go round.
func (p *Process) findRegions() {
	for _, n := range p.nodes {
		if !n.Decides() {
			continue
		}
		nodes, inside := p.reach(downstream, func(m *Node) bool { return m == n.Meet }, n.successors()...)
		for _, m := range nodes {
			if m.Activity != nil {
				n.Region = append(n.Region, m)
			}
		}
		_, leadsBack := p.reach(upstream, func(m *Node) bool { return !inside.has(m) }, n)
		for _, e := range n.Out {
			e.Returns = leadsBack.has(e.To)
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
		if n.Gateway != Inclusive || !n.joins() {
			continue
		}
		for _, e := range n.In {
			_, e.upstream = p.reach(upstream, func(m *Node) bool { return m == n || m == dominator[n.Index] }, e.From)
		}
	}
}
