// Package web serves Backstitch over HTTP: the JSON API under /api, the pages,
// the health checks and the metrics.
package web

import (
	"cmp"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/metrics"
	"github.com/backstitch-bpm/backstitch/internal/sso"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/web/api"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

// Config is what the server is made of.
type Config struct {
	Store *store.Store
	*app.Services
	// Provider is nil unless people may sign in by OpenID Connect.
	Provider *sso.Provider
	// Logger hears of the server's own faults. Nil means [slog.Default].
	Logger *slog.Logger
	// Metrics are made anew if they are nil.
	Metrics *metrics.Metrics
	Limits  Limits
	Front   Front
}

// New returns the handler for every route.
func New(cfg Config) http.Handler {
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	if cfg.Metrics == nil {
		cfg.Metrics = metrics.New(cfg.Store, "", cfg.Logger)
	}

	pages := ui.Config{Services: cfg.Services, Provider: cfg.Provider, Logger: cfg.Logger}
	e := echo.New()
	e.IPExtractor = cfg.Front.clientAddress
	e.Use(observe(cfg.Metrics, cfg.Logger), adviseRetry, secureHeaders, cfg.Front.restore,
		storeFormFiles(pages), newGate(cfg.Limits, cfg.Metrics).admit, recoverPanics, checkURL)

	probe := []string{http.MethodGet, http.MethodHead}
	e.Match(probe, healthPath, healthy)
	e.Match(probe, readyPath, ready(cfg.Store, cfg.Logger))
	e.GET(metricsPath, showMetrics(cfg.Metrics, cfg.Accounts))

	api.Mount(e, api.Config{Services: cfg.Services, Logger: cfg.Logger})
	errorPage := ui.Mount(e, pages)
	e.HTTPErrorHandler = answerError(cfg.Logger, errorPage)
	return e
}
