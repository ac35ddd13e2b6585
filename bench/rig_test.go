// Package bench_test measures the real program over HTTP, with durable commits.
// Run it with `make bench` on a quiet Linux machine. docs/performance.md has the results.
package bench_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const clients = 16

// loop is one activity that rewrites a note for ever.
const loop = `{"key": "loop", "fields": [{"key": "note", "type": "text"}],
	"activities": [{"key": "write", "reads": ["note"], "writes": ["note"]}], "gateways": [{"key": "again", "type": "exclusive"}],
	"flows": [{"from": "start", "to": "write"}, {"from": "write", "to": "again"},
		{"from": "again", "to": "end", "when": "note == \"stop\""}, {"from": "again", "to": "write"}]}`

// site is a server on an empty store, and an admin's client for it.
type site struct {
	servertest.Client
	server  *servertest.Server
	program servertest.Program
	// postgres is nil on SQLite.
	postgres *servertest.Postgres
}

func open(b *testing.B, program servertest.Program, database string) site {
	b.Helper()
	s := site{program: program.On(store.Config{DataDir: b.TempDir()})}
	if database == "postgres" {
		s.postgres = servertest.StartPostgres(b)
		s.program = program.On(store.Config{DatabaseURL: s.postgres.URL})
	}
	s.server = s.program.Serve(b)
	s.Client = servertest.Client{URL: s.server.URL, Token: s.program.Run(b, "token", "create", "bench", "--role", "admin")}
	return s
}

func onEachDatabase(b *testing.B, measure func(b *testing.B, open func() site)) {
	program := servertest.Build(b)
	for _, database := range []string{"sqlite", "postgres"} {
		b.Run(database, func(b *testing.B) {
			measure(b, func() site { return open(b, program, database) })
			b.ReportMetric(0, "ns/op") // which would include the set-up
		})
	}
}

// together runs each client's work at once.
func together(b *testing.B, work func(client int) error) {
	b.Helper()
	var all sync.WaitGroup
	errs := make([]error, clients)
	for client := range clients {
		all.Go(func() { errs[client] = work(client) })
	}
	all.Wait()
	if err := errors.Join(errs...); err != nil {
		b.Fatal(err)
	}
}

// forEach shares the numbers below n among the clients.
func forEach(b *testing.B, n int, work func(i int) error) {
	b.Helper()
	together(b, func(client int) (err error) {
		for i := client; i < n && err == nil; i += clients {
			err = work(i)
		}
		return err
	})
}

// milliseconds times each of the jobs in turn, many times over, so that all meet
// the same noise. It returns their medians.
func milliseconds(rounds int, jobs ...func()) []float64 {
	samples := make([][]float64, len(jobs))
	for range rounds {
		for i, job := range jobs {
			began := time.Now()
			job()
			samples[i] = append(samples[i], time.Since(began).Seconds()*1000)
		}
	}
	medians := make([]float64, len(jobs))
	for i := range jobs {
		medians[i] = median(samples[i])
	}
	return medians
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }
