package projection

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
)

// fieldValueTable is the index by which cases are chosen. Package where brings it up to date before reading it.
type fieldValueTable struct{}

func (fieldValueTable) name() string { return "field_values" }

// update writes nothing, so that no command pays for the index.
func (fieldValueTable) update(*store.Change, diff) {}

// verify passes a row that is as of an earlier event, since that is never read.
func (fieldValueTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.FieldValue) []string {
		folded := make([]store.FieldValue, len(stored))
		for i, row := range stored {
			folded[i] = FieldValue(c, row.Field)
			if row.Seq < c.Log.Seq() {
				folded[i].Seq = row.Seq
				if !c.IsErased() {
					folded[i].SortKey = row.SortKey
				}
			}
		}
		return compare(stored, folded, func(row store.FieldValue) any { return row.Field })
	})
}

// erase leaves it to [sideTables], since these rows are written without the log's lock.
func (fieldValueTable) erase(*store.Change, *casefile.Case, string) {}

// FieldValue returns a case's row in the index of a field.
func FieldValue(c *casefile.Case, field string) store.FieldValue {
	row := store.FieldValue{
		CaseID: c.ID, IndexedField: store.IndexedField{Definition: c.Definition, Field: field}, Seq: c.Log.Seq(),
	}
	if !c.IsErased() {
		row.SortKey = process.SortKey(c.Run.Document().Part([]string{field})[field])
	}
	return row
}
