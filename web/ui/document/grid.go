package document

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/sheet"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// listedFaults is how many cells a refusal names. The grid marks them all.
const listedFaults = 10

// grid is a table in a form.
type grid struct {
	shape
	f    kit.Form
	rows [][]kit.GridCell
	// isGarbled says that the control holds something that no page of ours puts there.
	isGarbled bool

	given      []versioning.Row
	givenByKey map[string]versioning.Row
	// writesAll has it write its given cells too.
	writesAll bool
}

func (e Editor) grids(f kit.Form) (grids []grid) {
	for _, table := range kit.Where(e.Fields, isTable) {
		grids = append(grids, e.grid(f, table))
	}
	return grids
}

// grid reads a table's control. What that lacks stays as it was given: a column, a fixed row, or all if there is no control.
func (e Editor) grid(f kit.Form, table versioning.Field) grid {
	g := grid{shape: e.shapeOf(table), f: f, given: table.RowsOf(e.Given[table.Key])}
	g.writesAll = (e.WritesAll || e.isRefilled(table)) && !e.Given[table.Key].IsNull()
	g.givenByKey = byKey(g.given)
	for _, row := range g.given {
		if n, err := strconv.ParseInt(row.Key, 10, 64); err == nil {
			g.LastKey = max(g.LastKey, n)
		}
	}
	typed, isGrid := kit.GridIn(f.Get(g.name()))
	isGrid = isGrid && typed.Columns[0] == table.RowKey
	g.isGarbled = !isGrid && f.Get(g.name()) != ""
	if isGrid {
		g.rows = g.inOwnColumns(typed)
	}
	if g.IsFixed || g.isGarbled || !f.Has(g.name()) {
		g.rows = g.inGivenRows(g.rows)
	}
	return g
}

func byKey(rows []versioning.Row) map[string]versioning.Row {
	found := make(map[string]versioning.Row, len(rows))
	for _, row := range rows {
		found[row.Key] = row
	}
	return found
}

func (g grid) inOwnColumns(typed kit.Grid) [][]kit.GridCell {
	if slices.Equal(typed.Columns, g.Held) {
		return typed.Rows
	}
	rows := make([][]kit.GridCell, len(typed.Rows))
	for i, row := range typed.Rows {
		rows[i] = g.cellsOf(g.givenByKey[g.keyOf(row)])
		for n, key := range g.Held {
			if at := slices.Index(typed.Columns, key); at >= 0 {
				rows[i][n] = row[at]
			}
		}
	}
	return rows
}

func (g grid) inGivenRows(typed [][]kit.GridCell) [][]kit.GridCell {
	typedByKey := make(map[string][]kit.GridCell, len(typed))
	for _, row := range typed {
		typedByKey[row[0].Text] = row
	}
	rows := make([][]kit.GridCell, len(g.given))
	for i, row := range g.given {
		if rows[i] = typedByKey[row.Key]; rows[i] == nil {
			rows[i] = g.cellsOf(row)
		}
	}
	return rows
}

func (g grid) text() string { return kit.Grid{Columns: g.Held, Rows: g.rows}.Text() }

func (g grid) isTouched() bool {
	isAtFault := g.f.Refusal != nil && slices.ContainsFunc(g.f.Refusal.Causes, func(c problem.Cause) bool {
		return c.Field == g.name() || strings.HasPrefix(c.Field, g.name()+"[")
	})
	return isAtFault || g.text() != g.holding(g.given).Text() || g.f.Get(pastedName(g.Table.Key)) != "" || g.wasPressed()
}

// readCell is what came of reading a cell.
type readCell struct {
	value versioning.Value
	isNew bool
	// fault completes a sentence that begins with the cell's name. readings are those of an ambiguous cell.
	fault    string
	readings []string
}

// readRow has no key if that is at fault, and no cells if it is blank.
type readRow struct {
	key   string
	cells []readCell
}

func (g grid) read() []readRow {
	rows, taken := make([]readRow, len(g.rows)), map[string]int{}
	for i, typed := range g.rows {
		if !slices.ContainsFunc(typed, func(cell kit.GridCell) bool { return strings.TrimSpace(cell.Text) != "" }) {
			continue
		}
		key := g.readKey(typed[0])
		if first := taken[key.value.String()]; first != 0 && key.fault == "" {
			key = readCell{fault: fmt.Sprintf("is the same as in row number %d", first)}
		}
		taken[key.value.String()] = i + 1
		rows[i] = readRow{key.value.String(), []readCell{key}}
		for n := 1; n < len(typed); n++ {
			rows[i].cells = append(rows[i].cells, readTyped(g.column(n), typed[n], g.givenByKey[rows[i].key].Cells[g.Held[n]]))
		}
	}
	return rows
}

