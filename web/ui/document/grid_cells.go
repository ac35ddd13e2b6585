package document

import (
	"net/url"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/sheet"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// InCells returns what is in a grid of fixed rows as the controls of its single cells would hold it, by row key.
func (e Editor) InCells(f kit.Form, table versioning.Field) map[string]url.Values {
	g := e.grid(f, table)
	rows := make(map[string]url.Values, len(g.given))
	for i, given := range g.given {
		controls := url.Values{}
		for n := 1; n < len(g.Held); n++ {
			key, cell := versioning.CellKey(table.Key, given.Key, g.Held[n]), g.rows[i][n]
			text, reading := cell.Text, ""
			if v := given.Cells[g.Held[n]]; kit.PlainLines(text) == kit.PlainLines(v.String()) {
				text = controlText(v)
			} else if cell.IsExact {
				reading = text
			}
			controls.Set(ValueName(key), text)
			controls.Set(ReadingName(key), reading)
		}
		rows[given.Key] = controls
	}
	return rows
}

// FromCells is the reverse of [Editor.InCells]. It returns the text of the grid's control. A cell with no control is as it was given.
func (e Editor) FromCells(controls url.Values, table versioning.Field) string {
	g := e.grid(kit.Form{}, table)
	for i, given := range g.given {
		for n := 1; n < len(g.Held); n++ {
			key := versioning.CellKey(table.Key, given.Key, g.Held[n])
			switch text, reading := controls.Get(ValueName(key)), controls.Get(ReadingName(key)); {
			case !controls.Has(ValueName(key)), text == controlText(given.Cells[g.Held[n]]):
			case slices.Contains(sheet.Readings(g.column(n), text), reading):
				g.rows[i][n] = kit.GridCell{Text: reading, IsExact: true}
			default:
				g.rows[i][n] = kit.GridCell{Text: text}
			}
		}
	}
	return g.text()
}
