package cases

import (
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding/unicode"

	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) exportHistory(c echo.Context) error {
	export, err := h.history.Export(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"), c.QueryParam("format"))
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentType, export.ContentType)
	c.Response().Header().Set(echo.HeaderContentDisposition, export.ContentDisposition)
	err = export.Write(forSpreadsheets(c.Response(), c.QueryParam("format")))
	if err != nil && c.Response().Committed {
		panic(http.ErrAbortHandler) // so that the browser cannot take a part for the whole
	} else if err != nil {
		c.Response().Header().Del(echo.HeaderContentType)
		c.Response().Header().Del(echo.HeaderContentDisposition)
	}
	return err
}

// forSpreadsheets starts a CSV file with a byte order mark, without which Excel does not read it as UTF-8.
func forSpreadsheets(w io.Writer, format string) io.Writer {
	if format != "csv" {
		return w
	}
	return unicode.UTF8BOM.NewEncoder().Writer(w)
}
