// Package storetest gives tests an empty store on each real database.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

const urlVariable = "BACKSTITCH_TEST_DATABASE_URL"

// Each runs test as the subtests sqlite and postgres, each with an empty database
// that is removed afterwards. PostgreSQL needs BACKSTITCH_TEST_DATABASE_URL:
// without it the subtest is skipped, or fails if CI is set.
func Each(t *testing.T, test func(t *testing.T, cfg store.Config)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, store.Config{DataDir: t.TempDir()}) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// Postgres returns an empty database as [Each] does, for a test of PostgreSQL alone.
func Postgres(t *testing.T) store.Config {
	t.Helper()
	return store.Config{DatabaseURL: newSchema(t)}
}

// Open opens the store until the test ends.
func Open(tb testing.TB, cfg store.Config) *store.Store {
	tb.Helper()
	s, err := store.Open(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := s.Close(); err != nil {
			tb.Error(err)
		}
	})
	return s
}

// newSchema returns a URL whose search path is a schema of the test's own.
func newSchema(t *testing.T) string {
	t.Helper()
	server := os.Getenv(urlVariable)
	if server == "" {
		if os.Getenv("CI") != "" {
			t.Fatal(urlVariable + " must be set when CI is")
		}
		t.Skip(urlVariable + " is not set")
	}
	address, err := url.Parse(server)
	if err != nil || address.Scheme == "" {
		t.Fatal(urlVariable + " must be a postgres:// URL")
	}
	schema := "test_" + strings.ToLower(rand.Text())
	execute(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { execute(t, server, "DROP SCHEMA "+schema+" CASCADE") })

	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

func execute(t *testing.T, server, statement string) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context()) // which is cancelled before a cleanup runs
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
