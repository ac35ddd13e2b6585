package process

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

func (c *compiler) compileFlows() {
	for i, f := range c.def.Flows {
		c.compileFlow(itemPath("flows", i), f)
	}
	if !slices.ContainsFunc(c.def.Flows, func(f Flow) bool { return f.From == Start }) {
		c.fail("missing", "flows", `no flow leaves "start"; add one such as {from: start, to: the first activity}`)
	}
	for _, n := range c.nodes {
		c.settleFallback(n)
		c.checkJudged(n)
		c.checkCounted(n)
	}
	if len(c.errors) > 0 {
		return
	}
	for _, n := range c.nodes {
		switch {
		case len(n.Out) == 0 && n.Key != End:
			c.addEdge(&Edge{From: n, To: c.byKey[End]})
		case n.Gateway == "" && (n.guarded() || n.hasFallback()):
			c.addSplit(n)
		}
	}
}

// compileFlow adds an edge even for a faulty flow, so that edges and flows keep the same indexes.
func (c *compiler) compileFlow(path string, f Flow) {
	e := &Edge{
		ID: f.ID, Name: versioning.PlainLabel(f.Name), Fallback: f.Default, atMost: f.AtMost,
		From: c.flowEnd(path, "from", f.From), To: c.flowEnd(path, "to", f.To),
	}
	c.addEdge(e)
	c.compileCondition(path, f, e.From)
	if f.From == End {
		c.fail("invalid_flow", path+".from", `no flow can leave "end"`)
	}
	if f.To == Start {
		c.fail("invalid_flow", path+".to",
			`no flow can lead to "start"; to go round again, lead it to the first activity`)
	}
	switch {
	case e.From.Gateway == Parallel && (f.When != "" || f.Default):
		c.fail("invalid_flow", path+".when",
			"the parallel gateway %q takes every flow, so none can have a guard or be the default; make it inclusive",
			f.From)
	case f.When != "" && f.Default:
		c.fail("invalid_flow", path+".default",
			"a default flow is taken when no guard holds, so it cannot have a guard itself")
	case f.When != "":
		e.guard = c.compileGuard(path, f)
	case f.Dialect != "":
		c.fail("invalid_flow", path+".dialect", `a dialect is that of a guard, and the flow has no "when"`)
	}
}

// flowEnd returns the node with that key, or else one that is not in the process.
func (c *compiler) flowEnd(path, side, key string) *Node {
	if n := c.byKey[key]; n != nil {
		return n
	}
	if key == "" {
		c.fail("missing", path+"."+side, "a flow needs %q", side)
	} else {
		c.fail("unknown_name", path+"."+side, "a flow leads %s %s, which is not an activity or a gateway%s",
			side, quoted(key), c.hint(key, c.nodeKeys))
	}
	return &Node{}
}

func (p *Process) addEdge(e *Edge) {
	e.index = len(p.edges)
	p.edges = append(p.edges, e)
	e.From.Out = append(e.From.Out, e)
	e.To.In = append(e.To.In, e)
}

// settleFallback leaves n with at most one fallback. At an exclusive gateway
// that is the flow with no guard, if others have one.
func (c *compiler) settleFallback(n *Node) {
	var defaults, unguarded []*Edge
	for _, e := range n.Out {
		if e.Fallback {
			defaults = append(defaults, e)
		}
		if f := c.def.Flows[e.index]; f.When == "" && f.AtMost == 0 {
			unguarded = append(unguarded, e)
		}
	}
	switch guarded := len(unguarded) < len(n.Out); {
	case len(defaults) > 1:
		c.fail("invalid_flow", itemPath("flows", defaults[1].index)+".default",
			"%q has more than one default flow", n.Key)
	case n.Gateway != Exclusive:
	case guarded && len(unguarded) > 1:
		c.fail("invalid_flow", itemPath("flows", unguarded[1].index),
			"the exclusive gateway %q has guards, so only one of its flows can go without: those to %s and %s both do",
			n.Key, quoted(c.def.Flows[unguarded[0].index].To), quoted(c.def.Flows[unguarded[1].index].To))
	default:
		for _, e := range unguarded {
			e.Fallback = guarded
		}
	}
}

func (n *Node) hasFallback() bool {
	return slices.ContainsFunc(n.Out, func(e *Edge) bool { return e.Fallback })
}

// addSplit moves the flows out of n to an inclusive gateway just after it, so
// that only gateways ever decide. Stored decisions name that gateway by its key.
func (p *Process) addSplit(n *Node) {
	split := &Node{Key: n.Key + SplitSuffix, Title: "After " + n.Title, path: n.path, Gateway: Inclusive, Out: n.Out}
	for p.byKey[split.Key] != nil {
		split.Key += "+"
	}
	p.addNode(split)
	for _, e := range split.Out {
		e.From = split
	}
	n.Out = nil
	p.addEdge(&Edge{From: n, To: split})
}

// isImplicit reports whether Compile added e to the flows of the definition.
func (p *Process) isImplicit(e *Edge) bool { return e.index >= len(p.def.Flows) }
