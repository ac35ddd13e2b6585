package versioning

import (
	"cmp"
	"slices"
	"strings"
)

// NestChanges returns changes as users see them. A row that is added or removed is one change, lines[7], from or to
// null. A cell of any other row is lines[7].qty. The list of row keys, lines.line, is there only if rows have moved.
func (s *Schema) NestChanges(changes []Change) []Change {
	if len(s.tables) == 0 || len(changes) == 0 {
		return changes
	}
	rows := s.rowsThatComeOrGo(changes)
	nested := []Change{}
	for _, c := range changes {
		p, isOfTable := s.Path(c.Field)
		switch {
		case !isOfTable || p.Column == nil:
			nested = append(nested, c)
		case p.IsColumn():
			if c.Before.IsDigest() || c.After.IsDigest() || haveMoved(c.Before.RowKeys(), c.After.RowKeys()) {
				nested = append(nested, Change{c.Field, p.Table.ShowRowKeys(c.Before), p.Table.ShowRowKeys(c.After)})
			}
		case rows[p.rowKey()] != nil:
			row := rows[p.rowKey()]
			row.Cells[p.Column.Key] = cmp.Or(c.After, c.Before)
		default:
			nested = append(nested, c)
		}
	}
	for key, row := range rows {
		change := Change{Field: key, Before: row.table.encodeRow(row.Row)}
		if row.isAdded {
			change.Before, change.After = change.After, change.Before
		}
		nested = append(nested, change)
	}
	slices.SortFunc(nested, func(a, b Change) int { return s.Compare(a.Field, b.Field) })
	return nested
}

type changedRow struct {
	Row
	table   *Field
	isAdded bool
}

func (p Path) rowKey() string { return RowKey(p.Table.Key, p.Row) }

// rowsThatComeOrGo returns them by their paths, with no cell yet but their keys.
func (s *Schema) rowsThatComeOrGo(changes []Change) map[string]*changedRow {
	rows := map[string]*changedRow{}
	note := func(table *Field, row string, isAdded bool) {
		key := Value{table.Column(table.RowKey).Type, row}
		rows[Path{Table: table, Row: row}.rowKey()] = &changedRow{Row{row, Values{table.RowKey: key}}, table, isAdded}
	}
	for _, c := range changes {
		p, isOfTable := s.Path(c.Field)
		switch {
		case !isOfTable || !p.IsRowKey():
		case p.IsCell():
			note(p.Table, p.Row, c.Before.IsNull())
		default:
			for _, row := range without(c.Before.RowKeys(), c.After.RowKeys()) {
				note(p.Table, row, false)
			}
			for _, row := range without(c.After.RowKeys(), c.Before.RowKeys()) {
				note(p.Table, row, true)
			}
		}
	}
	return rows
}

// haveMoved reports whether adding rows at the end and removing others does not account for a new list.
// A table that comes or goes with no rows has nothing else to show for it.
func haveMoved(before, after []string) bool {
	stayed := without(before, without(before, after))
	return !slices.Equal(stayed, after[:len(stayed)]) || len(before)+len(after) == 0
}

func without(rows, others []string) []string {
	isOther := make(map[string]bool, len(others))
	for _, row := range others {
		isOther[row] = true
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return isOther[row] })
}

func (f *Field) encodeRow(row Row) Value {
	text := f.EncodeRows([]Row{row}).text
	return Value{JSON, text[1 : len(text)-1]}
}

// CellsOf returns the cells of a row that is added or removed, from the value that its change has. Null has none.
func (f *Field) CellsOf(row Value) Values {
	if rows := f.RowsOf(Value{Table, "[" + row.text + "]"}); len(rows) == 1 {
		return rows[0].Cells
	}
	return nil
}

// ShowRowKeys returns the value that lists a table's rows as users see it, with integer keys as numbers.
func (f *Field) ShowRowKeys(rows Value) Value {
	if rows.IsDigest() {
		return Value{JSON, rows.text}
	}
	switch {
	case rows.IsNull():
		return rows
	case f.Column(f.RowKey).Type == Integer:
		return Value{JSON, "[" + strings.Join(rows.RowKeys(), ",") + "]"}
	default:
		return Value{JSON, rows.text}
	}
}

// NestCorrections returns corrected values as users give them: by cell, and by row for one that is added or removed.
// The changes that they make say whether the order of the rows is among them.
func (s *Schema) NestCorrections(values Values, changes []Change) Values {
	if len(s.tables) == 0 || len(values) == 0 {
		return values
	}
	var given []Change
	for key, v := range values {
		switch p, _ := s.Path(key); {
		case p.IsCell() && p.IsRowKey() && v.IsNull():
			given = append(given, Change{Field: key, Before: Value{Text, p.Row}})
		case !p.IsColumn():
			given = append(given, Change{Field: key, After: v})
		}
	}
	nested := Values{}
	for _, c := range s.NestChanges(given) {
		nested[c.Field] = c.After
	}
	for _, table := range s.tables {
		rows, isGiven := values[table.RowsKey()]
		i := slices.IndexFunc(changes, func(c Change) bool { return c.Field == table.RowsKey() })
		if isGiven && (i < 0 || haveMoved(changes[i].Before.RowKeys(), rows.RowKeys())) {
			nested[table.RowsKey()] = table.ShowRowKeys(rows)
		}
	}
	return nested
}

// Compare orders keys by their text, but the rows of a table with integer keys by number.
func (s *Schema) Compare(a, b string) int {
	p, _ := s.Path(a)
	q, _ := s.Path(b)
	if p.HasRow && q.HasRow && p.Table == q.Table && p.Table.Column(p.Table.RowKey).Type == Integer {
		return cmp.Or(len(p.Row)-len(q.Row), strings.Compare(a, b))
	}
	return strings.Compare(a, b)
}
