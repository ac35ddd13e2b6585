package expr

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process/internal/spell"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// maxCostPerRow is added to the bound on an expression, so that one which suits a short table suits a long one.
const maxCostPerRow = 1000

// tableUse is what an expression does with one table. It depends only on the columns that it names, unless it
// uses a row or the table as a whole. Each term that is one of those is open until a loop, an index or size takes it.
type tableUse struct {
	table   *versioning.Field
	slot    int
	columns []string
	open    int
}

// rows returns a term that is a list of the table's rows, and row one that is a single row.
func (u *tableUse) rows(eval func(*state) any) term {
	u.open++
	return term{kind: list, eval: eval, table: u}
}

func (u *tableUse) row(eval func(*state) any) term {
	u.open++
	return term{kind: object, eval: eval, table: u}
}

// taken says that whatever uses t is accounted for.
func (t term) taken() term {
	if t.table != nil {
		t.table.open--
	}
	return t
}

// named returns the columns that the expression needs.
func (u *tableUse) named() (columns []*versioning.Field) {
	for i, column := range u.table.Columns {
		if u.open > 0 || column.Key == u.table.RowKey || slices.Contains(u.columns, column.Key) {
			columns = append(columns, &u.table.Columns[i])
		}
	}
	return columns
}

func (u *tableUse) read(doc versioning.Values) any {
	listed := doc[u.table.RowsKey()]
	if listed.IsNull() || listed.IsDigest() {
		return nil
	}
	columns, keys := u.named(), listed.RowKeys()
	rows := make([]any, len(keys))
	for i, key := range keys {
		row := make(map[string]any, len(columns))
		for _, column := range columns {
			cell := doc[versioning.CellKey(u.table.Key, key, column.Key)]
			if column.Key == u.table.RowKey {
				cell, _ = column.Parse(key) // it was checked when it was written
			}
			if !cell.IsNull() {
				row[column.Key] = read(cell)
			}
		}
		rows[i] = row
	}
	return rows
}

func (c *compiler) table(table *versioning.Field) term {
	if c.names.Row != nil && !c.names.RowSeesTables {
		return c.fail("is worked out for each row, so it cannot name the table %q. Name a formula over that instead", table.Key)
	}
	i := slices.IndexFunc(c.tables, func(u *tableUse) bool { return u.table == table })
	if i < 0 {
		i = len(c.tables)
		c.tables = append(c.tables, &tableUse{table: table, slot: c.newSlot("")})
	}
	slot := c.tables[i].slot
	return c.tables[i].rows(func(s *state) any { return s.slots[slot] })
}

// indexTable types plain, which is a row of a list of rows, or a cell of a row.
func (c *compiler) indexTable(collection, key, plain term) term {
	use := collection.table
	name, isNamed := key.literal.(string)
	switch {
	case collection.kind == list:
		collection.taken()
		return use.row(plain.eval)
	case !isNamed:
		return plain
	case use.table.Column(name) == nil:
		return c.unknownColumn(use.table, name)
	}
	collection.taken()
	use.columns = append(use.columns, name)
	plain.kind = kindOf(use.table.Column(name).Type)
	return plain
}

// ownCell is a cell of the row that the expression is about.
func (c *compiler) ownCell(name string) term {
	column := c.names.Row.Column(name)
	if column == nil {
		return c.unknownColumn(c.names.Row, name)
	}
	return c.field(versioning.CellKey(c.names.Row.Key, "", name), column.Type)
}

func (c *compiler) unknownColumn(table *versioning.Field, name string) term {
	var keys []string
	for _, column := range table.Columns {
		keys = append(keys, column.Key)
	}
	return c.fail("names %q, which is not a column of %q%s", name, table.Key, spell.Hint(name, keys))
}
