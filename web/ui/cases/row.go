package cases

import (
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// rowRecord is one row of a table, with where each of its cells came from.
type rowRecord struct {
	caseview.Subject
	sources
	state cases.Case
	// clicked is the cell that led here, or the row.
	clicked versioning.Path
	// values are the whole document, by cell.
	values versioning.Values
}

// loadRow reads the row that the parameter key names, or one of whose cells it names.
func (h *handler) loadRow(c echo.Context) (r rowRecord, err error) {
	if r.Subject, r.state, err = h.load.Case(c, kit.Param(c, "case")); err != nil {
		return r, err
	}
	r.Subject, r.values = r.Showing(r.state.Fields), r.Schema().Flatten(r.state.Fields)
	var isOfTable bool
	r.clicked, isOfTable = r.Schema().Path(c.QueryParam("key"))
	if !isOfTable || r.values[r.cell(r.clicked.Table.RowKey)].IsNull() {
		return r, problem.New(problem.NotFound, "This case has no such row. A plan may have removed it.")
	}
	r.sources, err = h.loadSources(c, r.Case)
	return r, err
}

func (h *handler) showRow(c echo.Context) error {
	r, err := h.loadRow(c)
	if err != nil {
		return err
	}
	f := kit.Form{Values: url.Values{}}
	if r.clicked.IsCell() && !r.clicked.IsRowKey() {
		f.Set("suspects", r.cell(r.clicked.Column.Key))
	}
	return kit.Show(c, rowPage(r, f))
}

func (h *handler) reportRow(c echo.Context) error {
	r, err := h.loadRow(c)
	if err != nil {
		return err
	}
	report := caseview.ReportOf(kit.Posted(c))
	if len(report.Suspects) == 0 {
		report.Suspects = []string{r.key()}
	}
	in, err := h.cases.Report(c.Request().Context(), kit.Actor(c), r.Case, report)
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return rowPage(r, f) })
	}
	return kit.Redirect(c, r.PathTo("incidents", in.ID))
}

func (r rowRecord) key() string { return versioning.RowKey(r.clicked.Table.Key, r.clicked.Row) }

func (r rowRecord) cell(column string) string {
	return versioning.CellKey(r.clicked.Table.Key, r.clicked.Row, column)
}

// columns leaves out the row key, which is in the page's title.
func (r rowRecord) columns() []versioning.Field {
	return kit.Where(r.clicked.Table.Columns, func(column versioning.Field) bool { return column.Key != r.clicked.Table.RowKey })
}

func (r rowRecord) suspectOptions() (options []kit.Option) {
	for _, column := range r.columns() {
		options = append(options, kit.Option{Value: r.cell(column.Key), Label: column.Title()})
	}
	return options
}

// isOpenToPlans reports whether a problem can still be reported in the case.
func isOpenToPlans(state cases.Case) bool {
	return state.Status != casefile.Cancelled && state.ErasedAt == nil
}

// correctionPath is where the row or a cell is corrected for the oldest open incident. It is empty if it cannot be.
func (r rowRecord) correctionPath(key string) string {
	if f := r.Field(key); len(r.state.OpenIncidents) == 0 || !isOpenToPlans(r.state) || f.IsDerived() || !f.IsCorrectable() {
		return ""
	}
	return r.CorrectionPath(slices.Min(r.state.OpenIncidents), key)
}
