package process

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Reads returns the fields that s reads, with the inputs of the derived ones.
// A step whose reads are unknown reads every field.
func (r *Run) Reads(s *Step) []string {
	switch {
	case s.reads != nil:
		return s.reads
	case s.node.readsAnything():
		return r.seen.fields
	default:
		return s.node.reads
	}
}

// ReportReads records what a started execution really read, beside what its activity declares.
func (r *Run) ReportReads(s *Step, fields []string) {
	names, schema := slices.Concat(s.node.names, fields), r.process.schema
	known := r.Reads(s)
	s.reads = append([]string{}, schema.WithInputs(names)...)
	for _, field := range s.reads {
		if !slices.Contains(known, field) {
			s.sources.set(field, r.writers[field])
		}
	}
	if !s.node.readsAnything() {
		s.Inputs = merged(schema.Derive(r.values).Only(fields), s.Inputs)
	}
	s.Inputs = s.Inputs.Only(names)
	if all := schema.WithInputs(slices.Concat(r.seen.reported[s.node], s.reads)); r.seen.reported[s.node] == nil || len(all) > len(r.seen.reported[s.node]) {
		r.seen.reported[s.node], r.seen.conflicted = append([]string{}, all...), nil
	}
}

// reads returns what any step at n has read, or may read.
func (r *Run) reads(n *node) []string {
	switch reported := r.seen.reported[n]; {
	case n.readsAnything() && (reported == nil || r.seen.silent[n]):
		return r.seen.fields
	case reported != nil:
		return reported
	default:
		return n.reads
	}
}

// DecisionsOver returns the decisions that a step of the trace is under.
func (r *Run) DecisionsOver(s *Step) (decisions []*Step) {
	if s.Stray {
		trace := r.Trace()
		return slices.DeleteFunc(trace[:slices.Index(trace, s)], func(earlier *Step) bool { return earlier.Kind != Decision })
	}
	for d := s.Under; d != nil; d = d.Under {
		decisions = append(decisions, d)
	}
	return decisions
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
		fields = append(append(fields, r.writes(n)...), r.process.ruleAccess[n].writes...)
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
			rules := r.process.ruleAccess[n]
			return append(r.process.schema.Stored(r.reads(n)), rules.reads...), slices.Concat(r.writes(n), rules.writes)
		}) {
			r.seen.conflicted = append(r.seen.conflicted, c.field)
		}
	}
	return r.seen.conflicted
}

func (n *node) readsAnything() bool { return n.activity != nil && n.activity.Reads == nil }

func (n *node) readsDerived(schema *versioning.Schema) bool {
	return slices.ContainsFunc(n.names, func(key string) bool {
		field, _ := schema.Field(key)
		return field.IsDerived()
	})
}

// seenAccess is what a run has shown that its definition does not declare.
type seenAccess struct {
	fields     []string // every field: the declared ones, then any other that was written
	undeclared map[*node][]string
	reported   map[*node][]string // the reads that its executions reported
	silent     map[*node]bool     // one of them committed without a report
	conflicted []string           // nil until it is asked for
}

func (a *seenAccess) note(p *Process, s *Step) {
	if a.undeclared == nil {
		a.undeclared, a.reported, a.silent = map[*node][]string{}, map[*node][]string{}, map[*node]bool{}
		for _, f := range p.def.Fields {
			a.fields = append(a.fields, f.Key)
		}
	}
	if s.reads == nil && s.node.readsAnything() && !a.silent[s.node] {
		a.silent[s.node], a.conflicted = true, nil
	}
	for _, field := range s.undeclaredOutputs(p.schema) {
		if _, declared := p.schema.Field(field); !declared && !slices.Contains(a.fields, field) {
			a.fields = append(a.fields, field)
		}
		if s.Kind == Execution && !slices.Contains(s.node.writes, field) && !slices.Contains(a.undeclared[s.node], field) {
			a.undeclared[s.node], a.conflicted = append(a.undeclared[s.node], field), nil
		}
	}
}

// undeclaredOutputs returns, in order, those that the step's node or the schema lacks.
func (s *Step) undeclaredOutputs(schema *versioning.Schema) (fields []string) {
	for field := range s.Outputs {
		if _, declared := schema.Field(field); !declared || !slices.Contains(s.node.writes, field) {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	return fields
}
