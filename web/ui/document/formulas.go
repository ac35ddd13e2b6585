package document

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Formulas is what an editor needs to work out derived values. It does so from its given values and
// its form alone. The document is never consulted, so no total can give away a field that the form is not shown.
type Formulas struct {
	Schema *versioning.Schema
	// Read names the fields, columns and cells that the given values have.
	Read []string
	// Totals are the derived fields and cells that are shown if they follow from the form, in order.
	Totals []versioning.Field
	// Always names those of them that are shown even if they also follow from what the form lacks.
	Always []string
	// SomeRows says that a table has more rows than are given, so that nothing can be said of all of them.
	SomeRows bool
	// At is the address that answers the form with its [WorkedOut]. It is empty if the page has a script that gets that.
	At string
}

// WorkedOut is what a page's scripts are told of a form while it is typed.
type WorkedOut struct {
	Totals []total `json:"totals"`
	// Grids has, by the name of its control, the notes of each grid.
	Grids map[string]gridNotes `json:"grids"`
}

// total is a derived field that follows from what is typed into a form.
type total struct {
	Key   string `json:"key"`
	Text  string `json:"text"`
	title string
	// partial means that the formula also names fields outside the form, which are left out.
	partial     bool
	provisional bool
}

// SendWorkedOut answers a form that was posted to [Formulas.At].
func (e Editor) SendWorkedOut(c echo.Context) error {
	worked, err := e.WorkOut(c.Request().Context(), kit.Posted(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, worked)
}

// WorkOut returns what follows from a form.
func (e Editor) WorkOut(ctx context.Context, f kit.Form) (WorkedOut, error) {
	w := e.workOut(f)
	out := WorkedOut{Totals: w.totals(), Grids: map[string]gridNotes{}}
	for _, table := range kit.Where(e.Fields, isTable) {
		notes, err := w.view(table).notes(ctx)
		if err != nil {
			return out, err
		}
		out.Grids[ValueName(table.Key)] = notes
	}
	return out, nil
}

// knownValues says which values a form can know.
type knownValues struct {
	*Formulas
	// moving are what the form writes, and all that is derived from that. fixed are read, and stay as they are.
	moving, fixed []string
	follows       map[string]bool
}

func (e Editor) knownValues() (k knownValues) {
	if k.Formulas = e.Formulas; k.Formulas == nil {
		return k
	}
	written := k.Schema.Stored(slices.DeleteFunc(e.keys(), func(key string) bool { return slices.Contains(e.Locked, key) }))
	moved := slices.Clone(written)
	for _, table := range kit.Where(e.Fields, isTable) {
		if slices.Contains(written, table.RowsKey()) { // to add a row is to change every column
			moved = append(moved, table.Key)
		}
	}
	k.moving = k.Schema.WithDerived(moved)
	k.fixed = kit.Where(k.Read, func(key string) bool { return !slices.Contains(k.moving, key) || !k.Schema.IsDerived(key) })
	k.follows = setOf(slices.Concat(k.fixed, written))
	return k
}

// keys returns those of the editor's fields, with a table's columns in its place.
func (e Editor) keys() (keys []string) {
	for _, fd := range e.Fields {
		if isPlain(fd) {
			keys = append(keys, fd.Key)
		}
		for _, column := range fd.Columns {
			keys = append(keys, versioning.ColumnKey(fd.Key, column.Key))
		}
	}
	return keys
}

func (k knownValues) isRead(key string) bool {
	return k.Formulas != nil && slices.Contains(k.Read, key)
}

// has reports whether a value is in the form or given, or derived from such values alone.
func (k knownValues) has(key string) bool {
	if k.Formulas == nil {
		return false
	}
	if _, settled := k.follows[key]; !settled {
		_, isOfTable := k.Schema.Path(key)
		k.follows[key] = k.Schema.IsDerived(key) && (isOfTable || !k.SomeRows) &&
			!slices.ContainsFunc(k.Schema.Inputs(key), func(input string) bool { return !k.has(input) })
	}
	return k.follows[key]
}

// worked is a form, read and with its formulas worked out.
type worked struct {
	Editor
	knownValues
	f     kit.Form
	grids map[string]readGrid
	// doc is flat. unknown names what in it follows from something that cannot be read yet.
	doc     versioning.Values
	unknown map[string]bool
}

type readGrid struct {
	grid
	readRows []readRow
}

func (e Editor) workOut(f kit.Form) worked {
	w := worked{Editor: e, knownValues: e.knownValues(), f: f, grids: map[string]readGrid{}}
	for _, g := range e.grids(f) {
		w.grids[g.Table.Key] = readGrid{g, g.read()}
	}
	if e.Formulas == nil {
		return w
	}
	values, unreadable := e.preview(f)
	values = w.Schema.Flatten(values)
	for _, g := range w.grids {
		cells, faulty := g.flat()
		maps.Copy(values, cells)
		unreadable = append(unreadable, faulty...)
	}
	w.doc = w.Schema.DeriveExcept(values, w.Schema.Columns(w.fixed))
	w.unknown = setOf(w.Schema.WithDerived(unreadable))
	return w
}

// rowKey gives a row that has no key yet one that no other can have, so that its cells count.
func (g readGrid) rowKey(i int) string {
	if key := g.readRows[i].key; key != "" {
		return key
	}
	return "\n" + strconv.Itoa(i)
}

func (g readGrid) flat() (cells versioning.Values, unreadable []string) {
	cells = versioning.Values{}
	var keys []string
	for i, row := range g.readRows {
		if row.cells != nil {
			keys = append(keys, g.rowKey(i))
		}
		for n, cell := range row.cells {
			key := versioning.CellKey(g.Table.Key, g.rowKey(i), g.Held[n])
			if cells[key] = cell.value; cell.fault != "" {
				unreadable = append(unreadable, key)
			}
		}
	}
	cells[g.Table.RowsKey()] = versioning.RowKeys(keys)
	return cells, unreadable
}

func (w worked) totals() (totals []total) {
	if w.Editor.Formulas == nil {
		return nil
	}
	guessed := setOf(w.Schema.WithDerived(w.Provisional))
	for _, fd := range w.Totals {
		t := total{Key: fd.Key, Text: "—", title: fd.Title(), partial: !w.has(fd.Key), provisional: guessed[fd.Key]}
		if !fd.IsDerived() || !slices.Contains(w.moving, fd.Key) || (t.partial && !slices.Contains(w.Always, fd.Key)) {
			continue
		}
		if v := w.doc[fd.Key]; !v.IsNull() && !w.unknown[fd.Key] {
			t.Text = Readable(v)
		}
		totals = append(totals, t)
	}
	return totals
}
