package process

import "slices"

// Reads returns the fields that s reads, with the inputs of the derived ones.
// A step whose reads are unknown reads every field.
func (r *Run) Reads(s *Step) []string { return r.reads(s.node) }

func (r *Run) reads(n *node) []string {
	if n.readsAnything() {
		return r.seen.fields
	}
	return n.reads
}

// MayWrite returns the stored fields that may come out otherwise if s happens
// again. For an execution these are its declared writes and any that its
// activity was seen to make in this run. For a decision they are those of
// every activity before its branches meet, taken or not.
func (r *Run) MayWrite(s *Step) []string {
	if s.Kind != Decision {
		return r.writes(s.node)
	}
	var fields []string
	for _, n := range s.node.region {
		fields = append(fields, r.writes(n)...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

func (r *Run) writes(n *node) []string {
	if undeclared := r.seen.undeclared[n]; len(undeclared) > 0 {
		return slices.Concat(n.writes, undeclared)
	}
	return n.writes
}

// Conflicted returns the stored fields that one arm of a parallel split writes
// and another reads or writes.
func (r *Run) Conflicted() []string {
	if r.seen.conflicted == nil {
		r.seen.conflicted = []string{}
		for _, c := range r.process.conflicts(func(n *node) (reads, writes []string) {
			return r.process.schema.Stored(r.reads(n)), r.writes(n)
		}) {
			r.seen.conflicted = append(r.seen.conflicted, c.field)
		}
	}
	return r.seen.conflicted
}

func (n *node) readsAnything() bool { return n.activity != nil && n.activity.Reads == nil }

// seenAccess is what a run has shown that its definition does not declare.
type seenAccess struct {
	fields     []string // every field: the declared ones, then any other that was written
	undeclared map[*node][]string
	conflicted []string // nil until it is asked for
}

func (a *seenAccess) note(p *Process, s *Step) {
	if a.undeclared == nil {
		a.undeclared = map[*node][]string{}
		for _, f := range p.def.Fields {
			a.fields = append(a.fields, f.Key)
		}
	}
	for _, field := range s.Outputs.Keys() {
		if _, declared := p.schema.Field(field); !declared && !slices.Contains(a.fields, field) {
			a.fields = append(a.fields, field)
		}
		if s.Kind == Execution && !slices.Contains(s.node.writes, field) && !slices.Contains(a.undeclared[s.node], field) {
			a.undeclared[s.node], a.conflicted = append(a.undeclared[s.node], field), nil
		}
	}
}
