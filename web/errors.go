package web

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/logs"
	"github.com/backstitch-bpm/backstitch/web/internal/problems"
)

// retryAfter is how many seconds a client should leave a server that is unavailable.
const retryAfter = "2"

// answerError sends a problem document under /api and a page elsewhere. It logs
// the server's own faults by route, since a URL may hold a secret or a value.
func answerError(log *slog.Logger, page func(echo.Context, error) error) echo.HTTPErrorHandler {
	return func(err error, c echo.Context) {
		r := c.Request()
		if c.Response().Committed {
			if r.Context().Err() == nil {
				log.WarnContext(r.Context(), "answer cut off", "route", c.Path(), "error", err)
			}
			return
		}
		refusal := problems.Explain(r.Context(), log, err, "route", c.Path())
		if isForPrograms(r) {
			err = problems.Write(c.Response(), problems.From(refusal))
		} else {
			if r.Context().Err() != nil { // a page would not render, and a client that was too slow may still listen
				c.SetRequest(r.WithContext(context.WithoutCancel(r.Context())))
			}
			err = page(c, refusal)
		}
		if err != nil && r.Context().Err() == nil {
			log.WarnContext(r.Context(), "error not sent", "route", c.Path(), "error", err)
		}
	}
}

// isForPrograms tells a request to the API or for the metrics from one for a page.
func isForPrograms(r *http.Request) bool {
	path := r.URL.Path
	return path == "/api" || path == metricsPath || strings.HasPrefix(path, "/api/")
}

// adviseRetry gives every 503 a Retry-After, whoever sends it.
func adviseRetry(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		answer := c.Response()
		answer.Before(func() {
			if answer.Status == http.StatusServiceUnavailable {
				answer.Header().Set("Retry-After", retryAfter)
			}
		})
		return next(c)
	}
}

func recoverPanics(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if cause := recover(); cause == any(http.ErrAbortHandler) {
				panic(cause)
			} else if cause != nil {
				err = logs.Panic(cause)
			}
		}()
		return next(c)
	}
}
