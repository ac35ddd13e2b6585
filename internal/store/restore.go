package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/backstitch-bpm/backstitch/internal/archive"
)

// Restore fills an empty store from an export, in one transaction. An export of an
// older schema is loaded into that schema, and then migrated as its own store would have been.
func (s *Store) Restore(ctx context.Context, file io.Reader) error {
	schema, err := schemaOf(s.db.writer)
	if err != nil {
		return err
	}
	r, err := archive.NewReader(file)
	if err != nil {
		return err
	}
	if r.Schema > len(schema) {
		return tooNew("export", r.Schema, len(schema))
	}
	then, since := schema[:r.Schema], schema[r.Schema:]
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := claimEmpty(tx, schema.tables()); err != nil {
			return err
		}
		if len(since) > 0 {
			if err := replaceSchema(tx, schema, then); err != nil {
				return fmt.Errorf("go back to schema version %d: %w", r.Schema, err)
			}
		}
		if err := s.load(tx, r, then.tables()); err != nil {
			if ctx.Err() != nil || errors.Is(err, archive.ErrDamaged) {
				return err
			}
			return cmp.Or(r.Check(), err) // damage can show first as a row that does not fit
		}
		if err := since.apply(tx); err != nil {
			return fmt.Errorf("migrate from schema version %d: %w", r.Schema, err)
		}
		return analyze(tx, schema.tables())
	})
}

// claimEmpty keeps other writers out, and refuses a store that holds anything but the link that a new server prints.
func claimEmpty(tx *gorm.DB, tables []string) error {
	for _, table := range tables {
		var found []int
		if err := lockTable(tx, table); err != nil {
			return err
		}
		if err := tx.Raw("SELECT 1 FROM " + table + " LIMIT 1").Scan(&found).Error; err != nil {
			return err
		}
		if len(found) > 0 && table != "links" {
			return fmt.Errorf("the store is not empty (it has rows in %s): import into a new folder or database", table)
		}
	}
	return tx.Exec("DELETE FROM links").Error
}

func replaceSchema(tx *gorm.DB, current, older schema) error {
	for _, table := range slices.Backward(current.tables()) {
		if err := tx.Exec("DROP TABLE " + table).Error; err != nil {
			return err
		}
	}
	return older.apply(tx)
}

// load expects each of the tables once, and the jobs.
func (s *Store) load(tx *gorm.DB, r *archive.Reader, tables []string) error {
	for awaited := slices.Concat(tables, []string{jobsTable.Name}); ; {
		table, err := r.Table()
		i := slices.Index(awaited, table.Name)
		switch {
		case err == io.EOF && len(awaited) == 0: //nolint:errorlint // one that is wrapped is damage
			return nil
		case err == io.EOF: //nolint:errorlint // as above
			return fmt.Errorf("the export lacks the table %s", awaited[0])
		case err != nil:
			return err
		case i < 0:
			return fmt.Errorf("the export has a table %.80q that does not belong to schema version %d", table.Name, r.Schema)
		case table.Name == jobsTable.Name:
			err = s.Jobs.restore(tx, table, r)
		default:
			err = restoreTable(tx, table, r)
		}
		if err != nil {
			return fmt.Errorf("import %s: %w", table.Name, err)
		}
		awaited = slices.Delete(awaited, i, i+1)
	}
}

// analyze spares PostgreSQL's planner from taking the tables for empty until its next vacuum.
func analyze(tx *gorm.DB, tables []string) error {
	if tx.Name() != "postgres" {
		return nil
	}
	return tx.Exec("ANALYZE " + strings.Join(tables, ", ")).Error
}
