package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// database is the connections that all the parts of a [Store] share.
type database struct {
	// On PostgreSQL these are one pool.
	reader, writer *gorm.DB
	pools          []*sql.DB
	intercept      func(driver.Connector) driver.Connector
	// prepared has the statements of [database.readPlainly], by their text.
	prepared sync.Map
	// writes has the statements that SQLite's writer runs for nearly every commit, by their text.
	writes map[string]*sql.Stmt
}

// openPool returns connections that the store closes.
func (db *database) openPool(connector driver.Connector, size int) *sql.DB {
	if db.intercept != nil {
		connector = db.intercept(connector)
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	db.pools = append(db.pools, pool)
	return pool
}

// read returns a handle that sees every committed write. On SQLite it cannot write.
func (db *database) read(ctx context.Context) *gorm.DB { return db.reader.WithContext(ctx) }

// write runs fn in one transaction, which an error rolls back. SQLite has a
// single writer, so a write inside fn would wait for itself: use tx.
func (db *database) write(ctx context.Context, fn func(tx *gorm.DB) error) error {
	return db.writer.WithContext(ctx).Transaction(fn)
}

// snapshot runs fn on the store as it is at fn's first query. It holds up no writer.
func (db *database) snapshot(ctx context.Context, fn func(tx *gorm.DB) error) error {
	return db.read(ctx).Transaction(fn, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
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
