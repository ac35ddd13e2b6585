package store

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"
)

// ErrLogInUse means that SQLite's write-ahead log could not be emptied, because a long read needs it.
var ErrLogInUse = errors.New("the write-ahead log is in use")

// DropOldPages rids SQLite's files of what has been deleted. It returns [ErrLogInUse]
// after a few seconds. PostgreSQL is left to its own vacuuming.
func (s *Erasures) DropOldPages(ctx context.Context) error {
	if s.db.writer.Name() == "postgres" {
		return nil
	}
	if err := s.clearGaps(ctx); err != nil {
		return err
	}
	// Nobody can write while a checkpoint waits for readers, so it waits in short turns.
	for range 20 {
		var log struct{ Busy bool }
		err := s.withPragma(ctx, "busy_timeout", "100", func(conn *gorm.DB) error {
			return conn.Raw("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&log).Error
		})
		if err != nil || !log.Busy {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return ErrLogInUse
}

// withPragma runs fn on SQLite's writer, outside any transaction, with one setting changed.
func (s *Erasures) withPragma(ctx context.Context, name, value string, fn func(conn *gorm.DB) error) error {
	return s.db.writer.WithContext(ctx).Connection(func(conn *gorm.DB) error {
		conn = conn.WithContext(context.WithoutCancel(ctx))
		var was string
		if err := conn.Raw("PRAGMA " + name).Scan(&was).Error; err != nil {
			return err
		}
		if err := conn.Exec("PRAGMA " + name + " = " + value).Error; err != nil {
			return err
		}
		return errors.Join(fn(conn), conn.Exec("PRAGMA "+name+" = "+was).Error)
	})
}
