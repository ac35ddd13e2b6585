package kit

import (
	"crypto/subtle"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// CSRFField starts with a character that keeps it apart from a form's own fields.
const CSRFField = "_csrf"

// CrossOrigin tells whether a request came from another site.
var CrossOrigin = http.NewCrossOriginProtection()

// checkForm parses a form, and refuses it unless it came from one of our pages.
// The token belongs to the browser and not to the session, so a form that was
// open during a new sign-in can still be sent.
func checkForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if CrossOrigin.Check(r) != nil {
			return problem.New(problem.Forbidden, "this form was sent from another site")
		}
		if err := ParseForm(r); err != nil {
			return err
		}
		if subtle.ConstantTimeCompare([]byte(r.PostForm.Get(CSRFField)), []byte(VisitOf(r.Context()).csrf)) != 1 {
			return problem.New(problem.Forbidden,
				"this form has expired, or cookies are blocked: go back, reload the page and send it again")
		}
		for name, values := range r.PostForm {
			if text := name + " " + strings.Join(values, " "); !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
				return problem.New(problem.BadRequest, "the field %q has a NUL character or is not valid UTF-8", name)
			}
		}
		return next(c)
	}
}

// WriterField names who was signed in when a form was shown.
const WriterField = "_writer"
