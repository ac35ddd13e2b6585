package document

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/sheet"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// These prefixes and the name of a grid's control make the names of the fields that say how to read what is pasted.
const (
	numbersPrefix = "_numbers."
	datesPrefix   = "_dates."
	skipPrefix    = "_skip."
	// intoPrefix is for the cell that it was pasted into: a row, a space and a column.
	intoPrefix = "_into."
)

// pastedName is the control with the rows that have been pasted or uploaded for a table, and are not in it yet.
func pastedName(table string) string { return "pasted." + table }

// showPasted answers grid.js with what the buttons under a grid come to. It reads no case and stores nothing.
func showPasted(c echo.Context) error {
	g := grid{f: kit.Posted(c)}
	if json.Unmarshal([]byte(g.f.Get("shape")), &g.shape) != nil || !g.isSound() {
		return problem.New(problem.BadRequest, "the form does not say which table it is for")
	}
	if typed, isGrid := kit.GridIn(g.f.Get(g.name())); isGrid && slices.Equal(typed.Columns, g.Held) {
		g.rows = typed.Rows
	}
	g.press()
	return kit.Show(c, pastedAnswer(g))
}

// takeFile puts the text of a file that was chosen in the place of what was pasted.
func (g *grid) takeFile() {
	if text := g.f.Get(kit.SheetPrefix + g.name()); text != "" {
		g.forgetPasted()
		g.f.Del(kit.SheetPrefix + g.name())
		g.f.Set(pastedName(g.Table.Key), text)
	}
}

func (g *grid) forgetPasted() {
	g.f.Set(pastedName(g.Table.Key), "")
	for _, prefix := range []string{numbersPrefix, datesPrefix, skipPrefix, intoPrefix} {
		g.f.Del(prefix + g.name())
	}
}

// takePasted takes only what its writer has been shown, which seen is the digest of.
func (g *grid) takePasted(verb, seen string) {
	switch p := g.pasted(); {
	case verb == "discard":
	case p.refusal != nil || p.digest() != seen:
		return
	case verb == "merge":
		g.rows = p.merged
	case p.mayReplace:
		g.rows = p.replacing
	default:
		return
	}
	g.forgetPasted()
}

// pasted is what the rows that were brought for a grid come to.
type pasted struct {
	sheet.Sheet
	refusal *sheet.Error
	// merged is the grid with them, in which added are new. replacing has only them.
	merged, replacing [][]kit.GridCell
	added             int
	mayReplace        bool
	// keys are those that the sheet's rows have in merged.
	keys []string
}

func (g *grid) pasted() (p pasted) {
	number, from, _ := strings.Cut(g.f.Get(intoPrefix+g.name()), " ")
	target := sheet.Target{RowKey: g.Table.RowKey, From: from}
	for _, column := range g.Table.Columns {
		isReadOnly := !slices.Contains(g.Held, column.Key) || column.Type == versioning.File
		target.Columns = append(target.Columns, sheet.Column{Field: column, ReadOnly: isReadOnly})
	}
	var err error
	p.Sheet, err = sheet.Read(g.f.Get(pastedName(g.Table.Key)), target, sheet.Answers{
		Numbers: sheet.Notation(g.f.Get(numbersPrefix + g.name())), Dates: sheet.Notation(g.f.Get(datesPrefix + g.name())),
		SkipUnknown: g.f.Get(skipPrefix+g.name()) != "",
	})
	if p.refusal, _ = errors.AsType[*sheet.Error](err); p.refusal != nil {
		return p
	}
	into, err := strconv.Atoi(number)
	if err != nil || into < 0 {
		into = -1
	}
	if fault := p.place(g, into); fault != "" {
		p.refusal = &sheet.Error{Faults: []string{fault}}
	}
	return p
}

func (p *pasted) hasKeys(g *grid) bool { return slices.Contains(FieldKeys(p.Columns), g.Table.RowKey) }

// places returns the row of the grid that each of the sheet's rows is for, or -1. Those with no
// keys go down from the row that they were pasted into, or else are new, or are all of the fixed rows.
func (p *pasted) places(g *grid, into int) (places []int, fault string) {
	hasKeys, at := p.hasKeys(g), map[string]int{}
	for i, row := range slices.Backward(g.rows) {
		at[g.keyOf(row)] = i
	}
	if !hasKeys && g.IsFixed && into < 0 {
		if into = 0; p.Rows[len(p.Rows)-1].Number-p.FirstNumber+1 != len(g.rows) {
			return nil, fmt.Sprintf("It has %s for the table’s %d, and no column “%s” to say which is which.",
				kit.Count(len(p.Rows), "row"), len(g.rows), g.column(0).Title())
		}
	}
	for _, row := range p.Rows {
		key := row.Cells[g.Table.RowKey].String()
		i, exists := at[key]
		if !hasKeys {
			i = into + row.Number - p.FirstNumber // a blank cell in a column that was copied keeps its place
			exists = into >= 0 && i < len(g.rows)
		}
		switch {
		case exists:
			places = append(places, i)
		case !g.IsFixed:
			places = append(places, -1)
		case hasKeys:
			return nil, fmt.Sprintf("Row %d is for %s, which is not among the rows here.", row.Number, g.Table.RowTitle(key))
		default:
			return nil, fmt.Sprintf("Row %d would go below the last row, and none can be added here.", row.Number)
		}
	}
	return places, ""
}

// place works out the grids. A row that is there already keeps its cells in the columns that the sheet lacks.
func (p *pasted) place(g *grid, into int) (fault string) {
	places, fault := p.places(g, into)
	if fault != "" {
		return fault
	}
	p.merged, p.mayReplace = slices.Clone(g.rows), !g.IsFixed && len(g.rows) > 0 && (into < 0 || p.hasKeys(g))
	nextKey := g.numbering(g.rows)
	for k, row := range p.Rows {
		cells := make([]kit.GridCell, len(g.Held))
		if places[k] >= 0 {
			copy(cells, g.rows[places[k]])
			p.merged[places[k]] = cells
		} else {
			cells[0].Text = nextKey()
			p.merged = append(p.merged, cells)
			p.added++
		}
		for _, column := range p.Columns {
			cells[slices.Index(g.Held, column.Key)] = cellOf(column, row.Cells[column.Key])
		}
		p.replacing, p.keys = append(p.replacing, cells), append(p.keys, cells[0].Text)
	}
	if len(p.merged) > versioning.MaxRows && !p.mayReplace {
		return "The table would be over the limit of 10,000 rows."
	}
	return ""
}

func (p *pasted) digest() string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q", p.keys, fmt.Sprint(p.Rows))))
}

// shown returns the rows that were read, under the keys that they would have.
func (p *pasted) shown(g *grid) Table {
	table := g.Table
	table.Label = "What was read"
	rows := make([]versioning.Row, len(p.Rows))
	for k, row := range p.Rows {
		rows[k].Cells = versioning.Values{}
		rows[k].Cells[table.RowKey], _ = table.ParseRowKey(p.keys[k]) // null if it has none yet
		maps.Copy(rows[k].Cells, row.Cells)
	}
	return Table{Field: table, Value: table.EncodeRows(rows)}
}

func (p *pasted) mergeLabel() string {
	switch changed := len(p.Rows) - p.added; {
	case changed == 0:
		return "Add " + kit.Count(p.added, "row")
	case p.added == 0:
		return "Update " + kit.Count(changed, "row")
	default:
		return fmt.Sprintf("Update %s and add %d", kit.Count(changed, "row"), p.added)
	}
}
