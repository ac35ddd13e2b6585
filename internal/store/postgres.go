package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
)

// postgresConnections lets four replicas share a server with default settings.
const postgresConnections = 20

func (s *Store) openPostgres(ctx context.Context, databaseURL string, asItIs bool) error {
	cfg, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		// The parser's error quotes the URL, and cannot always find the password in a malformed one.
		return errors.New("the database URL is not valid: it should look like " +
			"postgres://USER:PASSWORD@HOST:5432/DATABASE, with special characters percent-encoded")
	}
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	pool := s.db.openPool(stdlib.GetConnector(*cfg.ConnConfig.Copy()), postgresConnections)
	pool.SetConnMaxLifetime(time.Hour)

	// Goose's own lock does not cover the creation of its table, and is polled.
	turn, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("cannot reach PostgreSQL: %w", err)
	}
	defer turn.Rollback()
	const lock = "SELECT pg_advisory_xact_lock(hashtext('backstitch.migrate'), hashtext(current_schema()))"
	if _, err := turn.ExecContext(ctx, lock); err != nil {
		return fmt.Errorf("wait for other migrations: %w", err)
	}
	if err := migrate(ctx, pool, goose.DialectPostgres, "postgres", asItIs); err != nil {
		return err
	}
	cfg.MinConns = 0
	cfg.MaxConns = 1
	if s.listener, err = pgxpool.NewWithConfig(ctx, cfg); err != nil {
		return err
	}
	if err := s.Jobs.open(ctx, riverdatabasesql.NewWithPgxListener(pool, s.listener)); err != nil {
		return err
	}
	s.db.writer, err = openGORM(postgres.New(postgres.Config{Conn: pool}))
	s.db.reader = s.db.writer
	s.Log.appends.overlaps = true
	return err
}

// lockTable keeps other writers out of a table until tx ends. On SQLite every
// transaction does that already.
func lockTable(tx *gorm.DB, table string) error {
	if tx.Name() != "postgres" {
		return nil
	}
	return tx.Exec("LOCK TABLE " + table + " IN SHARE ROW EXCLUSIVE MODE").Error
}

func isPostgresDuplicate(err error) bool {
	const uniqueViolation = "23505"
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.Code == uniqueViolation
}

func isPostgresMissingParent(err error) bool {
	const foreignKeyViolation = "23503"
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.Code == foreignKeyViolation
}

// wasRolledBack reports whether PostgreSQL itself said that a statement failed. With
// any other error, such as a lost connection, the statement may have been committed.
func wasRolledBack(err error) bool {
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.SeverityUnlocalized == "ERROR"
}
