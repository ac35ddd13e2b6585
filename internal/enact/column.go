package enact

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// column is one column of a table as control found it. It never changes, and all who read it then share it.
type column struct {
	cells   versioning.Values
	writers []*Step
	// hasStartValue says that some cell is from the origin.
	hasStartValue bool
	// sameAs is a later one that is known to have the same cells.
	sameAs *column
}

// columnAfter returns a stored column as it will be once control has also passed some steps.
func (w *written) columnAfter(steps []*Step, key string) *column {
	p, _ := w.schema.Path(key)
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool {
		return !overlap(w.schema.Columns(s.Writes().Keys()), []string{key, p.Table.RowsKey()})
	})
	if known := w.columns[key]; known != nil && len(steps) == 0 {
		return known
	}
	stored, _ := w.lookup(steps)
	c, met := &column{cells: versioning.Values{}}, map[*Step]bool{}
	for _, row := range stored(p.Table.RowsKey()).RowKeys() {
		cell := versioning.CellKey(p.Table.Key, row, p.Column.Key)
		v, writer := stored(cell), w.writerAfter(steps, cell)
		if !v.IsNull() {
			c.cells[cell] = v
			c.hasStartValue = c.hasStartValue || writer == nil
		}
		if writer != nil && !met[writer] {
			met[writer] = true
			c.writers = append(c.writers, writer)
		}
	}
	if len(steps) == 0 {
		w.columns[key] = c
	}
	return c
}

// holdsFor reports whether a step that read c, which may be nil, would have read the same in a later one.
func (c *column) holdsFor(s *Step, later *column) bool {
	if c == nil || c == later || c.sameAs == later {
		return true
	}
	if maps.EqualFunc(c.cells, later.cells, versioning.Value.Equal) {
		c.sameAs = later
		return true
	}
	return slices.ContainsFunc(later.writers, func(writer *Step) bool { return writer.cameDuring(s) })
}
