package web

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	healthPath = "/healthz"
	readyPath  = "/readyz"
)

// healthy ignores the database, so that its outage does not get the server restarted.
func healthy(c echo.Context) error { return c.String(http.StatusOK, "ok\n") }

func ready(s *store.Store, log *slog.Logger) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, cancel := context.WithTimeout(c.Request().Context(), 2*time.Second)
		defer cancel()
		if err := s.Ping(ctx); err != nil {
			log.WarnContext(ctx, "not ready", "error", err)
			return c.String(http.StatusServiceUnavailable, "the database does not answer\n")
		}
		return c.String(http.StatusOK, "ok\n")
	}
}
