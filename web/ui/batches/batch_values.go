package batches

import (
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// offerValues has no grid for a table, since the rows differ from case to case. It takes the cells of one row.
func (d *batchDraft) offerValues(s caseview.Subject) {
	for _, f := range kit.Where(s.StoredFields(), versioning.Field.IsCorrectable) {
		if f.Type != versioning.Table {
			d.values.Fields = append(d.values.Fields, f)
			continue
		}
		d.tables = append(d.tables, f)
		for _, column := range f.Columns {
			if cells := s.Field(versioning.ColumnKey(f.Key, column.Key)); column.Key != f.RowKey && !cells.IsDerived() && cells.IsCorrectable() {
				cells.Section = ""
				d.values.Fields = append(d.values.Fields, cells)
			}
		}
	}
}

// tableOf returns the table that has a column, or nil.
func (d batchDraft) tableOf(key string) *versioning.Field {
	for i, table := range d.tables {
		if column, isOfTable := strings.CutPrefix(key, table.Key+"."); isOfTable && table.Column(column) != nil {
			return &d.tables[i]
		}
	}
	return nil
}

func (d batchDraft) columnsOf(table versioning.Field) document.Editor {
	return d.values.Only(func(f versioning.Field) bool {
		of := d.tableOf(f.Key)
		return of != nil && of.Key == table.Key
	})
}

func rowControl(table versioning.Field) kit.Field {
	return kit.Field{
		Name: "row." + table.Key, Label: "Which row of " + table.Title() + "?",
		Help: "Its “" + table.Column(table.RowKey).Title() + "”. The cells below are set in that row.",
	}
}

// input returns the typed values, with each cell in the row that was named for its table.
func (d batchDraft) input(f kit.Form) (casefile.Input, error) {
	typed, err := d.values.Input(f)
	input := casefile.Input{}
	for key, value := range typed {
		if table := d.tableOf(key); table != nil {
			name := rowControl(*table).Name
			if strings.TrimSpace(f.Get(name)) == "" {
				return nil, problem.InField(problem.InvalidValue, name, "The row of “%s” is missing.", table.Title())
			}
			row, err := table.ParseRowKey(strings.TrimSpace(f.Get(name)))
			if err != nil {
				return nil, problem.InField(problem.InvalidValue, name, "The row of “%s” %v.", table.Title(), err)
			}
			key = versioning.CellKey(table.Key, row.String(), strings.TrimPrefix(key, table.Key+"."))
		}
		input[key] = value
	}
	return input, err
}
