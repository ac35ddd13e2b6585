package process

import "slices"

// dominators returns, by index, the last node that every way from root to each
// node passes. It is nil for root and for a node that root does not lead to.
// The method is Cooper, Harvey and Kennedy's.
func (p *Process) dominators(d direction, root *node) []*node {
	order, rank := p.postorder(d, root)
	dominator := make([]*node, len(p.nodes))
	common := func(a, b *node) *node {
		for a != b {
			if rank[a.index] < rank[b.index] {
				a = dominator[a.index]
			} else {
				b = dominator[b.index]
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, n := range slices.Backward(order[:len(order)-1]) {
			var found *node
			for _, e := range (!d).flows(n) {
				switch before := (!d).across(e); {
				case before != root && dominator[before.index] == nil:
				case found == nil:
					found = before
				default:
					found = common(found, before)
				}
			}
			changed, dominator[n.index] = changed || found != dominator[n.index], found
		}
	}
	return dominator
}

// postorder lists the nodes that root leads to, with root last, and gives each one's place.
func (p *Process) postorder(d direction, root *node) (order []*node, rank []int) {
	rank = make([]int, len(p.nodes))
	met := p.newNodeSet()
	var visit func(*node)
	visit = func(n *node) {
		met.add(n)
		for _, e := range d.flows(n) {
			if next := d.across(e); !met.has(next) {
				visit(next)
			}
		}
		rank[n.index], order = len(order), append(order, n)
	}
	visit(root)
	return order, rank
}
