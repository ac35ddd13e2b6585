package web

import (
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/internal/problems"
)

// answerError sends a problem document under /api and a page elsewhere. It logs
// the server's own faults by route, since a URL may hold a secret or a value.
func answerError(log *slog.Logger, page func(echo.Context, error) error) echo.HTTPErrorHandler {
	return func(err error, c echo.Context) {
		r, doc := c.Request(), problems.From(err)
		clientLeft := r.Context().Err() != nil
		if doc.Code == problem.Internal && !clientLeft {
			log.ErrorContext(r.Context(), "request failed", "method", r.Method, "route", c.Path(), "error", err)
		}
		switch {
		case c.Response().Committed:
			return
		case r.URL.Path == "/api" || strings.HasPrefix(r.URL.Path, "/api/"):
			err = problems.Write(c.Response(), doc)
		default:
			err = page(c, err)
		}
		if err != nil && !clientLeft {
			log.WarnContext(r.Context(), "error not sent", "route", c.Path(), "error", err)
		}
	}
}

// recoverPanics turns a panic into an error with its stack. Only the runtime's
// own messages are kept: any other may quote a field's value.
func recoverPanics(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			switch cause := recover().(type) {
			case nil:
			case runtime.Error:
				err = fmt.Errorf("panic: %w\n%s", cause, debug.Stack())
			default:
				if cause == any(http.ErrAbortHandler) {
					panic(cause)
				}
				err = fmt.Errorf("panic with a %T\n%s", cause, debug.Stack())
			}
		}()
		return next(c)
	}
}
