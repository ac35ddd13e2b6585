package process

import (
	"slices"
	"strings"
)

// EventKind says what a gateway stands for in the model that it was imported from.
type EventKind string

// The events. Control passes through one as through any gateway of its type.
const (
	StartEvent        EventKind = "start"
	IntermediateEvent EventKind = "intermediate"
	BoundaryEvent     EventKind = "boundary"
	EndEvent          EventKind = "end"
)

// WithLines returns d with the source line of each path, such as "flows[2]",
// so that findings can name the lines of a format that [Parse] does not read.
func (d Definition) WithLines(lines map[string]int) Definition {
	d.lines = lines
	return d
}

// withoutLowerBounds returns a as a run treats it: a set that is only a lower bound is unknown.
func (a *Activity) withoutLowerBounds() *Activity {
	if !a.ReadsMore && !a.WritesMore {
		return a
	}
	b := *a
	if a.ReadsMore {
		b.Reads = nil
	}
	if a.WritesMore {
		b.Writes = nil
	}
	return &b
}

func (c *compiler) checkImportedParts() {
	for i, reason := range c.def.EngineOnly {
		if strings.TrimSpace(reason) == "" {
			c.fail("missing", itemPath("engine_only", i), "engine_only needs a reason in words")
		}
	}
	for i, key := range c.def.DoubtedReads {
		if n := c.byKey[key]; n != nil {
			n.HasDoubtedReads = true
		} else {
			c.fail("unknown_name", itemPath("doubted_reads", i), "%s is not an activity or a gateway%s", quoted(key), c.hint(key, c.nodeKeys))
		}
	}
	for i, g := range c.def.Gateways {
		path := itemPath("gateways", i)
		if g.Event != "" {
			checkOneOf(&c.findingList, path+".event", "event", g.Event,
				StartEvent, IntermediateEvent, BoundaryEvent, EndEvent)
		}
		if g.Watches != "" && c.Activity(g.Watches) == nil {
			c.fail("unknown_name", path+".watches", "%s watches %s, which is not an activity%s",
				quoted(g.Key), quoted(g.Watches), c.hint(g.Watches, c.nodeKeys))
		}
		if n := c.byKey[g.Key]; n != nil {
			n.Event = g.Event
			n.Watches = c.byKey[g.Watches]
		}
	}
}

// compileCondition takes in a flow's condition, which a person or an engine judges.
func (c *compiler) compileCondition(path string, f Flow, from *Node) {
	if f.Condition == "" && len(f.Reads) == 0 && !f.ReadsMore {
		return
	}
	if from.Key != "" && from.Gateway != Exclusive {
		c.fail("invalid_flow", path+".condition",
			"only a flow out of an exclusive gateway can have a condition or reads")
	}
	c.checkFieldNames(path, f.From, "reads", f.Reads)
	from.judged = true
	from.readsMore = from.readsMore || f.ReadsMore
	from.Names = append(from.Names, f.Reads...)
}

func (c *compiler) checkJudged(n *Node) {
	if n.judged && n.guarded() {
		c.fail("invalid_flow", n.path,
			"a person judges the conditions at %q, so none of its flows can have a guard", n.Key)
	}
}

// MayRunOutOfPlace reports whether an engine may run the activity where control is
// not: as one of many instances, as an event or on one, or to compensate another.
func (p *Process) MayRunOutOfPlace(activity string) bool {
	n := p.byKey[activity]
	return n != nil && n.Activity != nil && (n.HasInstances() || n.needsNoFlow() || n.IsEvent())
}

// rearms reports whether e only makes a gateway wait for its boundary event once more.
func (e *Edge) rearms() bool {
	return e.To.Watches != nil && e.From.Gateway == Parallel && len(e.From.In) == 1 && e.From.In[0].From == e.To
}

// entries returns the nodes at which work can begin: the start, and what needs no flow to lead to it.
func (p *Process) entries() []*Node {
	entries := []*Node{p.byKey[Start]}
	for _, n := range p.declared() {
		if n.needsNoFlow() {
			entries = append(entries, n)
		}
	}
	return entries
}

func (n *Node) needsNoFlow() bool {
	if a := n.Activity; a != nil {
		return a.Anytime || (a.Compensates != "" && len(n.In) == 0)
	}
	return n.Event == StartEvent && len(n.In) == 0
}

// fault reports a graph that can get stuck or do work twice. That is only a
// warning if the graph is another tool's, which is taken as it is.
func (c *checker) fault(code, path, format string, args ...any) {
	if c.def.Imported || len(c.def.EngineOnly) > 0 {
		c.warn(code, path, format, args...)
	} else {
		c.fail(code, path, format, args...)
	}
}

// InParallelArm reports whether the node lies in an arm of a parallel split, so that other work may run beside it.
func (p *Process) InParallelArm(key string) bool {
	return slices.ContainsFunc(p.forks, func(f *fork) bool {
		_, arms := p.reach(downstream, func(n *Node) bool { return n == f.at || n == f.at.Meet }, f.at.successors()...)
		return p.byKey[key] != nil && arms.has(p.byKey[key])
	})
}
