package enact

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// written is the stored fields as the steps that control has passed left them, and who wrote each.
type written struct {
	schema *versioning.Schema
	values versioning.Values
	// writers leaves out the origin.
	writers map[string]*Step
}

func writtenBy(origin *Step, schema *versioning.Schema) written {
	w := written{schema: schema, values: versioning.Values{}, writers: map[string]*Step{}}
	w.values.Write(origin.Writes())
	return w
}

func (w *written) add(s *Step) {
	writes := s.Writes()
	w.values.Write(writes)
	for field := range writes {
		w.writers[field] = s
	}
}

// after returns the stored fields as they will be once control has also passed some steps.
// So a redo sees the values of its own place, and not those of a kept later step.
func (w *written) after(steps []*Step) versioning.Values {
	if len(steps) == 0 {
		return w.values
	}
	values := maps.Clone(w.values)
	for _, s := range steps {
		values.Write(s.Writes())
	}
	return values
}

// writerAfter returns who will have written a field once control has also passed some steps, or nil for the origin.
func (w *written) writerAfter(steps []*Step, field string) *Step {
	for _, s := range slices.Backward(steps) {
		if _, wrote := s.Writes()[field]; wrote {
			return s
		}
	}
	return w.writers[field]
}

// inputsAfter returns what a step at n reads once control has also passed some steps.
func (w *written) inputsAfter(steps []*Step, n *process.Node) versioning.Values {
	if n.ReadsAnything() {
		return w.schema.Derive(w.after(steps))
	}
	return w.seenBy(n, w.after(steps)).Only(n.Names)
}

// seenBy adds the formulas to the stored fields if n names any.
func (w *written) seenBy(n *process.Node, stored versioning.Values) versioning.Values {
	for _, key := range n.Names {
		if field, _ := w.schema.Field(key); field.IsDerived() {
			return w.schema.Derive(stored)
		}
	}
	return stored
}

// choose returns the flows that a gateway's guards take for the stored fields.
func (w *written) choose(gateway *process.Node, stored versioning.Values) []*process.Edge {
	return gateway.Choose(w.seenBy(gateway, stored))
}
