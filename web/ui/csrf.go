package ui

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

var crossOrigin = http.NewCrossOriginProtection()

// checkForm parses a form, and refuses it unless it came from one of our pages.
// The token belongs to the browser and not to the session, so a form that was
// open during a new sign-in can still be sent.
func checkForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if crossOrigin.Check(r) != nil {
			return problem.New(problem.Forbidden, "this form was sent from another site")
		}
		if err := r.ParseForm(); err != nil {
			return problem.New(problem.BadRequest, "the form could not be read")
		}
		if subtle.ConstantTimeCompare([]byte(r.PostForm.Get(csrfField)), []byte(visitOf(r.Context()).csrf)) != 1 {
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
