package enact

import (
	"cmp"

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
	return r.process.Schema().Derive(r.written.after(r.kept.dueAtNewPlace()))
}

// DocumentAt returns the document as the rules of a step find it. If control has passed the step,
// or has just arrived at it, the kept work ahead stays unseen. Otherwise it is the whole document.
func (r *Run) DocumentAt(s *Step) versioning.Values {
	if !s.reached && !r.hasArrivedAt(s) {
		return r.Document()
	}
	return r.process.Schema().Derive(r.written.after(r.dueBeforeRulesOf(s)))
}

// LastWriter returns the last step of the trace that wrote a stored field, reached or not, or else the origin.
func (r *Run) LastWriter(field string) *Step {
	return cmp.Or(r.written.writerAfter(r.kept.unreached(), field), r.Origin())
}

// NextPlace returns the place of an execution of the activity that started now.
func (r *Run) NextPlace(activity string) recovery.Place { return r.nextToken(activity).place() }

// NextInputs returns what an execution of the activity would read if it started now and showed some start values.
func (r *Run) NextInputs(activity string, startValues []string) versioning.Values {
	t := r.nextToken(activity)
	due := r.kept.dueAt(t.At, t.under)
	inputs := r.written.inputsAfter(due, t.At)
	if len(startValues) == 0 {
		return inputs
	}
	return merged(inputs, r.written.after(due).Only(startValues))
}

// nextToken returns the token that rests at an activity, or else one that is under no decision, as a stray's is.
func (r *Run) nextToken(activity string) token {
	n := r.access.nodeOf(activity)
	if i := r.tokens.free(n); i >= 0 {
		return r.tokens[i]
	}
	return tokenAt(n)
}

// SetStart gives the case start values that became known after it began.
func (r *Run) SetStart(values versioning.Values) {
	origin := r.Origin()
	origin.Outputs = merged(origin.Outputs, values)
	r.access.noteCommit(origin)
	for field := range values {
		r.revision++
		if r.written.writers[field] == nil {
			r.written.values.Write(versioning.Values{field: origin.wrote(field)})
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
	doc := versioning.Values{}
	for _, layer := range []versioning.Values{r.written.values, s.Inputs, outputs} {
		doc.Write(layer)
	}
	if s.State == recovery.Committed { // these outputs take the place of its own
		doc.Write(r.EarlierValues(s, outputs))
	}
	return condition.Holds(r.process.Schema().Derive(doc))
}
