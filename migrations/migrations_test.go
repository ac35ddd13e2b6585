package migrations_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/migrations"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eachBefore gives a test each database at the version before a migration, and a function that applies the migration.
func eachBefore(t *testing.T, version int, test func(t *testing.T, tx *sql.Tx, migrate func())) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		database, driver, source := "postgres", "pgx", cfg.DatabaseURL
		if source == "" {
			database, driver, source = "sqlite", "sqlite", filepath.Join(cfg.DataDir, "backstitch.db")
		}
		db, err := sql.Open(driver, source)
		must(t, err)
		defer db.Close()
		tx, err := db.BeginTx(t.Context(), nil)
		must(t, err)
		defer tx.Rollback()

		all, err := migrations.For(database)
		must(t, err)
		for _, earlier := range all[:version-1] {
			must(t, earlier.Apply(t.Context(), tx))
		}
		test(t, tx, func() { must(t, all[version-1].Apply(t.Context(), tx)) })
	})
}

func TestBothDatabasesHaveEveryVersion(t *testing.T) {
	postgres, err := migrations.For("postgres")
	must(t, err)
	sqlite, err := migrations.For("sqlite")
	must(t, err)
	if len(postgres) != len(sqlite) {
		t.Errorf("PostgreSQL has %d migrations, and SQLite has %d", len(postgres), len(sqlite))
	}
}
