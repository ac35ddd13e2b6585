package ui

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/internal/problems"
)

func (h *handler) showError(c echo.Context, err error) error {
	doc := problems.From(err)
	page := func(c echo.Context) error {
		return render(c, doc.Status, errorPage(errorTitle(doc), sentence(doc.Detail)))
	}
	// Nothing has identified the visitor at an unknown address. If the store cannot
	// either, or the server has no time to ask it, the page does without its navigation.
	hurried := doc.Status == http.StatusServiceUnavailable || doc.Status == http.StatusRequestTimeout
	if visitOf(c.Request().Context()).path == "" && !hurried {
		if err := h.identify(page)(c); err == nil || c.Response().Committed {
			return err
		}
	}
	return page(c)
}

func errorTitle(doc *problems.Document) string {
	switch doc.Status {
	case http.StatusForbidden:
		return "Not allowed"
	case http.StatusNotFound:
		return "Not found"
	case http.StatusInternalServerError, http.StatusServiceUnavailable, http.StatusInsufficientStorage:
		return "Something went wrong"
	default:
		return "That could not be done"
	}
}
