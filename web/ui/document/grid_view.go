package document

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// gridView is a grid as its page shows it.
type gridView struct {
	readGrid
	w                 worked
	suspects, guesses map[string]bool
}

// gridNotes has, for each row, the markup of its cells' notes by their columns.
type gridNotes []map[string]string

// note is what a cell shows beside its control or, if it has none, in its place.
type note struct {
	value              versioning.Value
	isReadOnly         bool
	isSuspect, isGuess bool
	fault              string
	readings           []string
	// isRefused says that the fault is the server's answer to the form, which reading the cell again would not find.
	isRefused bool
}

func (w worked) view(table versioning.Field) gridView {
	v := gridView{readGrid: w.grids[table.Key], w: w, suspects: setOf(w.EarlierSuspects), guesses: setOf(w.Provisional)}
	if w.isRefilled(table) {
		v.guesses = setOf(slices.Concat(w.Provisional, w.EarlierProvisional))
	}
	return v
}

// controlText is the text that was sent, if that will do, so that a form which is shown again has not changed.
func (v gridView) controlText() string {
	if sent, _ := kit.GridIn(v.f.Get(v.name())); sent.Text() == v.text() && !v.isGarbled {
		return v.f.Get(v.name())
	}
	return v.text()
}

// shownValue is that of a cell which is not edited.
func (v gridView) shownValue(i int, column versioning.Field) versioning.Value {
	key := versioning.CellKey(v.Table.Key, v.rowKey(i), column.Key)
	switch {
	case !column.IsDerived() || !v.w.has(versioning.ColumnKey(v.Table.Key, column.Key)):
		return v.givenByKey[v.rowKey(i)].Cells[column.Key]
	case v.w.unknown[key]:
		return versioning.Value{}
	default:
		return v.w.doc[key]
	}
}

func (v gridView) note(i int, column versioning.Field) note {
	row, key := v.readRows[i], versioning.CellKey(v.Table.Key, v.rowKey(i), column.Key)
	isGuess := v.guesses[key] || v.guesses[versioning.ColumnKey(v.Table.Key, column.Key)]
	if !v.isEdited(column) {
		return note{isReadOnly: true, value: v.shownValue(i, column), isGuess: isGuess}
	}
	n := note{value: v.givenByKey[row.key].Cells[column.Key], isSuspect: v.suspects[key]}
	if row.cells == nil {
		return n
	}
	cell := row.cells[slices.Index(v.Held, column.Key)]
	n.isGuess = isGuess && !cell.isNew && !cell.value.IsNull()
	if n.fault, n.readings = kit.Sentence(cell.fault), cell.readings; n.fault == "" {
		n.fault = v.f.Fault(v.cellName(i, row, column.Key))
		n.isRefused = n.fault != ""
	}
	return n
}

func (v gridView) notes(ctx context.Context) (gridNotes, error) {
	notes := make(gridNotes, len(v.rows))
	for i := range v.rows {
		notes[i] = map[string]string{}
		for _, column := range v.Table.Columns {
			if n := v.note(i, column); n.isReadOnly || n.isSuspect || n.isGuess || n.fault != "" {
				var markup strings.Builder
				if err := cellNote(v, i, column, n).Render(ctx, &markup); err != nil {
					return nil, err
				}
				notes[i][column.Key] = markup.String()
			}
		}
	}
	return notes, nil
}

func (v gridView) notesJSON(ctx context.Context) (string, error) {
	notes, err := v.notes(ctx)
	if err != nil {
		return "", err
	}
	return templ.JSONString(notes)
}

// from returns the first row that is shown. Unless one is asked for, that is near the first cell that needs looking at.
func (v gridView) from() int {
	row := kit.Number(v.f.Get(fromPrefix + v.name()))
	if v.f.Refusal != nil || !v.f.Has(fromPrefix+v.name()) {
		for i := range v.rows {
			if slices.ContainsFunc(v.Table.Columns, func(column versioning.Field) bool {
				n := v.note(i, column)
				return n.fault != "" || (n.isSuspect && v.f.Refusal == nil)
			}) {
				row = i
				break
			}
		}
	}
	return max(min(row, len(v.rows)-1), 0) / pageRows * pageRows
}

// control describes the control of a cell. Row -1 is the pattern from which grid.js makes others.
func (v gridView) control(i int, column versioning.Field) (text string, attrs templ.Attributes) {
	attrs = templ.Attributes{"aria-label": column.Title(), "autocomplete": "off"}
	switch column.Type {
	case versioning.Integer:
		attrs["inputmode"] = "numeric"
	case versioning.Decimal:
		attrs["inputmode"] = "decimal"
	}
	if i < 0 {
		return "", attrs
	}
	id := kit.FieldID(v.cellName(i, v.readRows[i], column.Key))
	attrs["id"], attrs["aria-describedby"] = id, id+"-note"
	attrs["name"] = kit.CellName(v.name(), i, column.Key)
	attrs["aria-label"] = column.Title() + ", " + v.rowTitle(i, v.readRows[i])
	attrs["autofocus"] = v.f.Get(pressedPrefix+v.name()) == strconv.Itoa(i) && column.Key == v.Held[min(1, len(v.Held)-1)]
	if v.note(i, column).fault != "" {
		attrs["aria-invalid"] = "true"
	}
	return v.rows[i][slices.Index(v.Held, column.Key)].Text, attrs
}

// fileControl is [fileControl] for a cell.
func (v gridView) fileControl(i int, column versioning.Field) templ.Component {
	text, attrs := v.control(i, column)
	name := kit.CellName(v.name(), i, column.Key)
	label, _ := attrs["aria-label"].(string)
	return fileControl(kit.Form{Values: map[string][]string{name: {text}}}, kit.Field{Name: name, Label: label})
}

func cellOptions(column versioning.Field) []kit.Option {
	options := []kit.Option{{}}
	if column.Type == versioning.Boolean {
		return append(options, kit.Option{Value: "true", Label: "Yes"}, kit.Option{Value: "false", Label: "No"})
	}
	for _, o := range column.Options {
		options = append(options, kit.Option{Value: o, Label: o})
	}
	return options
}

// shownRows returns the rows as the grid shows them. A cell that cannot be read is text.
func (v gridView) shownRows() (rows []versioning.Row) {
	for i, read := range v.readRows {
		row := versioning.Row{Key: read.key, Cells: versioning.Values{}}
		for _, column := range v.Table.Columns {
			row.Cells[column.Key] = v.shownValue(i, column)
		}
		for n, cell := range read.cells {
			if row.Cells[v.Held[n]] = cell.value; cell.fault != "" {
				row.Cells[v.Held[n]], _ = versioning.Parse(versioning.Text, v.rows[i][n].Text) // null if it is too long
			}
		}
		rows = append(rows, row)
	}
	return rows
}
