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
	// formulas and columns spare a long table from being gone through for each row.
	// They have what has been worked out and still holds, and are nil if there is no table.
	formulas versioning.Values
	columns  map[string]*column
	// byItem has, by item, the last instance to write each field that is no cell.
	byItem map[string]map[string]*Step
}

func writtenBy(origin *Step, schema *versioning.Schema) written {
	w := written{schema: schema, values: versioning.Values{}, writers: map[string]*Step{}}
	w.values.Write(origin.Writes())
	if schema.HasTables() {
		w.formulas = versioning.Values{}
		w.columns = map[string]*column{}
	}
	return w
}

func (w *written) add(s *Step) {
	writes := s.Writes()
	if isRemoved := writes.Removals(); isRemoved != nil {
		clear(w.columns)
		for key := range w.values {
			if isRemoved(key) {
				w.writers[key] = s
			}
		}
	}
	w.values.Write(writes)
	for field := range writes {
		w.writers[field] = s
	}
	if len(w.formulas)+len(w.columns) > 0 {
		for _, field := range w.changedBy(writes) {
			delete(w.formulas, field)
			delete(w.columns, field)
		}
	}
	if s.isInstance() {
		w.noteInstance(s)
	}
}

// changedBy returns the fields and columns that writes bear on.
func (w *written) changedBy(writes versioning.Values) []string {
	return w.schema.WithDerived(w.schema.Columns(slices.Collect(maps.Keys(writes))))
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
		if s.writes(field) {
			return s
		}
	}
	return w.writers[field]
}

// lookup is [written.after] for a few fields of what may be a long document. It also returns the formulas that still hold.
func (w *written) lookup(steps []*Step) (versioning.Lookup, versioning.Values) {
	if len(steps) == 0 {
		return w.values.Get, w.formulas
	}
	writes := versioning.Values{}
	for _, s := range steps {
		maps.Copy(writes, s.Writes())
	}
	if writes.ListsRows() {
		return w.after(steps).Get, nil
	}
	stored := versioning.Lookup(w.values.Get).Over(writes)
	if w.formulas == nil || slices.ContainsFunc(w.changedBy(writes), w.schema.IsDerived) {
		return stored, nil
	}
	return stored, w.formulas
}

// part returns what some names stand for once control has also passed some steps.
func (w *written) part(steps []*Step, names []string) versioning.Values {
	stored, formulas := w.lookup(steps)
	return w.schema.Select(stored, names, formulas)
}

// hasStartValue reports whether a field, or any cell of a column, has a value that no step has written.
func (w *written) hasStartValue(steps []*Step, field string) bool {
	if w.schema.IsColumnOfCells(field) {
		return w.columnAfter(steps, field).hasStartValue
	}
	return !w.values[field].IsNull() && w.writerAfter(steps, field) == nil
}

// choose is [process.Node.Weigh] for the stored fields.
func (w *written) choose(gateway *process.Node, stored versioning.Values) (flows []*process.Edge, doubt error) {
	if slices.ContainsFunc(gateway.Names, w.schema.IsWorkedOut) {
		stored = w.schema.Select(stored.Get, gateway.Names, nil)
	}
	return gateway.Weigh(stored)
}
