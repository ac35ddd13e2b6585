package store

import (
	"context"
	"time"
)

// Backlog is what waits for someone, or for the server, in the whole store.
type Backlog struct {
	OpenIncidents, PendingCompensations Waiting
	// Deliveries counts by status those that are not delivered.
	Deliveries map[string]int
	// DueJobs should be running now. DiscardedJobs have used up their attempts.
	DueJobs                     Waiting
	RetryingJobs, DiscardedJobs int
}

// Waiting is a number of things, and since when the oldest has waited.
type Waiting struct {
	Count int
	Since Time
}

// Backlog counts from indexes, so finished cases do not slow it.
func (s *Store) Backlog(ctx context.Context, now Time) (Backlog, error) {
	var b Backlog
	var retrying, pending, failed int
	const (
		incidents     = "SELECT count(*), min(opened_at) FROM incidents WHERE status = 'open'"
		compensations = "SELECT count(*), min(since) FROM tasks WHERE kind = 'compensation'"
		deliveries    = "SELECT count(*) FROM deliveries WHERE status = ? AND " + hasWebhook
		jobs          = "SELECT count(*) FROM river_job WHERE state = "
	)
	for _, q := range []struct {
		into  []any
		query string
		args  []any
	}{
		{[]any{&b.OpenIncidents.Count, &b.OpenIncidents.Since}, incidents, nil},
		{[]any{&b.PendingCompensations.Count, &b.PendingCompensations.Since}, compensations, nil},
		{[]any{&pending}, deliveries, []any{Pending}},
		{[]any{&retrying}, deliveries, []any{Retrying}},
		{[]any{&failed}, deliveries, []any{Failed}},
		{[]any{&b.RetryingJobs}, jobs + "'retryable'", nil},
		{[]any{&b.DiscardedJobs}, jobs + "'discarded'", nil},
		{[]any{&b.DueJobs.Count, &b.DueJobs.Since}, s.dueJobsQuery(), []any{now}},
	} {
		if err := s.db.read(ctx).Raw(q.query, q.args...).Row().Scan(q.into...); err != nil {
			return Backlog{}, err
		}
	}
	b.Deliveries = map[string]int{Pending: pending, Retrying: retrying, Failed: failed}
	return b, nil
}

// dueJobsQuery turns River's times into those of [Time].
func (s *Store) dueJobsQuery() string {
	due := "CAST(unixepoch(scheduled_at, 'subsec') * 1000000 AS INTEGER)"
	if s.db.reader.Name() == "postgres" {
		due = "CAST(extract(epoch FROM scheduled_at) * 1000000 AS BIGINT)"
	}
	return "SELECT count(*), min(" + due + ") FROM river_job WHERE state = 'available' AND " + due + " <= ?"
}

// Connections is the state of this process's connections to the database.
type Connections struct {
	InUse, Max int
	// Waited is how long callers have waited for a connection, in all.
	Waited time.Duration
}

// Connections sums up the store's pools.
func (s *Store) Connections() (c Connections) {
	for _, pool := range s.db.pools {
		stats := pool.Stats()
		c.InUse += stats.InUse
		c.Max += stats.MaxOpenConnections
		c.Waited += stats.WaitDuration
	}
	return c
}
