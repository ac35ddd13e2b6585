package store

import (
	"context"
	"database/sql"

	"gorm.io/gorm"
)

// prepareWrites is for SQLite, where parsing costs much and a round trip nothing.
// It cannot wait for a statement's first use, when a transaction has the writer's only connection.
func (s *Store) prepareWrites(ctx context.Context, writer *sql.DB) (err error) {
	s.writes = map[string]*sql.Stmt{}
	for _, text := range []string{eventsTable.insert, hooksTable.insert, casesTable.insert, selectListeners} {
		if s.writes[text], err = writer.PrepareContext(ctx, text); err != nil { //nolint:sqlclosecheck // it is closed with the pool
			return err
		}
	}
	return nil
}

// inWriter returns a statement of [Store.prepareWrites] for use in tx, which closes it.
func (s *Store) inWriter(tx *gorm.DB, text string) *sql.Stmt {
	return tx.Statement.ConnPool.(*sql.Tx).StmtContext(tx.Statement.Context, s.writes[text])
}

// queryInWriter runs a query of [Store.prepareWrites] on either database.
func (s *Store) queryInWriter(tx *gorm.DB, text string) (*sql.Rows, error) {
	if tx.Name() == "postgres" {
		return tx.Statement.ConnPool.QueryContext(tx.Statement.Context, text)
	}
	return s.inWriter(tx, text).QueryContext(context.WithoutCancel(tx.Statement.Context)) //nolint:sqlclosecheck // tx closes the statement
}
