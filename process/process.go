package process

import (
	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Process is a compiled definition. It never changes, so any number of runs
// and goroutines may share it.
type Process struct {
	def    Definition
	schema *versioning.Schema

	nodes []*node // start, end, activities, gateways, then the implicit splits
	byKey map[string]*node
	edges []*edge // Definition.Flows in order, then the implicit ones
	forks []*fork

	// A definition with no flows has these in place of forks.
	constraints []Constraint
	ancestors   []nodeSet // by activity: all that it comes after

	ensures         map[string]*expr.Expression
	needsResources  bool
	separatesDuties bool

	rules      map[string]*CompiledRule
	rulesOn    map[Trigger][]*CompiledRule
	ruleAccess map[*node]ruleAccess
}

// Definition returns the definition that p was compiled from. The caller must not change it.
func (p *Process) Definition() Definition { return p.def }

// Schema returns the fields of p's document.
func (p *Process) Schema() *versioning.Schema { return p.schema }

// Activity returns the activity with that key, or nil.
func (p *Process) Activity(key string) *Activity {
	if n := p.byKey[key]; n != nil {
		return n.activity
	}
	return nil
}

// Title returns what people call the node with that key.
func (p *Process) Title(key string) string {
	if n := p.byKey[key]; n != nil {
		return n.title
	}
	return key
}

// node is start, end, an activity or a gateway.
type node struct {
	index    int // in Process.nodes
	key      string
	title    string
	path     string      // where the definition declares it, such as "gateways[1]"
	activity *Activity   // nil unless it is one
	gateway  GatewayType // empty unless it is one
	in, out  []*edge

	event   EventKind
	watches *node // the activity on whose boundary events it decides
	judged  bool  // a flow out of it has a condition that is no guard
	ruled   bool  // it stands for what a step's rules set

	// names are the fields that an activity declares it reads, or that a
	// gateway's guards name. reads adds the inputs of the derived ones.
	names, reads []string
	// writes are the stored fields that an activity declares it writes.
	writes []string

	// meet is the node's immediate post-dominator: where its branches meet again.
	meet *node
	// region is, for a gateway that decides, the activities that control can
	// reach from it before meet.
	region []*node
}

// joins reports whether tokens wait for each other at n.
func (n *node) joins() bool {
	return len(n.in) > 1 && (n.gateway == Parallel || n.gateway == Inclusive)
}

// decides reports whether n chooses among its flows. Every other node sends a
// token down each of them.
func (n *node) decides() bool {
	return (n.gateway == Exclusive || n.gateway == Inclusive) && (len(n.out) > 1 || n.guarded())
}

// asks reports whether n leaves its choice to whoever starts the next activity.
func (n *node) asks() bool { return n.gateway == Exclusive && len(n.out) > 1 && !n.guarded() }

func (n *node) guarded() bool {
	for _, e := range n.out {
		if e.guard != nil || e.needs != nil {
			return true
		}
	}
	return false
}

// edge is a flow.
type edge struct {
	index    int // in Process.edges
	name     string
	from, to *node
	guard    *expr.Expression
	// needs is not nil on the flow from a gate to its activity: the fields that must have values.
	needs []string
	// fallback marks the flow that is taken when no other is.
	fallback bool
	// returns marks a flow of a deciding gateway by which control can come
	// round to that gateway again before its branches meet.
	returns bool
	// upstream is, for a flow into an inclusive join, the nodes from which a
	// token can reach it in the same round.
	upstream nodeSet
}

// nodeSet is a set of nodes, one bit per index.
type nodeSet []uint64

func (p *Process) newNodeSet() nodeSet { return make(nodeSet, (len(p.nodes)+63)/64) }

func (s nodeSet) add(n *node)      { s[n.index/64] |= 1 << (n.index % 64) }
func (s nodeSet) has(n *node) bool { return s[n.index/64]&(1<<(n.index%64)) != 0 }
