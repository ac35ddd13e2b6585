package process

import (
	"maps"
	"slices"
)

// DependencyKind is one of the ways, after Gan and Bae, in which one part of a
// process depends on another.
type DependencyKind string

// The kinds of dependency. "Next" is along some path with no other writer of the field on it.
const (
	controlDependency  DependencyKind = "control"   // To follows From with only gateways between
	readDependency     DependencyKind = "read"      // From writes a field that To reads next
	antiReadDependency DependencyKind = "anti_read" // From reads a field that To writes next
	writeDependency    DependencyKind = "write"     // From writes a field that To writes next
	valueDependency    DependencyKind = "value"     // the formula of the field To names the field From
)

// Dependency says that To depends on From. They are activities, or gateways as
// readers, except in a value dependency, where they are fields.
type Dependency struct {
	Kind DependencyKind `json:"kind"`
	From string         `json:"from"`
	To   string         `json:"to"`
	// Fields are the stored fields that carry a read, anti-read or write dependency.
	Fields []string `json:"fields,omitempty"`
}

// Dependencies lists the dependencies that follow from the declared reads and
// writes, by kind and then in the order of the definition. In a loop an
// activity can depend on its own earlier pass.
func (p *Process) Dependencies() []Dependency {
	isPart := func(key string) bool {
		_, declared := p.schema.Field(key)
		return !declared
	}
	reads := func(n *Node) []string { return slices.DeleteFunc(p.schema.Stored(n.Reads), isPart) }
	writes := func(n *Node) []string { return n.Writes }
	readers, writers := p.usersOf(reads), p.usersOf(writes)
	return slices.Concat(
		p.controlDependencies(),
		p.dataDependencies(readDependency, writes, readers, writers),
		p.dataDependencies(antiReadDependency, reads, writers, writers),
		p.dataDependencies(writeDependency, writes, writers, writers),
		p.valueDependencies(),
	)
}

// usersOf returns, for each field, the nodes whose fields include it.
func (p *Process) usersOf(fields func(*Node) []string) map[string]nodeSet {
	users := map[string]nodeSet{}
	for _, key := range p.Keys() {
		users[key] = p.newNodeSet()
	}
	for _, n := range p.nodes {
		for _, field := range fields(n) {
			users[field].add(n)
		}
	}
	return users
}

// following returns the nodes after n, up to and including the first on each path that is last.
func (p *Process) following(n *Node, isLast func(*Node) bool) nodeSet {
	passed, set := p.reach(downstream, isLast, n.successors()...)
	for _, m := range append(passed, n) {
		for _, e := range m.Out {
			set.add(e.To)
		}
	}
	return set
}

func (p *Process) controlDependencies() (all []Dependency) {
	isActivity := func(n *Node) bool { return n.Activity != nil }
	activities := p.declared()[:len(p.def.Activities)]
	for _, from := range activities {
		next := p.following(from, isActivity)
		for _, to := range activities {
			if next.has(to) {
				all = append(all, Dependency{Kind: controlDependency, From: from.Key, To: to.Key})
			}
		}
	}
	return all
}

// dataDependencies links each node, by each of its fields, to the targets that it reaches next.
func (p *Process) dataDependencies(
	kind DependencyKind, fields func(*Node) []string, targets, writers map[string]nodeSet,
) (all []Dependency) {
	for _, from := range p.nodes {
		carried := map[int][]string{}
		for _, field := range fields(from) {
			next, wanted := p.following(from, writers[field].has), targets[field]
			for _, to := range p.nodes {
				if next.has(to) && wanted.has(to) {
					carried[to.Index] = append(carried[to.Index], field)
				}
			}
		}
		for _, to := range slices.Sorted(maps.Keys(carried)) {
			all = append(all, Dependency{kind, from.Key, p.nodes[to].Key, carried[to]})
		}
	}
	return all
}

func (p *Process) valueDependencies() (all []Dependency) {
	for _, key := range p.Keys() {
		for _, input := range p.schema.Inputs(key) {
			all = append(all, Dependency{Kind: valueDependency, From: input, To: key})
		}
	}
	return all
}
