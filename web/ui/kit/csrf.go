package kit

import (
	"crypto/subtle"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// csrfField starts with a character that keeps it apart from a form's own fields.
const csrfField = "_csrf"

// crossOrigin tells whether a request came from another site.
var crossOrigin = http.NewCrossOriginProtection()

// checkForm parses a form, and refuses it unless it came from one of our pages.
func checkForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := requireOwnForm(c.Request()); err != nil {
			return err
		}
		return next(c)
	}
}

// requireOwnForm compares a token that belongs to the browser and not to the
// session, so a form that was open during a new sign-in can still be sent.
func requireOwnForm(r *http.Request) error {
	if crossOrigin.Check(r) != nil {
		return problem.New(problem.Forbidden, "this form was sent from another site")
	}
	if err := parseForm(r); err != nil {
		return err
	}
	if subtle.ConstantTimeCompare([]byte(r.PostForm.Get(csrfField)), []byte(VisitOf(r.Context()).csrf)) != 1 {
		return problem.New(problem.Forbidden,
			"this form has expired, or cookies are blocked: go back, reload the page and send it again")
	}
	for name, values := range r.PostForm {
		if text := name + " " + strings.Join(values, " "); !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return problem.New(problem.BadRequest, "the field %q has a NUL character or is not valid UTF-8", name)
		}
	}
	return nil
}

// WriterField names who was signed in when a form was shown.
const WriterField = "_writer"
