package cases

import (
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// sources say where the values of a document came from.
type sources struct {
	overview cases.Overview
	// provenance is by field or cell, and written has the same in order.
	provenance map[string]cases.Provenance
	written    []cases.Provenance
}

func (h *handler) loadSources(c echo.Context, id string) (s sources, err error) {
	if s.overview, err = h.cases.Overview(c.Request().Context(), kit.Actor(c), id); err != nil {
		return s, err
	}
	page, err := h.cases.Provenance(c.Request().Context(), kit.Actor(c), id)
	s.written, s.provenance = page.Items, make(map[string]cases.Provenance, len(page.Items))
	for _, p := range page.Items {
		s.provenance[p.Field] = p
	}
	return s, err
}

// shownTables returns the case's tables, with a link from each cell to the page of its row.
func (r caseRecord) shownTables(c echo.Context) (tables []document.Table) {
	for _, f := range kit.Where(r.AllFields(), isTable) {
		t := document.Table{Field: f, Value: r.State.Fields[f.Key], Provisional: r.State.Provisional, AllColumns: true}
		t.Cell = func(key string, content templ.Component) templ.Component {
			note := caseview.Unremarked
			if r.provenance[key].How == cases.ByCorrection {
				note = caseview.SetByPlan
			}
			return r.CellLink(key, rowPath(r.Subject, key), note, content)
		}
		tables = append(tables, document.DownloadedAt(r.Path(), "")(t).Paged(c))
	}
	return tables
}

func rowPath(s caseview.Subject, key string) string {
	return s.Path() + "/row?key=" + url.QueryEscape(key)
}

func isTable(f versioning.Field) bool { return f.Type == versioning.Table }

// origin is the cells of a table that got their values in one way.
type origin struct {
	cases.Provenance
	cells      []string
	executions map[int]bool
}

// originsOf sums up where the cells of a table came from. The executions for the items of one activity count as one way.
func (r caseRecord) originsOf(table versioning.Field) (origins []*origin) {
	for _, p := range r.written {
		if path, _ := r.Schema().Path(p.Field); !path.IsCell() || path.Table.Key != table.Key {
			continue
		}
		i := slices.IndexFunc(origins, func(o *origin) bool { return o.covers(p) })
		if i < 0 {
			i, origins = len(origins), append(origins, &origin{Provenance: p, executions: map[int]bool{}})
		}
		origins[i].cells = append(origins[i].cells, p.Field)
		origins[i].executions[numberOf(p.Execution)] = true
	}
	return origins
}

func (o *origin) covers(p cases.Provenance) bool {
	if o.How == cases.ByExecution && o.Item != "" {
		return p.How == o.How && p.Activity == o.Activity
	}
	return p.How == o.How && p.Author == o.Author && numberOf(p.Plan) == numberOf(o.Plan) &&
		(p.How != cases.ByExecution || *p.Execution == *o.Execution)
}

func numberOf(n *int) int {
	if n == nil {
		return 0
	}
	return *n
}

// titleOfCells names a cell or two, and else their columns.
func (r caseRecord) titleOfCells(table versioning.Field, cells []string) string {
	if len(cells) <= 2 {
		return kit.FewTitles(cells, r.TitleOfField)
	}
	var titles []string
	columns := r.Schema().Columns(cells)
	for _, column := range table.Columns {
		if slices.Contains(columns, versioning.ColumnKey(table.Key, column.Key)) {
			titles = append(titles, column.Title())
		}
	}
	return kit.Few(titles)
}

// withheldFrom names the activities that wrote to a table and are set aside.
func (r caseRecord) withheldFrom(table versioning.Field) string {
	var activities []string
	for key, by := range r.overview.Withheld {
		if p, isOfTable := r.Schema().Path(key); isOfTable && p.Table.Key == table.Key {
			activities = append(activities, by.Activity)
		}
	}
	return kit.FewTitles(distinct(activities), r.Title)
}
