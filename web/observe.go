package web

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/metrics"
	"github.com/backstitch-bpm/backstitch/web/api"
)

const metricsPath = "/metrics"

// statusClientLeft is nginx's name for a request that failed because nobody waited for it.
const statusClientLeft = 499

// observe counts every request, and logs it at the debug level. Both go by its
// route's pattern, since the address may hold a secret or a value.
func observe(m *metrics.Metrics, log *slog.Logger) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			began, ctx := time.Now(), c.Request().Context()
			if err := next(c); err != nil {
				c.Error(err)
			}
			method, route := knownMethod(c.Request().Method), cmp.Or(c.Path(), "none")
			status, took := c.Response().Status, time.Since(began)
			if status == http.StatusServiceUnavailable && ctx.Err() != nil {
				status = statusClientLeft
			}
			m.Answered(method, route, status, took)
			if log.Enabled(ctx, slog.LevelDebug) {
				log.DebugContext(ctx, "request", "method", method, "route", route, "status", status,
					"seconds", took.Seconds(), "client", c.RealIP())
			}
			return nil
		}
	}
}

func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete:
		return method
	default:
		return "other"
	}
}

// showMetrics is for those who could count the incidents themselves.
func showMetrics(m *metrics.Metrics, known *accounts.Service) echo.HandlerFunc {
	return func(c echo.Context) error {
		if _, err := api.Caller(c.Request(), known, accounts.ReadCases); err != nil {
			return err
		}
		m.ServeHTTP(c.Response(), c.Request())
		return nil
	}
}
