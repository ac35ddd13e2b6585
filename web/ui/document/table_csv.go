package document

import (
	"mime"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/sheet"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// SendCSV answers with the table that the address names, if it is among some fields. It has the columns that it has there.
func SendCSV(c echo.Context, fields []versioning.Field, values versioning.Values) error {
	for _, table := range kit.Where(fields, isTable) {
		if table.Key == kit.Param(c, "table") {
			return sendRows(c, keyFirst(table), table.RowsOf(values[table.Key]))
		}
	}
	return errNoTable
}

// SendCSV answers with the grid that the address names, as it stands in a form.
func (e Editor) SendCSV(c echo.Context, f kit.Form) error {
	for _, table := range kit.Where(e.Fields, isTable) {
		if table.Key == kit.Param(c, "table") {
			v := e.workOut(f).view(table)
			return sendRows(c, v.Table.Columns, v.shownRows())
		}
	}
	return errNoTable
}

var errNoTable = problem.New(problem.NotFound, "There is no such table here.")

func sendRows(c echo.Context, columns []versioning.Field, rows []versioning.Row) error {
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": kit.Param(c, "table") + ".csv"}))
	c.Response().WriteHeader(http.StatusOK)
	return sheet.Write(c.Response(), columns, rows)
}

// DownloadedAt adjusts a table so that it links to its CSV: a path, then the table's key, and then any query.
func DownloadedAt(path, query string) func(Table) Table {
	return func(t Table) Table {
		t.CSV = path + "/tables/" + t.Field.Key + query
		return t
	}
}
