package process

import "slices"

// CountsRounds reports whether n is a gateway that ends a loop after so many rounds: see [Flow.AtMost].
// It reads no field, and decides by [Node.ChooseAfter].
func (n *Node) CountsRounds() bool { return n.counted() >= 0 }

// counted returns the index of the flow out of n that has a limit, or -1.
func (n *Node) counted() int { return slices.IndexFunc(n.Out, (*Edge).IsCounted) }

// IsCounted reports whether e is the flow of such a gateway that has the limit.
func (e *Edge) IsCounted() bool { return e.atMost != 0 }

// ChooseAfter returns the flow to take at a gateway that counts rounds, once it has sent control round so many times.
func (n *Node) ChooseAfter(rounds int) []*Edge {
	i := n.counted()
	if rounds < n.Out[i].atMost {
		return []*Edge{n.Out[i]}
	}
	return []*Edge{n.Out[1-i]}
}

func (c *compiler) checkCounted(n *Node) {
	i := n.counted()
	if i < 0 {
		return
	}
	path := itemPath("flows", n.Out[i].index) + ".at_most"
	hasGuard := func(e *Edge) bool { return c.def.Flows[e.index].When != "" }
	switch {
	case n.Out[i].atMost < 0:
		c.fail("invalid_value", path, "at_most must be 1 or more")
	case n.Gateway != Exclusive || len(n.Out) != 2 || slices.ContainsFunc(n.Out, hasGuard) ||
		n.Out[i].Fallback || n.Out[1-i].IsCounted():
		c.fail("invalid_flow", path,
			"a flow with at_most must leave an exclusive gateway that has no guards, and one other flow as its default")
	}
}

// checkCountedLoops refuses a limit that could never be reached: the count ends where the gateway's branches meet.
func (c *compiler) checkCountedLoops() {
	for _, n := range c.nodes {
		if i := n.counted(); i >= 0 && !n.Out[i].Returns {
			c.fail("invalid_flow", itemPath("flows", n.Out[i].index)+".at_most",
				"a flow with at_most must lead round to %q again before it meets the other flow", n.Key)
		}
	}
}
