package store

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// IsFull reports whether a store's error means that the database's disk has no room.
func IsFull(err error) bool {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() == sqlitelib.SQLITE_FULL || cause.Code() == sqlitelib.SQLITE_IOERR_SHMSIZE
	}
	const diskFull = "53100"
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.Code == diskFull
}

// IsDown reports whether a store's error means that the database cannot serve
// just now, so that the same call may work later. A write that fails so is stored
// whole or not at all, but nobody can say which: only the reply may have been lost.
func IsDown(err error) bool {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return isSQLiteDown(cause.Code())
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return isPostgresDown(cause.Code)
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone)
}

func isSQLiteDown(code int) bool {
	switch primary := code & 0xff; primary {
	case sqlitelib.SQLITE_BUSY, sqlitelib.SQLITE_IOERR, sqlitelib.SQLITE_CANTOPEN,
		sqlitelib.SQLITE_READONLY, sqlitelib.SQLITE_NOMEM:
		return true
	default:
		return false
	}
}

func isPostgresDown(state string) bool {
	for _, prefix := range []string{
		"08",    // the connection failed
		"25006", // it is a standby, as after a failover
		"40",    // a deadlock, or another rollback that was not asked for
		"53",    // out of memory or connections
		"55P03", // a lock was not granted in time
		"57",    // shutting down, starting up, or cancelled by its operator
		"58",    // an I/O error
	} {
		if strings.HasPrefix(state, prefix) {
			return true
		}
	}
	return false
}