func (s shape) readKey(typed kit.GridCell) readCell {
	cell := readTyped(s.column(0), typed, versioning.Value{})
	switch _, err := s.Table.ParseRowKey(cell.value.String()); {
	case cell.fault != "":
		return cell
	case cell.value.IsNull():
		return readCell{fault: "is missing"}
	case err != nil:
		return readCell{fault: err.Error()}
	default:
		return cell
	}
}

func readTyped(column versioning.Field, typed kit.GridCell, given versioning.Value) readCell {
	text := strings.TrimSpace(typed.Text)
	if kit.PlainLines(typed.Text) == kit.PlainLines(given.String()) || (text == "" && given.IsNull()) {
		return readCell{value: given}
	}
	switch readings := sheet.Readings(column, text); {
	case text == "":
		return readCell{isNew: true}
	case column.Type == versioning.Text, slices.Contains(column.Options, typed.Text):
		text = strings.TrimRight(typed.Text, "\n")
	case typed.IsExact:
	case len(readings) > 1:
		return readCell{isNew: true, fault: "can be read in two ways. Choose the one that you mean", readings: readings}
	case len(readings) == 1:
		text = readings[0]
	}
	v, err := column.Parse(text)
	if err != nil {
		return readCell{isNew: true, fault: err.Error()}
	}
	return readCell{value: v, isNew: true}
}

// cellName is that by which refusals and links point at a cell. A row with no key goes by its number.
func (g grid) cellName(i int, row readRow, column string) string {
	if row.key == "" {
		return fmt.Sprintf("%s#%d.%s", g.name(), i+1, column)
	}
	return ValueName(versioning.CellKey(g.Table.Key, row.key, column))
}

func (g grid) rowTitle(i int, row readRow) string {
	if row.key == "" {
		return fmt.Sprintf("row number %d", i+1)
	}
	return g.Table.RowTitle(row.key)
}

// check refuses a grid that cannot be read, or beside which there are rows that its writer may think are in it.
func (g grid) check(rows []readRow) error {
	refusal := problem.Error{Code: problem.InvalidValue}
	add := func(name, format string, args ...any) {
		if message := fmt.Sprintf(format, args...); len(refusal.Causes) < listedFaults {
			refusal.Add(name, message)
		}
	}
	if g.isGarbled {
		add(g.name(), "“%s” did not arrive as a table.", g.Table.Title())
	}
	if pasted := pastedName(g.Table.Key); strings.TrimSpace(g.f.Get(pasted)) != "" {
		add(pasted, "The rows that you brought for “%s” are not in the table yet. Put them in, or discard them.", g.Table.Title())
	}
	for i, row := range rows {
		for n, cell := range row.cells {
			if cell.fault != "" {
				add(g.cellName(i, row, g.Held[n]), "“%s” of %s %s.", g.column(n).Title(), g.rowTitle(i, row), cell.fault)
			}
		}
	}
	return refusal.OrNil()
}

// addTo gives the whole table only if that says which rows there are. Otherwise it gives cells.
func (g grid) addTo(input casefile.Input) error {
	rows := g.read()
	if err := g.check(rows); err != nil {
		return err
	}
	var written []versioning.Row
	for _, row := range kit.Where(rows, func(row readRow) bool { return row.cells != nil }) {
		cells := versioning.Values{}
		for n, cell := range row.cells {
			if cell.isNew || (g.writesAll && !cell.value.IsNull()) {
				cells[g.Held[n]] = cell.value
			}
		}
		written = append(written, versioning.Row{Key: row.key, Cells: cells})
	}
	hasGivenRows := slices.EqualFunc(written, g.given, func(a, b versioning.Row) bool { return a.Key == b.Key })
	if !g.IsFixed && (g.writesAll || !hasGivenRows) {
		input[g.Table.Key] = json.RawMessage(g.Table.EncodeRows(written).String())
		return nil
	}
	for _, row := range written {
		delete(row.Cells, g.Table.RowKey)
		for column, v := range row.Cells {
			input[versioning.CellKey(g.Table.Key, row.Key, column)], _ = v.MarshalJSON() // a value cannot fail to marshal
		}
	}
	return nil
}

// fileInputs returns the names under which files may have been chosen.
func (g grid) fileInputs() []string {
	names := []string{kit.SheetPrefix + g.name()}
	for n, key := range g.Held {
		for i := 0; g.column(n).Type == versioning.File && i < len(g.rows); i++ {
			names = append(names, kit.CellName(g.name(), i, key))
		}
	}
	return names
}

// ChangedRows returns the keys of the rows of a table in which something was typed.
func (e Editor) ChangedRows(f kit.Form, table versioning.Field) (keys []string) {
	for _, row := range e.grid(f, table).read() {
		if row.key != "" && slices.ContainsFunc(row.cells[1:], func(cell readCell) bool { return cell.isNew }) {
			keys = append(keys, row.key)
		}
	}
	return keys
}
