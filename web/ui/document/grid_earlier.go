package document

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// refilledTable puts earlier answers into the given rows or, where the form says which rows there are, the reverse.
func (e Editor) refilledTable(table versioning.Field, answer versioning.Value) versioning.Value {
	given, earlier := table.RowsOf(e.Given[table.Key]), table.RowsOf(answer)
	rows := earlier
	if slices.Contains(e.Locked, table.RowsKey()) {
		rows = given
	}
	givenByKey, earlierByKey := byKey(given), byKey(earlier)
	refilled := make([]versioning.Row, len(rows))
	for i, row := range rows {
		refilled[i] = versioning.Row{Key: row.Key, Cells: versioning.Values{}}
		maps.Copy(refilled[i].Cells, givenByKey[row.Key].Cells)
		maps.Copy(refilled[i].Cells, earlierByKey[row.Key].Cells)
	}
	return table.EncodeRows(refilled)
}

// suspectsIn returns the suspect columns and cells of a table, as fields.
func (e Editor) suspectsIn(table versioning.Field) (suspects []versioning.Field) {
	for _, key := range e.EarlierSuspects {
		if row, column, isCell := cellIn(table, key); isCell {
			suspects = append(suspects, versioning.Field{Key: key, Label: column.Title() + " of " + table.RowTitle(row)})
		}
		for _, column := range table.Columns {
			if key == versioning.ColumnKey(table.Key, column.Key) {
				suspects = append(suspects, versioning.Field{Key: key, Label: column.Title() + " of " + table.Title()})
			}
		}
	}
	return suspects
}
