package incidents

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Up to this many cells of a table get a control each. More are corrected in its grid.
const singleCells = 12

// correction is the form of a correction. It has every field that can be corrected.
type correction struct {
	document.Editor
	// named are the fields and the parts of tables that it is about.
	named []string
	// removable are the rows whose cells have controls of their own.
	removable []string
}

// correctionOf returns the form for a document. A table is a grid, unless only a few of its cells are named.
func (d diagnosis) correctionOf(doc versioning.Values, named []string) correction {
	seen := d.asSeen(doc)
	c := correction{Editor: document.Editor{Given: seen, Provisional: d.provisional()}, named: named}
	for _, f := range kit.Where(d.fieldsOf(doc), d.mayCorrect) {
		cells := d.cellsNamed(f, named, seen)
		if len(cells) == 0 {
			c.Fields = append(c.Fields, f)
		}
		for _, key := range cells {
			c.Fields = append(c.Fields, d.Field(key))
			if p, _ := d.Schema().Path(key); !slices.Contains(c.removable, versioning.RowKey(f.Key, p.Row)) {
				c.removable = append(c.removable, versioning.RowKey(f.Key, p.Row))
			}
		}
		for _, column := range f.Columns {
			if key := versioning.ColumnKey(f.Key, column.Key); !column.IsDerived() && !d.mayCorrect(d.Field(key)) {
				c.Locked = append(c.Locked, key)
			}
		}
	}
	maps.Copy(c.Given, d.Schema().Nest(seen))
	return c
}

// fieldsOf returns the declared fields, those that an engine has added to a document, and any that it missed there.
func (d diagnosis) fieldsOf(doc versioning.Values) []versioning.Field {
	known := versioning.Values{}
	maps.Copy(known, doc)
	for _, a := range d.incident.Alternatives {
		for _, key := range a.Fields {
			known[key] = doc[key]
		}
	}
	return d.DocumentFields(known)
}

// mayCorrect also holds for a field that is not correctable, if it has a wrong guess to mend.
func (d diagnosis) mayCorrect(f versioning.Field) bool {
	a, _ := d.alternativeFor(f)
	return !f.IsDerived() && (f.IsCorrectable() || a.Feasible)
}

// cellsNamed returns those of a table that can be corrected. It has none if they are many, or a whole column is named.
func (d diagnosis) cellsNamed(table versioning.Field, named []string, seen versioning.Values) (cells []string) {
	for _, key := range d.Schema().Expand(named) {
		switch p, isOfTable := d.Schema().Path(key); {
		case !isOfTable || p.Table.Key != table.Key:
		case !p.IsCell():
			return nil
		case hasRow(seen, p) && !p.IsRowKey() && d.mayCorrect(d.Field(key)):
			cells = append(cells, key)
		}
	}
	if len(cells) > singleCells {
		return nil
	}
	return cells
}

// valuesIn returns the values that some names stand for: in place of a table, a column or a row, its stored cells.
func (d diagnosis) valuesIn(named []string, seen versioning.Values) (keys []string) {
	for _, key := range d.Schema().Expand(named) {
		switch p, isOfTable := d.Schema().Path(key); {
		case !isOfTable:
			keys = append(keys, key)
		case p.IsRowKey() || !d.mayCorrect(d.Field(key)):
		case p.IsCell():
			keys = append(keys, key)
		default:
			for _, row := range seen[p.Table.RowsKey()].RowKeys() {
				keys = append(keys, versioning.CellKey(p.Table.Key, row, p.Column.Key))
			}
		}
	}
	return keys
}

// input returns the corrections that were typed, and the rows that were ticked for removal.
func (d diagnosis) input(c correction, f kit.Form) (casefile.Input, error) {
	input, err := c.Input(f)
	if err != nil {
		return nil, err
	}
	for _, row := range kit.Where(c.removable, func(row string) bool { return slices.Contains(f.Values["remove"], row) }) {
		for _, cell := range d.Schema().Expand([]string{row}) {
			delete(input, cell)
		}
		input[row] = json.RawMessage("null")
	}
	return input, nil
}

// isAmong reports whether a control is for one of some names, or for a part or the whole of one.
func (d diagnosis) isAmong(named []string, f versioning.Field) bool {
	control, isOfTable := d.Schema().Path(f.Key)
	return slices.ContainsFunc(named, func(key string) bool {
		p, _ := d.Schema().Path(key)
		return key == f.Key || (isOfTable && p.Table == control.Table)
	})
}

// gridPath is the address at which a whole table is corrected.
func (d diagnosis) gridPath(table versioning.Field) string {
	return d.address() + "/correct?field=" + url.QueryEscape(table.Key)
}

func (d diagnosis) isCell(key string) bool {
	p, _ := d.Schema().Path(key)
	return p.IsCell()
}

// alternativeFor returns the incident's alternative that corrects a field, if it has one.
func (d diagnosis) alternativeFor(f versioning.Field) (recovery.Alternative, bool) {
	for _, a := range d.incident.Alternatives {
		if slices.Contains(a.Fields, f.Key) {
			return a, true
		}
	}
	return recovery.Alternative{}, false
}

func (d diagnosis) suggests(f versioning.Field) bool {
	_, found := d.alternativeFor(f)
	return found
}

// onIncidentPage divides the fields. It shows the named ones or, with none, those that the incident points
// at and a short document's values. The others are folded, but for tables, which it leaves to a page of their own.
func (d diagnosis) onIncidentPage(c correction) (shown, folded document.Editor, tables []versioning.Field) {
	const few = 8
	isShown := func(f versioning.Field) bool { return d.isAmong(c.named, f) }
	if len(c.named) == 0 {
		isShown = func(f versioning.Field) bool {
			return f.Type != versioning.Table && (d.suggests(f) || (len(d.state.Fields) <= few && !c.Given[f.Key].IsNull()))
		}
	}
	shown = c.Only(isShown)
	for _, f := range d.AllFields() {
		if f.Type == versioning.Table && f.IsCorrectable() && !slices.Contains(document.FieldKeys(shown.Fields), f.Key) {
			tables = append(tables, f)
		}
	}
	return shown, c.Only(func(f versioning.Field) bool { return !isShown(f) && f.Type != versioning.Table }), tables
}

// onOwnPage divides the fields into those that are named or that the incident
// points at, each with what correcting it costs as its help, and the others.
func (d diagnosis) onOwnPage(c correction) (shown, folded document.Editor) {
	var pointedAt []string
	for _, a := range d.incident.Alternatives {
		pointedAt = append(pointedAt, a.Fields...)
	}
	isShown := func(f versioning.Field) bool { return d.isAmong(c.named, f) || d.isAmong(pointedAt, f) }
	if shown = c.Only(isShown); len(shown.Fields) == 0 {
		return c.Editor, document.Editor{}
	}
	for i, f := range shown.Fields {
		if a, found := d.alternativeFor(f); found {
			shown.Fields[i].Help = a.Reason + d.redoCost(a)
		}
	}
	return shown, c.Only(func(f versioning.Field) bool { return !isShown(f) })
}
