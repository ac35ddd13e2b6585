package kit

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// cellPrefix begins the name of a field that changes one cell of a grid.
const cellPrefix = "_cell."

// Grid is what is typed into a table. All of it is the text of one control, so a draft keeps it like any other, and a
// form has few fields however long the table is. A page shows some of its rows, under the names that [CellName] gives.
type Grid struct {
	Columns []string `json:"_columns"`
	// Rows each have a cell for each column.
	Rows [][]GridCell `json:"_rows"`
}

// GridCell is the text of one cell. In JSON it is a string, or if it is exact a list of one.
type GridCell struct {
	Text string
	// IsExact says that it is spelt as the server spells a value, and so has no other reading.
	IsExact bool
}

// MarshalJSON implements [json.Marshaler].
func (c GridCell) MarshalJSON() ([]byte, error) {
	if c.IsExact {
		return json.Marshal([]string{c.Text})
	}
	return json.Marshal(c.Text)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *GridCell) UnmarshalJSON(raw []byte) error {
	if c.IsExact = raw[0] == '['; c.IsExact {
		return json.Unmarshal(raw, &[1]*string{&c.Text})
	}
	return json.Unmarshal(raw, &c.Text)
}

// GridIn returns the grid that a control's text stands for, if it stands for one.
func GridIn(text string) (g Grid, isGrid bool) {
	if json.Unmarshal([]byte(text), &g) != nil || len(g.Columns) == 0 ||
		slices.ContainsFunc(g.Rows, func(row []GridCell) bool { return len(row) != len(g.Columns) }) {
		return Grid{}, false
	}
	return g, true
}

// Text is the reverse of [GridIn]. A grid with no rows is a blank control.
func (g Grid) Text() string {
	if len(g.Rows) == 0 {
		return ""
	}
	text, _ := json.Marshal(g) // text cannot fail to marshal
	return string(text)
}

// Lines returns the rows as a spreadsheet takes them when they are pasted.
func (g Grid) Lines() string {
	lines := []string{strings.Join(g.Columns, "\t")}
	for _, row := range g.Rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			if texts[i] = ControlWords(cell.Text); strings.ContainsAny(texts[i], "\t\n\"") {
				texts[i] = `"` + strings.ReplaceAll(texts[i], `"`, `""`) + `"`
			}
		}
		lines = append(lines, strings.Join(texts, "\t"))
	}
	return strings.Join(lines, "\n")
}

// CellName is the name of the field for one cell of a grid's control. Rows count from 0.
func CellName(control string, row int, column string) string {
	return cellPrefix + strconv.Itoa(row) + "." + column + "." + control
}

// settleGrids puts what was typed into cells into their grids' controls.
func settleGrids(form url.Values) {
	grids := map[string]Grid{}
	for field := range form {
		place, isCell := strings.CutPrefix(field, cellPrefix)
		parts := strings.SplitN(place, ".", 3)
		if !isCell || len(parts) < 3 {
			continue
		}
		g, isRead := grids[parts[2]]
		if !isRead {
			g, _ = GridIn(form.Get(parts[2]))
			grids[parts[2]] = g
		}
		row, err := strconv.Atoi(parts[0])
		if column := slices.Index(g.Columns, parts[1]); err == nil && row >= 0 && row < len(g.Rows) && column >= 0 {
			if text := PlainLines(form.Get(field)); text != PlainLines(g.Rows[row][column].Text) {
				g.Rows[row][column] = GridCell{Text: text}
			}
			form.Del(field)
		}
	}
	for control, g := range grids {
		if len(g.Rows) > 0 {
			form.Set(control, g.Text())
		}
	}
}
