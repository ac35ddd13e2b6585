package enact

import (
	"cmp"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Stored returns the stored fields of the document: the start values, then the writes of every
// committed step of the trace, in order. It is good until the run changes, and the caller must not change it.
func (r *Run) Stored() versioning.Values { return r.kept.writtenOver(r.written.values) }

// Document returns the stored fields and the formulas over them.
func (r *Run) Document() versioning.Values { return r.process.Schema().Derive(r.Stored()) }

// DocumentAtControl returns the document as of where control is: without the kept steps that lie ahead.
func (r *Run) DocumentAtControl() versioning.Values {
	return r.process.Schema().Derive(r.written.after(r.kept.dueAtNewPlace("")))
}

// Lookup is [Run.Stored] for a few fields of what may be a long document.
func (r *Run) Lookup() versioning.Lookup {
	if !r.kept.writesAnything() {
		return r.written.values.Get
	}
	return func(field string) versioning.Value { return r.kept.valueOver(r.written.values, field) }
}

// LookupAt is [Run.Lookup] without the kept work ahead, for an execution that control has come to or, if nil, a new one.
func (r *Run) LookupAt(s *Step) versioning.Lookup {
	if s != nil && !s.reached {
		return r.Lookup()
	}
	return r.written.values.Get
}

// Part returns as much of the document as some names stand for.
func (r *Run) Part(names []string) versioning.Values {
	schema, part := r.process.Schema(), versioning.Values{}
	if !r.kept.writesAnything() {
		return r.written.part(nil, names)
	}
	var ahead, atControl []string
	for _, name := range names {
		if r.kept.writesAny(schema.WithInputs([]string{name}), schema) {
			ahead = append(ahead, name)
		} else {
			atControl = append(atControl, name)
		}
	}
	maps.Copy(part, schema.Select(r.Lookup(), ahead, nil))
	maps.Copy(part, r.written.part(nil, atControl))
	return part
}

// SeenByRules returns what rules may look at: the document, but of its tables only the columns that a rule names and
// some more cells. If control has passed their step, or has just arrived at it, the kept work ahead stays unseen.
// The step may be nil.
func (r *Run) SeenByRules(s *Step, more ...string) versioning.Values {
	schema := r.process.Schema()
	isAtControl := s != nil && (s.reached || r.hasArrivedAt(s))
	if !schema.HasTables() && isAtControl {
		return schema.Derive(r.written.after(r.dueBeforeRulesOf(s)))
	} else if !schema.HasTables() {
		return r.Document()
	}
	names := slices.Concat(r.process.NamesOfRules(), r.access.undeclared(), more)
	if isAtControl {
		return r.written.part(r.dueBeforeRulesOf(s), names)
	}
	return r.Part(names)
}

// LastWriter returns the last step of the trace that wrote a stored field, reached or not, or else the origin.
func (r *Run) LastWriter(field string) *Step {
	return cmp.Or(r.kept.lastWriter(field), r.written.writers[field], r.Origin())
}

// NextPlace returns the place of an execution that started now.
func (r *Run) NextPlace(w Work) recovery.Place { return r.nextToken(w).place() }

// NextInputs returns what an execution would read if it started now and showed some start values.
func (r *Run) NextInputs(w Work, startValues []string) versioning.Values {
	t := r.nextToken(w)
	due := r.kept.dueAt(t)
	inputs := r.inputsAfter(due, t.At, w.Row)
	if len(startValues) == 0 {
		return inputs
	}
	return merged(inputs, r.written.part(due, startValues))
}

// inputsAfter returns what a step at n, for a row or for none, reads once control has also passed some steps.
func (r *Run) inputsAfter(steps []*Step, n *process.Node, row string) versioning.Values {
	if n.ReadsAnything() {
		return r.process.Schema().Derive(r.written.after(steps))
	}
	return r.written.part(steps, r.access.namesAt(n, row))
}

// nextToken returns the token that some work would take, or else one that is under no decision, as a stray's is.
func (r *Run) nextToken(w Work) token {
	n := r.access.nodeOf(w.Activity)
	if i := r.tokens.listedAt(n); i >= 0 {
		return r.tokens[i].forRow(w.Item)
	}
	if i := r.tokens.free(n); i >= 0 && w.Item == "" {
		return r.tokens[i]
	}
	return tokenAt(n).forRow(w.Item)
}

// SetStart gives the case start values that became known after it began.
func (r *Run) SetStart(values versioning.Values) {
	origin := r.Origin()
	origin.Outputs = merged(origin.Outputs, values)
	r.access.noteCommit(origin)
	if len(values) > 0 {
		r.revision++
		r.written = writtenBy(origin, r.process.Schema())
		for _, s := range r.passed {
			r.written.add(s)
		}
	}
}

// EarlierValues returns, for each field that s wrote and outputs leave out, the value that it had before s.
func (r *Run) EarlierValues(s *Step, outputs versioning.Values) versioning.Values {
	earlier := versioning.Values{}
	earlier.Write(r.Origin().Writes())
	for _, step := range r.Steps() {
		if step == s {
			break
		}
		earlier.Write(step.Writes())
	}
	values := versioning.Values{}
	for field := range s.Result() {
		if _, given := outputs[field]; !given {
			values[field] = earlier[field]
		}
	}
	return values
}

// Ensures reports whether outputs would meet the condition that an execution's activity puts on them. Null does not.
func (r *Run) Ensures(s *Step, outputs versioning.Values) bool {
	condition := r.process.Ensure(s.node.Key)
	if condition == nil {
		return true
	}
	schema, given := r.process.Schema(), merged(s.Inputs, outputs)
	if s.State == recovery.Committed { // these outputs take the place of its own
		maps.Copy(given, r.EarlierValues(s, outputs))
	}
	stored := versioning.Lookup(r.written.values.Get).Over(given)
	return condition.Holds(schema.SelectInRow(stored, condition.Fields(), s.Row(), nil))
}
