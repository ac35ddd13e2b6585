package enact

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// SeenByRules returns what rules may look at: the document, but of its tables only the columns that a rule names and
// some more cells. If control has passed their step, or has just arrived at it, the kept work ahead stays unseen.
// The step may be nil.
func (r *Run) SeenByRules(s *Step, more ...string) versioning.Values {
	schema := r.process.Schema()
	isAtControl := s != nil && (s.reached || r.hasArrivedAt(s))
	if !schema.HasTables() && isAtControl {
		return schema.Derive(r.written.after(r.dueBeforeRulesOf(s)))
	} else if !schema.HasTables() {
		return r.Document().Whole()
	}
	names := slices.Concat(r.process.NamesOfRules(), r.access.undeclared(), more)
	if isAtControl {
		return r.written.part(r.dueBeforeRulesOf(s), names)
	}
	return r.Document().Part(names)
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
