package process

import "slices"

// FirstActivities returns the activities that every case begins with: no other activity, guard or choice comes
// before them. In a definition with no flows, one is still passed over if a field that it reads has no value.
func (p *Process) FirstActivities() (first []*Node) {
	arrivals := map[*Node]int{}
	for queue := []*Node{p.byKey[Start]}; len(queue) > 0; queue = queue[1:] {
		switch n := queue[0]; {
		case n.Activity != nil:
			first = append(first, n)
		case n.IsGate() && n.Out[0].guard == nil:
			first = append(first, n.Out[0].To)
		case !n.Decides():
			for _, e := range n.Out {
				arrivals[e.To]++
				if arrivals[e.To] == e.To.tokensNeeded() {
					queue = append(queue, e.To)
				}
			}
		}
	}
	return first
}

func (n *Node) tokensNeeded() int {
	if n.joins() {
		return len(n.In)
	}
	return 1
}

// WrittenFields returns the fields that an activity declares it writes, or that a rule sets in a case of the process.
func (p *Process) WrittenFields() map[string]bool {
	written := map[string]bool{}
	for _, n := range p.nodes {
		for _, field := range n.Writes {
			written[field] = true
		}
	}
	for _, r := range p.def.Rules {
		if r.For != nil && r.For.Definition != p.def.Key {
			continue
		}
		for _, field := range p.schema.Columns(p.schema.Expand(sortedKeys(r.Assigns()))) {
			written[field] = true
		}
	}
	return written
}

// StartFields returns the stored fields and columns to which someone may give start values without doing anyone else's work,
// if they may do only some first activities. Those are the fields that these write, and those that nothing does.
//
// An activity whose writes are unknown may write any field. Among the first ones it lays claim only to those that
// nothing else is known to write. Otherwise, it leaves no field that nothing writes.
func (p *Process) StartFields(first []*Node) (fields []string) {
	written := p.WrittenFields()
	own := map[string]bool{}
	for _, n := range first {
		for _, field := range n.Writes {
			own[field] = true
		}
	}
	writesAnything := func(n *Node) bool { return n.Activity != nil && n.Activity.Writes == nil }
	mayGiveRest := slices.ContainsFunc(first, writesAnything) || !slices.ContainsFunc(p.nodes, writesAnything)
	for _, key := range p.schema.Stored(p.Keys()) {
		if own[key] || (mayGiveRest && !written[key]) {
			fields = append(fields, key)
		}
	}
	return fields
}
