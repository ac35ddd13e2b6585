// Package store keeps Backstitch's data in SQLite or PostgreSQL, with the same
// behaviour on both. It is the only package that knows SQL.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

var (
	// ErrNotFound means that no row has the key.
	ErrNotFound = errors.New("not found")
	// ErrDuplicate means that another row has the key. Nothing was stored.
	ErrDuplicate = errors.New("already stored")
)

// Config says where the data is. Exactly one of DataDir and DatabaseURL is set.
type Config struct {
	// DataDir is the folder of a SQLite database. It is created if need be.
	DataDir string
	// DatabaseURL names a PostgreSQL database.
	DatabaseURL string
	// Intercept, if set, stands between the store and its database. Tests make statements fail with it.
	Intercept func(driver.Connector) driver.Connector
	// AsItIs refuses a store that would have to be created or migrated.
	AsItIs bool
}

// Store is an open database. It is safe for concurrent use, and other processes
// may have the same database open.
type Store struct {
	// On PostgreSQL these are one pool.
	reader, writer *gorm.DB
	pools          []*sql.DB
	intercept      func(driver.Connector) driver.Connector
	// prepared has the statements of [Store.readPlainly], by their text.
	prepared sync.Map
	// writes has the statements that SQLite's writer runs for nearly every commit, by their text.
	writes  map[string]*sql.Stmt
	appends appendQueue

	jobDriver riverdriver.Driver[*sql.Tx]
	// jobQueuer only inserts jobs, and is never started.
	jobQueuer *JobClient
	// listener is where River hears of new jobs on PostgreSQL. It connects only if jobs are worked.
	listener *pgxpool.Pool
}

// Open connects to the database and brings its schema up to date. Processes
// that start together take turns. No error holds the database's password.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	s := &Store{intercept: cfg.Intercept}
	var err error
	switch {
	case (cfg.DataDir == "") == (cfg.DatabaseURL == ""):
		err = errors.New("give either a data folder or a database URL")
	case cfg.DatabaseURL != "":
		err = s.openPostgres(ctx, cfg.DatabaseURL, cfg.AsItIs)
	default:
		if err = s.openSQLite(ctx, cfg.DataDir, cfg.AsItIs); err != nil {
			err = fmt.Errorf("cannot use the data folder %s: %w", cfg.DataDir, err)
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// openPool returns connections that the store closes.
func (s *Store) openPool(connector driver.Connector, size int) *sql.DB {
	if s.intercept != nil {
		connector = s.intercept(connector)
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	s.pools = append(s.pools, pool)
	return pool
}

// Close waits for running statements and disconnects.
func (s *Store) Close() error {
	if s.listener != nil {
		s.listener.Close()
	}
	var err error
	for _, pool := range s.pools {
		err = errors.Join(err, pool.Close())
	}
	return err
}

// Ping returns an error if the database does not answer.
func (s *Store) Ping(ctx context.Context) error { return s.read(ctx).Exec("SELECT 1").Error }

// read returns a handle that sees every committed write. On SQLite it cannot write.
func (s *Store) read(ctx context.Context) *gorm.DB { return s.reader.WithContext(ctx) }

// write runs fn in one transaction, which an error rolls back. SQLite has a
// single writer, so a write inside fn would wait for itself: use tx.
func (s *Store) write(ctx context.Context, fn func(tx *gorm.DB) error) error {
	return s.writer.WithContext(ctx).Transaction(fn)
}

// openGORM turns GORM's log off, because it would print the values in a statement.
func openGORM(dialector gorm.Dialector) (*gorm.DB, error) {
	return gorm.Open(dialector, &gorm.Config{
		Logger:                 logger.Discard,
		SkipDefaultTransaction: true,
		DisableAutomaticPing:   true,
	})
}

// isDuplicate reports whether err is the breach of a primary key or unique index.
func isDuplicate(err error) bool { return isPostgresDuplicate(err) || isSQLiteDuplicate(err) }

// translate turns the drivers' errors into [ErrNotFound] and [ErrDuplicate].
func translate(err error) error {
	switch {
	case errors.Is(err, gorm.ErrRecordNotFound):
		return ErrNotFound
	case isDuplicate(err):
		return ErrDuplicate
	default:
		return err
	}
}

// affected returns a statement's error, or [ErrNotFound] if it matched no row.
func affected(result *gorm.DB) error {
	if result.Error == nil && result.RowsAffected == 0 {
		return ErrNotFound
	}
	return result.Error
}
