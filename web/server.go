// Package web serves Backstitch over HTTP: the JSON API under /api, the pages,
// and the health checks.
package web

import (
	"cmp"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/sso"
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
	// Provider is nil unless people may sign in by OpenID Connect.
	Provider *sso.Provider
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

	batchService := batches.New(cfg.Store, cfg.Cases)
	api.Mount(e, api.Config{Batches: batchService, Accounts: cfg.Accounts, Cases: cfg.Cases, Webhooks: cfg.Webhooks, Logger: cfg.Logger})
	errorPage := ui.Mount(e, ui.Config{Batches: batchService, Accounts: cfg.Accounts, Cases: cfg.Cases, Webhooks: cfg.Webhooks, Provider: cfg.Provider})
	e.HTTPErrorHandler = answerError(cfg.Logger, errorPage)
	return e
}
