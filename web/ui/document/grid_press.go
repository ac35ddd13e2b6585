package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// pageRows is how many rows of a grid are shown at a time.
const pageRows = 50

// These prefixes and the name of a grid's control make the names of its other fields.
const (
	// pressPrefix is for its buttons. A value is a verb, and for some a row, a column and a reading, with spaces between.
	pressPrefix = "_press."
	// pressedPrefix takes the place of that once it is acted on. Its value is the row that is to have the focus, if any.
	pressedPrefix = "_pressed."
	// fromPrefix is for the first row that is shown.
	fromPrefix = "_from."
)

// Press does to a form what the button of a grid that sent it asks for, and reports whether one did.
// That is how a grid is edited without JavaScript. It acts only once, however often it is called.
func (e Editor) Press(f kit.Form) (wasPressed bool) {
	for _, g := range e.grids(f) {
		g.press()
		wasPressed = wasPressed || g.wasPressed()
	}
	return wasPressed
}

func (g *grid) wasPressed() bool { return g.f.Has(pressedPrefix + g.name()) }

func (g *grid) press() {
	g.takeFile()
	button := pressPrefix + g.name()
	if !g.f.Has(button) || g.isGarbled {
		return
	}
	verb, rest, _ := strings.Cut(g.f.Get(button), " ")
	g.f.Del(button)
	g.f.Set(pressedPrefix+g.name(), "")
	switch from := kit.Number(g.f.Get(fromPrefix + g.name())); verb {
	case "previous":
		g.f.Set(fromPrefix+g.name(), strconv.Itoa(from-pageRows))
	case "next":
		g.f.Set(fromPrefix+g.name(), strconv.Itoa(from+pageRows))
	case "replace", "merge", "discard":
		g.takePasted(verb, rest)
	case "add":
		g.addRow()
	default:
		g.pressInRow(verb, rest)
	}
	g.f.Set(g.name(), g.text())
}

func (g *grid) addRow() {
	if !g.IsFixed && len(g.rows) < versioning.MaxRows {
		row := make([]kit.GridCell, len(g.Held))
		row[0].Text = g.numbering(g.rows)()
		g.rows = append(g.rows, row)
		g.focus(len(g.rows) - 1)
	}
}

func (g *grid) pressInRow(verb, rest string) {
	number, rest, _ := strings.Cut(rest, " ")
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= len(g.rows) {
		return
	}
	column, reading, _ := strings.Cut(rest, " ")
	switch n := slices.Index(g.Held, column); {
	case verb == "mean" && n > 0:
		// The cell may have been typed over since the question was put.
		if slices.Contains(readTyped(g.column(n), g.rows[i][n], versioning.Value{}).readings, reading) {
			g.rows[i][n] = kit.GridCell{Text: reading, IsExact: true}
		}
	case g.IsFixed:
	case verb == "remove":
		g.rows = slices.Delete(g.rows, i, i+1)
	case verb == "up" && i > 0:
		g.rows[i], g.rows[i-1] = g.rows[i-1], g.rows[i]
		i--
	case verb == "down" && i < len(g.rows)-1:
		g.rows[i], g.rows[i+1] = g.rows[i+1], g.rows[i]
		i++
	}
	g.focus(min(i, len(g.rows)-1))
}

func (g *grid) focus(row int) {
	g.f.Set(pressedPrefix+g.name(), strconv.Itoa(row))
	g.f.Set(fromPrefix+g.name(), strconv.Itoa(row))
}
