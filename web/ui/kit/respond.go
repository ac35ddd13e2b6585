package kit

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// Show answers with a page.
func Show(c echo.Context, page templ.Component) error { return Render(c, http.StatusOK, page) }

// ErrUnfinished stops a form that was sent by a button which only edits it, such as one that adds a row.
var ErrUnfinished = problem.New(problem.InvalidRequest, "The form has been changed, and not sent yet.")

// Refuse shows a form's page again, with what was typed and why it was refused.
// An error that is no refusal is returned for the error page.
func Refuse(c echo.Context, err error, page func(Form) templ.Component) error {
	f := Posted(c)
	if errors.Is(err, ErrUnfinished) {
		return Show(c, page(f))
	}
	if f.Refusal = problem.From(err); f.Refusal == nil {
		return err
	}
	return Render(c, f.Refusal.Code.Status(), page(f))
}

// Render sends nothing if the page fails halfway. It uses up any flash message, unless a script is polling.
func Render(c echo.Context, status int, page templ.Component) error {
	ctx := c.Request().Context()
	if encoded := Cookie(c, flashCookie); encoded != "" && !IsPoll(c) {
		SetCookie(c, flashCookie, "")
		if text, err := base64.RawURLEncoding.DecodeString(encoded); err == nil {
			v := VisitOf(ctx)
			v.flash, v.flashTone = string(text), Success
			if rest, warns := strings.CutPrefix(v.flash, warningMark); warns {
				v.flash, v.flashTone = rest, Warning
			}
			ctx = context.WithValue(ctx, visitKey{}, v)
		}
	}
	var html bytes.Buffer
	if err := page.Render(ctx, &html); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}

// Redirect sends the browser on with a GET, so that reloading repeats no action.
func Redirect(c echo.Context, path string) error { return c.Redirect(http.StatusSeeOther, path) }

// Flash has the next page say what an action did. It travels in a cookie, so keep it short.
func Flash(c echo.Context, format string, args ...any) {
	SetCookie(c, flashCookie, base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, format, args...)))
}

// warningMark begins a flash message that is no good news.
const warningMark = "\a"

// FlashWarning is flash for an action that did not do what was hoped.
func FlashWarning(c echo.Context, format string, args ...any) { Flash(c, warningMark+format, args...) }

// Sentence gives a refusal's message a capital and a full stop.
func Sentence(message string) string {
	if message == "" {
		return ""
	}
	sentence := UpperFirst(message)
	if strings.HasSuffix(sentence, "?") {
		return sentence
	}
	return strings.TrimSuffix(sentence, ".") + "."
}
