package process

import "slices"

// dominators returns, by index, the last node that every way from root to each
// node passes. It is nil for root and for a node that root does not lead to.
// The method is Cooper, Harvey and Kennedy's.
func (p *Process) dominators(d direction, root *Node) []*Node {
	order, rank := p.postorder(d, root)
	dominator := make([]*Node, len(p.nodes))
	common := func(a, b *Node) *Node {
		for a != b {
			if rank[a.Index] < rank[b.Index] {
				a = dominator[a.Index]
			} else {
				b = dominator[b.Index]
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, n := range slices.Backward(order[:len(order)-1]) {
			var found *Node
			for _, e := range (!d).flows(n) {
				switch before := (!d).across(e); {
				case before != root && dominator[before.Index] == nil:
				case found == nil:
					found = before
				default:
					found = common(found, before)
				}
			}
			changed = changed || found != dominator[n.Index]
			dominator[n.Index] = found
		}
	}
	return dominator
}

// postorder lists the nodes that root leads to, with root last, and gives each one's place.
func (p *Process) postorder(d direction, root *Node) (order []*Node, rank []int) {
	rank = make([]int, len(p.nodes))
	met := p.newNodeSet()
	var visit func(*Node)
	visit = func(n *Node) {
		met.add(n)
		for _, e := range d.flows(n) {
			if next := d.across(e); !met.has(next) {
				visit(next)
			}
		}
		rank[n.Index] = len(order)
		order = append(order, n)
	}
	visit(root)
	return order, rank
}
