package metrics

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// queryTime is within the 10 seconds that Prometheus gives a scrape.
const queryTime = 5 * time.Second

// storeCollector asks the store at each scrape, so its figures hold across replicas and restarts.
type storeCollector struct {
	store *store.Store
	log   *slog.Logger
}

// Describe says nothing, which lets Collect leave out what it cannot know.
func (storeCollector) Describe(chan<- *prometheus.Desc) {}

func (c storeCollector) Collect(out chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("backstitch_"+name, help, nil, labels), kind, value)
	}
	gauge := func(name, help string, value int) { send(prometheus.GaugeValue, name, help, float64(value), nil) }

	connections := c.store.Connections()
	gauge("database_connections_in_use", "Connections that this server is using.", connections.InUse)
	gauge("database_connections_max", "Connections that this server may open.", connections.Max)
	send(prometheus.CounterValue, "database_wait_seconds_total", "Time spent waiting for a connection.", connections.Waited.Seconds(), nil)

	ctx, cancel := context.WithTimeout(context.Background(), queryTime)
	defer cancel()
	now := time.Now()
	backlog, err := c.store.Backlog(ctx, store.At(now))
	const upHelp = "1 if the database answered this scrape."
	if err != nil {
		c.log.WarnContext(ctx, "backlog not counted", "error", err)
		gauge("database_up", upHelp, 0)
		return
	}
	gauge("database_up", upHelp, 1)

	waiting := func(name, help string, w store.Waiting) {
		var age time.Duration
		if w.Count > 0 {
			age = max(now.Sub(w.Since.Time), 0)
		}
		gauge(name, help, w.Count)
		send(prometheus.GaugeValue, name+"_oldest_seconds", "How long the oldest has waited, or 0.", age.Seconds(), nil)
	}
	waiting("open_incidents", "Incidents that are not resolved.", backlog.OpenIncidents)
	waiting("pending_compensations", "Compensations that are due and not settled. A case has one due at a time.", backlog.PendingCompensations)
	waiting("due_jobs", "Jobs that wait for a worker.", backlog.DueJobs)
	gauge("retrying_jobs", "Jobs that have failed and will be tried again.", backlog.RetryingJobs)
	gauge("discarded_jobs", "Jobs that have used up their attempts.", backlog.DiscardedJobs)
	for status, count := range backlog.Deliveries {
		send(prometheus.GaugeValue, "deliveries", "Deliveries that have not reached their webhook.", float64(count), prometheus.Labels{"status": status})
	}
}
