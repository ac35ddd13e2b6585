// Package migrations holds the numbered steps from an empty database to today's schema. A released one is never edited.
//
// A migration in SQL is a file in each database's folder, such as postgres/00005_imports.sql. A migration in Go is one
// file for both databases, such as 00011_imports_in_utf8.go, which adds its function to inGo.
//
// A server that starts applies each migration that its database lacks, in a transaction of its own. An import applies
// all that its export lacks in one transaction. It finds the tables by the CREATE TABLE and DROP TABLE that begin a
// line of SQL. So a migration renames no table and adds no row to an empty one, and one in Go only changes rows.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
)

//go:embed postgres/*.sql sqlite/*.sql
var files embed.FS

// inGo has the migrations that are written in Go, by their numbers.
//
// Their statements must suit both databases, which both take $1, $2 and so on for parameters. PostgreSQL runs no
// statement while the rows of a query are still open. They leave River's tables alone, which may not exist yet, and
// import nothing from this module, since that would change under them.
var inGo = map[int]func(context.Context, *sql.Tx) error{}

// Migration takes a database from the version before its own to that version.
type Migration struct {
	Version int
	// SQL is empty if the migration is written in Go.
	SQL string
	// Apply does the work, in either case.
	Apply func(context.Context, *sql.Tx) error
}

// For returns the migrations for "postgres" or "sqlite", in order from version 1.
func For(database string) ([]Migration, error) {
	paths, err := fs.Glob(files, database+"/*.sql")
	if err != nil {
		return nil, err
	}
	all := make([]Migration, len(paths)+len(inGo))
	for i := range all {
		all[i], err = find(database, i+1)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func find(database string, version int) (Migration, error) {
	if apply := inGo[version]; apply != nil {
		return Migration{Version: version, Apply: apply}, nil
	}
	paths, err := fs.Glob(files, fmt.Sprintf("%s/%05d_*.sql", database, version))
	if err != nil {
		return Migration{}, err
	}
	if len(paths) != 1 {
		return Migration{}, fmt.Errorf("%s has %d migrations with the number %d", database, len(paths), version)
	}
	text, err := files.ReadFile(paths[0])
	if err != nil {
		return Migration{}, err
	}
	apply := func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, string(text))
		return err
	}
	return Migration{Version: version, SQL: string(text), Apply: apply}, nil
}
