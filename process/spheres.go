package process

import (
	"slices"
	"strings"
)

// An import names a sphere after the activity or subprocess that it is around, with one of these after that key.
const (
	// AllInstances ends the name of the sphere around a multi-instance subprocess. It holds the executions
	// that have no item, since their engine cannot be asked to run some of them again and not others.
	AllInstances = ":all"
	// EachInstance ends that of a subprocess that runs many times, and is compensated as a whole each time.
	EachInstance = ":item"
)

// sphereScope says which executions of its members a sphere holds together.
type sphereScope int

const (
	everyExecution sphereScope = iota
	thoseWithNoItem
	thoseOfOneItem
)

func (c *compiler) compileSpheres() {
	members, compensated := map[string][]*Node{}, map[string]bool{}
	for _, n := range c.nodes {
		if n.Activity == nil {
			continue
		}
		compensated[n.Activity.Compensates] = true
		for _, sphere := range withoutRepeats(n.Activity.Spheres) {
			members[sphere] = append(members[sphere], n)
		}
	}
	c.sphereScopes = map[string]sphereScope{}
	for sphere, nodes := range members {
		scope := c.scopeOf(sphere, nodes, compensated)
		c.sphereScopes[sphere] = scope
		if scope != thoseWithNoItem && slices.ContainsFunc(nodes, func(n *Node) bool { return n.Activity.Effect.IsKnown() }) {
			for _, n := range nodes {
				n.SharesEffect = true
			}
		}
	}
}

// scopeOf takes a sphere to hold every execution, unless it can only be one that the import put around instances.
// One with just the key of a subprocess may be there for its instances or, if
// its last activity has a handler, because it is compensated as a whole.
func (p *Process) scopeOf(sphere string, members []*Node, compensated map[string]bool) sphereScope {
	isNamed := func(suffix string) bool {
		key, hasSuffix := strings.CutSuffix(sphere, suffix)
		return hasSuffix && p.byKey[key] != nil && p.byKey[key].Gateway != ""
	}
	switch {
	case !p.def.Imported, slices.ContainsFunc(members, func(n *Node) bool { return !n.HasInstances() }):
		return everyExecution
	case len(members) == 1 && members[0].Key == sphere:
		return thoseWithNoItem
	case isNamed(""):
		work := slices.DeleteFunc(slices.Clone(members), func(n *Node) bool { return n.Activity.Anytime })
		if len(work) > 1 && compensated[work[len(work)-1].Key] {
			return everyExecution
		}
		return thoseWithNoItem
	case isNamed(AllInstances):
		return thoseWithNoItem
	case isNamed(EachInstance):
		return thoseOfOneItem
	default:
		return everyExecution
	}
}

// Spheres returns those of an execution at n, for an item or for none. A sphere for each item is one for all of
// them if hasUnnamed says that some execution in it has no item, since that one may belong to any.
func (p *Process) Spheres(n *Node, item string, hasUnnamed func(sphere string) bool) (spheres []string) {
	if n.Activity == nil {
		return nil
	}
	if item == "" {
		return n.Activity.Spheres
	}
	for _, sphere := range n.Activity.Spheres {
		switch scope := p.sphereScopes[sphere]; {
		case scope == thoseWithNoItem:
		case scope == thoseOfOneItem && !hasUnnamed(sphere):
			outermost, _, _ := strings.Cut(item, "/")
			spheres = append(spheres, strings.TrimSuffix(sphere, EachInstance)+" ("+outermost+")")
		default:
			spheres = append(spheres, sphere)
		}
	}
	return spheres
}

func sharesSphere(a, b []string) bool {
	return slices.ContainsFunc(a, func(sphere string) bool { return slices.Contains(b, sphere) })
}
