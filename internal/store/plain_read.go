package store

import (
	"context"
	"database/sql"
)

// readPlainly calls scan for each row of a query that is too frequent for GORM's reflection.
func (db *database) readPlainly(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.query(ctx, query, args)
	if err != nil {
		return err
	}
	return scanEach(rows, scan)
}

func scanEach(rows *sql.Rows, scan func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// query prepares each text once on SQLite. PostgreSQL's driver does that by itself.
func (db *database) query(ctx context.Context, query string, args []any) (*sql.Rows, error) {
	pool := db.reader.Statement.ConnPool
	if db.reader.Name() == "postgres" {
		return pool.QueryContext(ctx, query, args...)
	}
	statement, found := db.prepared.Load(query)
	if !found {
		prepared, err := pool.PrepareContext(ctx, query) // it is closed with the pool
		if err != nil {
			return nil, err
		}
		statement, _ = db.prepared.LoadOrStore(query, prepared)
	}
	return statement.(*sql.Stmt).QueryContext(ctx, args...)
}
