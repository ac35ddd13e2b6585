package caseview

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Covered returns the fields of which a read or write set names all or a part, in the definition's order.
// A table has only the columns that are named. Nil names everything.
func (s Subject) Covered(keys []string) (fields []versioning.Field) {
	if keys == nil {
		return s.AllFields()
	}
	schema := s.Schema()
	named := slices.Clone(schema.Columns(schema.Expand(keys)))
	for _, key := range keys {
		if whole, _, isPart := schema.PartOf(key); isPart {
			named = append(named, whole)
		}
	}
	isNamed := func(key string) bool { return slices.Contains(named, key) }
	for _, fd := range s.AllFields() {
		if fd.Type == versioning.Table {
			fd = document.Narrow(fd, isNamed)
		}
		if isNamed(fd.Key) || (fd.Type == versioning.Table && (len(fd.Columns) > 1 || isNamed(fd.RowsKey()))) {
			fields = append(fields, fd)
		}
	}
	return fields
}

// EditorFor returns an editor of some stored fields and columns. Its grids also show the columns
// that are read, and those that are derived from what it has.
func (s Subject) EditorFor(written, read []string) document.Editor {
	schema := s.Schema()
	e := document.Editor{Formulas: &document.Formulas{Schema: schema, Read: read, Totals: s.AllFields()}}
	for _, fd := range s.Covered(append([]string{}, written...)) {
		if fd.Type == versioning.Table {
			fd.Columns = document.Narrow(*schema.Table(fd.Key), func(column string) bool {
				return slices.Contains(written, column) || slices.Contains(read, column) || schema.IsDerived(column)
			}).Columns
			e.Locked = append(e.Locked, kit.Where(schema.Expand([]string{fd.Key}), func(column string) bool {
				return !slices.Contains(written, column)
			})...)
		}
		e.Fields = append(e.Fields, fd)
	}
	return e
}

// RowTable returns the table for one of whose rows the execution is, or nil.
func (e Execution) RowTable() *versioning.Field {
	if n := e.Node(e.Run.Activity); n != nil && n.Rows != nil && e.Run.Item != "" {
		return n.Rows.Table
	}
	return nil
}

// Reads returns the fields and columns that the execution reads.
func (e Execution) Reads() []string {
	if e.Activity.Reads == nil {
		return e.Keys()
	}
	return append([]string{}, e.Schema().Columns(e.Schema().Expand(e.Activity.Reads))...)
}

// Writes returns the stored fields and columns that the execution may write.
func (e Execution) Writes() []string {
	keys := e.Activity.Writes
	if keys == nil {
		keys = e.Keys()
	}
	keys = e.Schema().Stored(e.Schema().Expand(keys))
	if table := e.RowTable(); table != nil {
		return kit.Where(keys, func(key string) bool { return key != table.RowsKey() })
	}
	return keys
}

// InOwnRow puts the cells of the execution's row, if it has one, in the place of their table.
func (e Execution) InOwnRow(fields []versioning.Field) (flat []versioning.Field) {
	table := e.RowTable()
	for _, fd := range fields {
		if table == nil || fd.Key != table.Key {
			flat = append(flat, fd)
			continue
		}
		for _, cell := range fd.Columns {
			if cell.Key != table.RowKey {
				cell.Label, cell.Section = cell.Title(), table.RowTitle(e.Run.Item)
				cell.Key = versioning.CellKey(table.Key, e.Run.Item, cell.Key)
				flat = append(flat, cell)
			}
		}
	}
	return flat
}

// KeysInOwnRow is [Execution.InOwnRow] for the keys of columns.
func (e Execution) KeysInOwnRow(keys []string) []string {
	if table := e.RowTable(); table != nil {
		return e.Schema().Bind(e.Schema().InOwnRow(keys, table.Key), e.Run.Item)
	}
	return keys
}

// ValuesInOwnRow is [Execution.InOwnRow] for values.
func (e Execution) ValuesInOwnRow(values versioning.Values) versioning.Values {
	table := e.RowTable()
	if table == nil || values[table.Key].IsNull() {
		return values
	}
	flat := e.Schema().Flatten(values.Only([]string{table.Key}))
	for key, v := range values {
		if key != table.Key {
			flat[key] = v
		}
	}
	return flat
}
