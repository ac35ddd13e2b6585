package document

import (
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// shownRows is how many rows of a table a page shows at a time.
const shownRows = 1000

// Table is the value of a table field, to be read. [TableView] shows it.
type Table struct {
	Field versioning.Field
	Value versioning.Value
	// Provisional names the cells and columns that rest on a guess.
	Provisional []string
	// AllColumns also shows the columns in which no row has a cell.
	AllColumns bool
	// Cell may put something around a cell's content, or in its place. Its key is such as lines[7].qty.
	Cell func(key string, content templ.Component) templ.Component
	// CSV is the address at which the table is downloaded, if there is one.
	CSV string

	// request says which rows are shown. Without it they are the first.
	request echo.Context
}

// Paged returns the table with links to the rest of its rows, which lead to the address of the request.
func (t Table) Paged(c echo.Context) Table {
	t.request = c
	return t
}

func (t Table) with(adjust []func(Table) Table) Table {
	for _, change := range adjust {
		t = change(t)
	}
	return t
}

// tablePage is the part of a table that a page shows.
type tablePage struct {
	Table
	columns       []versioning.Field
	rows          []versioning.Row
	from, total   int
	pager         kit.Pager
	isProvisional map[string]bool
}

func (t Table) page() tablePage {
	rows := t.Field.RowsOf(t.Value)
	p := tablePage{Table: t, total: len(rows), isProvisional: setOf(t.Provisional)}
	p.columns = kit.Where(keyFirst(t.Field), func(column versioning.Field) bool {
		return t.AllColumns || column.Key == t.Field.RowKey || slices.ContainsFunc(rows, func(row versioning.Row) bool {
			_, has := row.Cells[column.Key]
			return has
		})
	})
	if t.request != nil {
		cursor := "rows." + t.Field.Key
		if from, err := strconv.Atoi(t.request.QueryParam(cursor)); err == nil && from > 0 && from < len(rows) {
			p.from = from
		}
		var next *string
		if end := p.from + shownRows; end < len(rows) {
			next = new(strconv.Itoa(end))
		}
		p.pager = kit.PagerOf(t.request, cursor, next)
	}
	p.rows = rows[p.from:min(p.from+shownRows, len(rows))]
	return p
}

func (p tablePage) cell(row versioning.Row, column versioning.Field) templ.Component {
	key, v := versioning.CellKey(p.Field.Key, row.Key, column.Key), row.Cells[column.Key]
	isGuess := p.isProvisional[key] || p.isProvisional[versioning.ColumnKey(p.Field.Key, column.Key)]
	content := cellValue(v, isGuess && !v.IsNull())
	if p.Cell != nil {
		return p.Cell(key, content)
	}
	return content
}

// keyFirst returns a table's columns with that of the row key in front, where it heads each row.
func keyFirst(table versioning.Field) []versioning.Field {
	others := kit.Where(table.Columns, func(column versioning.Field) bool { return column.Key != table.RowKey })
	return append([]versioning.Field{*table.Column(table.RowKey)}, others...)
}

func isTable(fd versioning.Field) bool { return fd.Type == versioning.Table }

func isPlain(fd versioning.Field) bool { return !isTable(fd) }

func isNumber(fd versioning.Field) bool {
	return fd.Type == versioning.Integer || fd.Type == versioning.Decimal
}

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}
