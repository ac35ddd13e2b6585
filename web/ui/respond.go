package ui

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// show answers with a page.
func show(c echo.Context, page templ.Component) error { return render(c, http.StatusOK, page) }

// refuse shows a form's page again, with what was typed and why it was refused.
// An error that is no refusal is returned for the error page.
func refuse(c echo.Context, err error, page func(form) templ.Component) error {
	f := posted(c)
	if f.refusal = problem.From(err); f.refusal == nil {
		return err
	}
	return render(c, f.refusal.Code.Status(), page(f))
}

// render sends nothing if the page fails halfway. It uses up any flash message, unless a script is polling.
func render(c echo.Context, status int, page templ.Component) error {
	ctx := c.Request().Context()
	if encoded := cookie(c, flashCookie); encoded != "" && c.Request().Header.Get(pollHeader) == "" {
		setCookie(c, flashCookie, "")
		if text, err := base64.RawURLEncoding.DecodeString(encoded); err == nil {
			v := visitOf(ctx)
			v.flash, v.flashTone = string(text), success
			if rest, warns := strings.CutPrefix(v.flash, warningMark); warns {
				v.flash, v.flashTone = rest, warning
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

// redirect sends the browser on with a GET, so that reloading repeats no action.
func redirect(c echo.Context, path string) error { return c.Redirect(http.StatusSeeOther, path) }

// flash has the next page say what an action did. It travels in a cookie, so keep it short.
func flash(c echo.Context, format string, args ...any) {
	setCookie(c, flashCookie, base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, format, args...)))
}

// warningMark begins a flash message that is no good news.
const warningMark = "\a"

// flashWarning is flash for an action that did not do what was hoped.
func flashWarning(c echo.Context, format string, args ...any) { flash(c, warningMark+format, args...) }

// sentence gives a refusal's message a capital and a full stop.
func sentence(message string) string {
	if message == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[size:], ".") + "."
}
