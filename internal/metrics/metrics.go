// Package metrics tells Prometheus how the server is doing. No label comes from
// a request's text or a case's data, so the series are few and hold no values.
package metrics

import (
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Metrics is one server's measurements, and the handler that shows them to anyone who reaches it.
type Metrics struct {
	http.Handler
	// InFlight counts the requests that are being worked on.
	InFlight prometheus.Gauge

	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	// known maps an outcome to its series, which spares a request the hashing and checking of labels.
	known sync.Map
}

type outcome struct {
	method, route string
	status        int
}

type series struct {
	requests  prometheus.Counter
	durations prometheus.Observer
}

// New returns the metrics of a server on the store.
func New(s *store.Store, version string, log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		storeCollector{s, log})
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: "backstitch_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	return &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}),
		InFlight: add.NewGauge(prometheus.GaugeOpts{
			Name: "backstitch_http_requests_in_flight", Help: "Requests that are being worked on.",
		}),
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "backstitch_http_requests_total", Help: "Requests that have been answered.",
		}, []string{"method", "route", "status"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "backstitch_http_request_duration_seconds", Help: "Time from a request's headers to the end of its answer.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 2.5, 10},
		}, []string{"method", "route"}),
	}
}

// Answered counts a request. The route is a pattern, and never the path that was asked for.
func (m *Metrics) Answered(method, route string, status int, took time.Duration) {
	found, ok := m.known.Load(outcome{method, route, status})
	if !ok {
		found = series{m.requests.WithLabelValues(method, route, strconv.Itoa(status)), m.durations.WithLabelValues(method, route)}
		m.known.Store(outcome{method, route, status}, found)
	}
	s := found.(series)
	s.requests.Inc()
	s.durations.Observe(took.Seconds())
}
