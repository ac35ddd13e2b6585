package incidents

import (
	"slices"

	"github.com/a-h/templ"

	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Of a longer table than this, the incident's page shows only as many of the rows that have a suspect cell.
const suspectRows = 50

// suspectData is one bad field, or the many bad cells of one column.
type suspectData struct {
	recovery.BadField
	// rows are those of its cells. It has none unless it is a cell.
	rows []string
}

func (d diagnosis) suspectData() (list []suspectData) {
	sameColumn := func(bad recovery.BadField) caseview.Likeness {
		p, _ := d.Schema().Path(bad.Field)
		return caseview.Like(d.Schema().Column(bad.Field), p.Row)
	}
	isBad := d.badKeys()
	isNews := func(bad recovery.BadField) bool {
		p, _ := d.Schema().Path(bad.Field)
		return !p.IsCell() || (!p.IsRowKey() && !isBad[d.Schema().Column(bad.Field)])
	}
	for _, alike := range caseview.Bundled(kit.Where(d.incident.BadFields, isNews), caseview.Many, sameColumn) {
		data := suspectData{BadField: alike[0]}
		if len(alike) > 1 {
			data.Field = d.Schema().Column(data.Field)
			for _, bad := range alike {
				p, _ := d.Schema().Path(bad.Field)
				data.rows = append(data.rows, p.Row)
			}
		}
		list = append(list, data)
	}
	return list
}

func (d diagnosis) badKeys() map[string]bool {
	isBad := make(map[string]bool, len(d.incident.BadFields))
	for _, bad := range d.incident.BadFields {
		isBad[bad.Field] = true
	}
	return isBad
}

// suspectTable is a table in which something is suspect.
type suspectTable struct {
	document.Table
	// leftOut counts the rows that it does not show.
	leftOut int
}

// suspectTables marks the bad cells of the values. If mayCorrect, a click on a cell or a row corrects that.
func (d diagnosis) suspectTables(values versioning.Values, mayCorrect bool) (tables []suspectTable) {
	isBad, hasBad := d.badKeys(), map[string]bool{}
	for key := range isBad {
		if p, isOfTable := d.Schema().Path(key); isOfTable {
			hasBad[p.Table.Key] = true
		}
	}
	isSuspect := func(cell string) bool { return isBad[cell] || isBad[d.Schema().Column(cell)] }
	cell := func(key string, content templ.Component) templ.Component {
		note, href := caseview.Unremarked, ""
		p, _ := d.Schema().Path(key)
		if isSuspect(key) && !p.IsRowKey() {
			note = caseview.Suspect
		}
		if mayCorrect && p.IsRowKey() && p.Table.IsCorrectable() {
			href = d.CorrectionPath(d.incident.ID, versioning.RowKey(p.Table.Key, p.Row))
		} else if f := d.Field(key); mayCorrect && !f.IsDerived() && f.IsCorrectable() {
			href = d.CorrectionPath(d.incident.ID, key)
		}
		return d.CellLink(key, href, note, content)
	}
	for _, f := range kit.Where(d.AllFields(), func(f versioning.Field) bool { return hasBad[f.Key] }) {
		rows := f.RowsOf(values[f.Key])
		all := len(rows)
		if all > suspectRows {
			rows = kit.Where(rows, func(row versioning.Row) bool {
				return slices.ContainsFunc(f.Columns, func(column versioning.Field) bool {
					return isSuspect(versioning.CellKey(f.Key, row.Key, column.Key))
				})
			})
			rows = rows[:min(len(rows), suspectRows)]
		}
		shown := document.Table{Field: f, Value: f.EncodeRows(rows), Provisional: d.provisional(), Cell: cell}
		tables = append(tables, suspectTable{shown, all - len(rows)})
	}
	return tables
}
