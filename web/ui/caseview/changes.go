package caseview

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// shownRowChanges is how many of a table's changed rows a page shows.
const shownRowChanges = 1000

// Difference is how one document differs from another.
type Difference struct {
	Changes []versioning.Change
	// ProvisionalBefore and ProvisionalAfter name the values of each that rest on a guess.
	ProvisionalBefore, ProvisionalAfter []string
}

// tableChanges are the changes to one table.
type tableChanges struct {
	table *versioning.Field
	rows  []*rowChange
	// order has the keys of the rows before and after, if they have moved.
	order *versioning.Change
}

// rowChange is a row that is added or removed, or one of whose cells change.
type rowChange struct {
	key                string
	isAdded, isRemoved bool
	// cells are by the keys of their columns.
	cells map[string]versioning.Change
}

// byTable takes the changes to each table from among the others.
func (s Subject) byTable(changes []versioning.Change) (plain []versioning.Change, tables []*tableChanges) {
	for _, change := range changes {
		p, isOfTable := s.Schema().Path(change.Field)
		if !isOfTable || (p.Column == nil && !p.HasRow) {
			plain = append(plain, change)
			continue
		}
		i := slices.IndexFunc(tables, func(t *tableChanges) bool { return t.table == p.Table })
		if i < 0 {
			i, tables = len(tables), append(tables, &tableChanges{table: p.Table})
		}
		tables[i].add(p, change)
	}
	return plain, tables
}

// add relies on the changes to one row being next to each other.
func (t *tableChanges) add(p versioning.Path, change versioning.Change) {
	if !p.HasRow {
		t.order = &change
		return
	}
	if len(t.rows) == 0 || t.rows[len(t.rows)-1].key != p.Row {
		t.rows = append(t.rows, &rowChange{key: p.Row, cells: map[string]versioning.Change{}})
	}
	row := t.rows[len(t.rows)-1]
	if p.Column != nil {
		row.cells[p.Column.Key] = change
		return
	}
	row.isAdded, row.isRemoved = change.Before.IsNull(), change.After.IsNull()
	before, after := t.table.CellsOf(change.Before), t.table.CellsOf(change.After)
	for _, column := range t.table.Columns {
		if b, a := before[column.Key], after[column.Key]; !b.IsNull() || !a.IsNull() {
			row.cells[column.Key] = versioning.Change{Field: versioning.CellKey(t.table.Key, p.Row, column.Key), Before: b, After: a}
		}
	}
}

// columns are those in which something changes, but for the row key's.
func (t *tableChanges) columns() []versioning.Field {
	return kit.Where(t.table.Columns, func(column versioning.Field) bool {
		return column.Key != t.table.RowKey && slices.ContainsFunc(t.rows, func(row *rowChange) bool {
			_, changes := row.cells[column.Key]
			return changes
		})
	})
}

// summary counts the changes: "1 row added and 3 cells changed".
func (t *tableChanges) summary() string {
	var added, removed, cells int
	for _, row := range t.rows {
		switch {
		case row.isAdded:
			added++
		case row.isRemoved:
			removed++
		default:
			cells += len(row.cells)
		}
	}
	var parts []string
	count := func(n int, noun, verb string) {
		if n > 0 {
			parts = append(parts, kit.Count(n, noun)+" "+verb)
		}
	}
	count(added, "row", "added")
	count(removed, "row", "removed")
	count(cells, "cell", "changed")
	if t.hasMoved() {
		parts = append(parts, "the order changed")
	}
	if parts == nil {
		return "no rows"
	}
	return kit.InWords(parts)
}

// hasMoved is false for a table that only comes or goes, with no rows.
func (t *tableChanges) hasMoved() bool {
	return t.order != nil && !t.order.Before.IsNull() && !t.order.After.IsNull()
}

// RowChange puts a change to the rows of a table into a clause, such as "line 7 of Lines was removed".
// It is empty for a change of one value.
func (s Subject) RowChange(change versioning.Change) string {
	switch p, isOfTable := s.Schema().Path(change.Field); {
	case !isOfTable || p.IsCell():
		return ""
	case !p.HasRow:
		return "the " + s.TitleOfField(change.Field) + " changed"
	case change.After.IsNull():
		return s.TitleOfField(change.Field) + " was removed"
	default:
		return s.TitleOfField(change.Field) + " was added"
	}
}

// FieldTitles names the first few of some fields. Many cells are named by their columns, and many of those by their table.
func (s Subject) FieldTitles(keys []string) string {
	schema := s.Schema()
	keys = s.coarsened(keys, 2, schema.Column)
	keys = s.coarsened(keys, 3, func(key string) string {
		p, _ := schema.Path(key)
		return p.Table.Key
	})
	return kit.FewTitles(keys, s.TitleOfField)
}

// coarsened replaces the parts of tables that have the same whole by that, if there are more than so many.
func (s Subject) coarsened(keys []string, most int, wholeOf func(key string) string) (fewer []string) {
	wholes, counts := make([]string, len(keys)), map[string]int{}
	for i, key := range keys {
		if _, isOfTable := s.Schema().Path(key); isOfTable {
			wholes[i] = wholeOf(key)
			counts[wholes[i]]++
		}
	}
	isNamed := map[string]bool{}
	for i, key := range keys {
		if counts[wholes[i]] > most {
			key = wholes[i]
		}
		if !isNamed[key] {
			fewer, isNamed[key] = append(fewer, key), true
		}
	}
	return fewer
}
