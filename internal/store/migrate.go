package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/pressly/goose/v3"

	"github.com/backstitch-bpm/backstitch/migrations"
)

var errNoStore = errors.New("there is no Backstitch store in that place")

// migrate applies the migrations that the database lacks, each in a transaction.
// The caller holds the lock that keeps other processes from doing the same.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, database string, asItIs bool) error {
	provider, err := newProvider(db, dialect, database)
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	switch {
	case stored > known:
		return tooNew("database", int(stored), int(known))
	case asItIs && stored == 0:
		return errNoStore
	case asItIs && stored < known:
		return fmt.Errorf("the database has schema version %d, and this command does not migrate it to %d: "+
			"use the Backstitch that serves it", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

// newProvider has goose keep the database's version. The migrations apply themselves, as they do in an import.
func newProvider(db *sql.DB, dialect goose.Dialect, database string) (*goose.Provider, error) {
	all, err := migrations.For(database)
	if err != nil {
		return nil, err
	}
	steps := make([]*goose.Migration, len(all))
	for i, migration := range all {
		steps[i] = goose.NewGoMigration(int64(migration.Version), &goose.GoFunc{RunTx: migration.Apply}, nil)
	}
	return goose.NewProvider(dialect, db, nil,
		goose.WithGoMigrations(steps...), goose.WithTableName("schema_versions"), goose.WithDisableGlobalRegistry(true))
}

func tooNew(what string, version, known int) error {
	return fmt.Errorf("the %s has schema version %d, and this program knows only up to %d: use a newer Backstitch",
		what, version, known)
}
