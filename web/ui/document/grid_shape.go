package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/sheet"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// shape is what a grid is like, whatever is in it. It has no value of a case: grid.js gets it, and sends it back.
type shape struct {
	// Table has the columns that are shown, with the row key's first.
	Table versioning.Field `json:"table"`
	// Held are those that the control has cells for: the row key's first, and then those that are edited.
	Held    []string `json:"held"`
	IsFixed bool     `json:"isFixed"`
	// LastKey is the highest whole number among the given rows' keys, so that no new row takes the place of one.
	LastKey int64 `json:"lastKey,string"`
}

// Narrow returns a table with its row key and the columns that are to be kept, which it asks about by keys such as lines.qty.
func Narrow(table versioning.Field, keep func(column string) bool) versioning.Field {
	table.Columns = kit.Where(table.Columns, func(column versioning.Field) bool {
		return column.Key == table.RowKey || keep(versioning.ColumnKey(table.Key, column.Key))
	})
	return table
}

func (e Editor) shapeOf(table versioning.Field) shape {
	s := shape{Table: table, IsFixed: slices.Contains(e.Locked, table.RowsKey())}
	s.Table.Columns = nil
	known := e.knownValues()
	for _, column := range keyFirst(table) {
		key := versioning.ColumnKey(table.Key, column.Key)
		if !column.IsDerived() || known.has(key) || known.isRead(key) {
			s.Table.Columns = append(s.Table.Columns, column)
		}
		if column.Key == table.RowKey || (!column.IsDerived() && !slices.Contains(e.Locked, key)) {
			s.Held = append(s.Held, column.Key)
		}
	}
	return s
}

// isSound checks a shape that a script has sent.
func (s shape) isSound() bool {
	isOdd := func(column versioning.Field) bool { return column.Title() == "" || isTable(column) }
	return len(s.Held) > 0 && s.Held[0] == s.Table.RowKey && !slices.ContainsFunc(s.Table.Columns, isOdd) &&
		!slices.ContainsFunc(s.Held, func(key string) bool { return s.Table.Column(key) == nil })
}

func (s shape) name() string { return ValueName(s.Table.Key) }

// column returns the column of a row's nth cell.
func (s shape) column(n int) versioning.Field { return *s.Table.Column(s.Held[n]) }

func (s shape) isEdited(column versioning.Field) bool {
	return slices.Index(s.Held, column.Key) > 0 || (column.Key == s.Table.RowKey && !s.IsFixed)
}

// holding returns the grid that has some rows.
func (s shape) holding(rows []versioning.Row) kit.Grid {
	g := kit.Grid{Columns: s.Held, Rows: make([][]kit.GridCell, len(rows))}
	for i, row := range rows {
		g.Rows[i] = s.cellsOf(row)
	}
	return g
}

func (s shape) cellsOf(row versioning.Row) []kit.GridCell {
	cells := make([]kit.GridCell, len(s.Held))
	for n, key := range s.Held {
		cells[n] = cellOf(s.column(n), row.Cells[key])
	}
	return cells
}

func cellOf(column versioning.Field, v versioning.Value) kit.GridCell {
	return kit.GridCell{Text: v.String(), IsExact: len(sheet.Readings(column, v.String())) > 1}
}

// numbering returns a function that gives each new row its key: the next whole number, or none if keys are text.
func (s shape) numbering(rows [][]kit.GridCell) func() string {
	last := s.LastKey
	for _, row := range rows {
		if n, err := strconv.ParseInt(strings.TrimSpace(row[0].Text), 10, 64); err == nil {
			last = max(last, n)
		}
	}
	return func() string {
		if s.column(0).Type != versioning.Integer {
			return ""
		}
		last++
		return strconv.FormatInt(last, 10)
	}
}

// keyOf returns a row's key as the table spells it, or "" if that cannot be read.
func (s shape) keyOf(row []kit.GridCell) string {
	return s.readKey(row[0]).value.String()
}

// cellIn takes a key apart, if it names a cell in one of a table's columns.
func cellIn(table versioning.Field, key string) (row string, column *versioning.Field, isCell bool) {
	rest, isOfTable := strings.CutPrefix(key, table.Key+"[")
	end := strings.LastIndex(rest, "].")
	if !isOfTable || end < 1 {
		return "", nil, false
	}
	column = table.Column(rest[end+2:])
	return rest[:end], column, column != nil
}
