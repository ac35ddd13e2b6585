// Package web serves Backstitch over HTTP: the JSON API under /api, the pages,
// and the health checks.
package web

import (
	"cmp"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
	"github.com/backstitch-bpm/backstitch/web/api"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

// Config is what the server is made of.
type Config struct {
	Store    *store.Store
	Accounts *accounts.Service
	Cases    *cases.Service
	Webhooks *webhooks.Service
	// Logger hears of the server's own faults. Nil means [slog.Default].
	Logger *slog.Logger
}

// New returns the handler for every route.
func New(cfg Config) http.Handler {
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())

	e := echo.New()
	e.IPExtractor = echo.ExtractIPDirect() // anyone can send X-Forwarded-For
	e.Use(recoverPanics, secureHeaders, limitBody, checkURL)

	probe := []string{http.MethodGet, http.MethodHead}
	e.Match(probe, "/healthz", healthy)
	e.Match(probe, "/readyz", ready(cfg.Store, cfg.Logger))

	api.Mount(e, api.Config{Accounts: cfg.Accounts, Cases: cfg.Cases, Webhooks: cfg.Webhooks, Logger: cfg.Logger})
	errorPage := ui.Mount(e, ui.Config{Accounts: cfg.Accounts, Cases: cfg.Cases})
	e.HTTPErrorHandler = answerError(cfg.Logger, errorPage)
	return e
}
