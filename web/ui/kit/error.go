package kit

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/internal/problems"
)

// ShowError answers with a page that says what went wrong.
func (vs *Visits) ShowError(c echo.Context, err error) error {
	doc := problems.From(err)
	page := func(c echo.Context) error {
		return Render(c, doc.Status, errorPage(errorTitle(doc), errorDetail(doc)))
	}
	// Nothing has identified the visitor at an unknown address. If the store cannot
	// either, or the server has no time to ask it, the page does without its navigation.
	hurried := doc.Status == http.StatusServiceUnavailable || doc.Status == http.StatusRequestTimeout
	if VisitOf(c.Request().Context()).Path == "" && !hurried {
		if err := vs.identify(page)(c); err == nil || c.Response().Committed {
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
	case http.StatusRequestTimeout:
		return "That took too long"
	case http.StatusServiceUnavailable:
		return "Not available just now"
	case http.StatusInsufficientStorage:
		return "Out of space"
	case http.StatusInternalServerError:
		return "Something went wrong"
	default:
		return "That could not be done"
	}
}

// errorDetail rewords what is meant for a program.
func errorDetail(doc *problems.Document) string {
	if doc.Status == http.StatusRequestTimeout {
		return "What you sent did not arrive in time, so nothing was changed. Check your connection, go back and send it again."
	}
	if cause, _, isUnsure := strings.Cut(doc.Detail, "A change was stored whole or not at all"); isUnsure {
		return cause + "Try again shortly. If you were saving something, look first whether it was saved."
	}
	return Sentence(doc.Detail)
}
