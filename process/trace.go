package process

import (
	"cmp"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Trace returns the live steps: those that control has passed, in that order;
// then the started and aborted ones that it rests at; then the kept ones that
// it has not reached again, in their old order.
func (r *Run) Trace() []*Step { return slices.Concat(r.passed, r.holders(), r.Unreached()) }

func (r *Run) holders() []*Step {
	var holders []*Step
	for _, t := range r.tokens {
		if t.holder != nil {
			holders = append(holders, t.holder)
		}
	}
	slices.SortFunc(holders, func(a, b *Step) int { return cmp.Compare(a.ID, b.ID) })
	return holders
}

// Running returns the executions that are started.
func (r *Run) Running() []*Step { return r.unfinished(Started) }

// Failed returns the aborted steps of the trace.
func (r *Run) Failed() []*Step { return r.unfinished(Aborted) }

func (r *Run) unfinished(state State) []*Step {
	return slices.DeleteFunc(append(r.holders(), r.Unreached()...), func(s *Step) bool { return s.State != state })
}

// Stored returns the stored fields of the document: the start values, then the
// writes of every committed step of the trace, in order.
func (r *Run) Stored() versioning.Values {
	stored := maps.Clone(r.values)
	for _, s := range r.Unreached() {
		stored.Write(s.Writes())
	}
	return stored
}

// AddVersion adds [Run.Stored] to a history, as [versioning.History.Add] does, and spares its copy if it can.
func (r *Run) AddVersion(h *versioning.History, secondParent int) int {
	if len(r.Unreached()) == 0 {
		return h.Add(r.values, secondParent)
	}
	return h.Add(r.Stored(), secondParent)
}

// Document returns the stored fields and the formulas over them.
func (r *Run) Document() versioning.Values { return r.process.schema.Derive(r.Stored()) }

// LastWriter returns the last step of the trace that wrote a stored field,
// reached or not, or else the origin.
func (r *Run) LastWriter(field string) *Step {
	for _, s := range slices.Backward(r.Unreached()) {
		if _, wrote := s.Writes()[field]; wrote {
			return s
		}
	}
	return cmp.Or(r.writers[field], r.Origin())
}

// Source returns the step that wrote a stored field which s read.
func (r *Run) Source(s *Step, field string) *Step { return cmp.Or(s.sources.of(field), r.Origin()) }

// Inputs returns what an execution of the activity would read if it started now.
func (r *Run) Inputs(activity string) versioning.Values {
	n, t := r.activityNode(activity), token{}
	if i := r.tokens.free(n); i >= 0 {
		t = r.tokens[i]
	}
	return r.inputs(n, r.valuesAt(n, t.under))
}

// DocumentAtControl returns the document as of where control is: without the kept steps that lie ahead.
func (r *Run) DocumentAtControl() versioning.Values {
	return r.process.schema.Derive(r.valuesAt(nil, nil))
}

// DocumentForRules returns the document as the rules of the step that control has just passed find it.
func (r *Run) DocumentForRules() versioning.Values {
	return r.process.schema.Derive(r.valuesAt(&node{ruled: true}, nil))
}

// DocumentBefore returns the document as a kept step that control has arrived at finds it.
func (r *Run) DocumentBefore(s *Step) versioning.Values {
	return r.process.schema.Derive(r.valuesAt(s.node, s.Under))
}

// valuesAt returns the stored fields as a step at n would find them. They come
// from the steps that control has reached, so that a redo sees the values of
// its own place and not those of a kept later step.
func (r *Run) valuesAt(n *node, under *Step) versioning.Values {
	due := r.kept.floatingBefore(n, under)
	if len(due) == 0 {
		return r.values
	}
	values := maps.Clone(r.values)
	for _, s := range due {
		values.Write(s.Writes())
	}
	return values
}

func (r *Run) inputs(n *node, stored versioning.Values) versioning.Values {
	schema := r.process.schema
	switch {
	case n.readsAnything():
		return schema.Derive(stored)
	case n.readsDerived(schema):
		return schema.Derive(stored).Only(n.names)
	default:
		return stored.Only(n.names)
	}
}
