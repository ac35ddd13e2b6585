package store

import (
	"context"
	"fmt"
	"io"

	"gorm.io/gorm"

	"github.com/backstitch-bpm/backstitch/internal/archive"
)

// Dump writes an export of all that the store holds, as of one moment, while others go on
// writing. It calls progress as rows are written, and returns their number.
func (s *Store) Dump(ctx context.Context, file io.Writer, progress func(done, total int64)) (done int64, err error) {
	schema, err := schemaOf(s.db.reader)
	if err != nil {
		return 0, err
	}
	err = s.db.snapshot(ctx, func(tx *gorm.DB) error {
		var version int
		if err := tx.Raw("SELECT MAX(version_id) FROM schema_versions").Scan(&version).Error; err != nil {
			return err
		}
		if version != len(schema) { // a newer replica has started since the store was opened
			return tooNew("database", version, len(schema))
		}
		total, err := countRows(tx, schema.tables())
		if err != nil {
			return err
		}
		w, err := archive.NewWriter(file, version)
		if err != nil {
			return err
		}
		for _, table := range schema.tables() {
			if err := dumpTable(tx, w, table, func() { done++; progress(done, total) }); err != nil {
				return fmt.Errorf("export %s: %w", table, err)
			}
		}
		if err := s.Jobs.dump(tx, w); err != nil {
			return fmt.Errorf("export the jobs: %w", err)
		}
		return w.Finish()
	})
	return done, err
}

func countRows(tx *gorm.DB, tables []string) (total int64, err error) {
	for _, table := range tables {
		var rows int64
		if err := tx.Table(table).Count(&rows).Error; err != nil {
			return 0, err
		}
		total += rows
	}
	return total, nil
}

func dumpTable(tx *gorm.DB, w *archive.Writer, table string, written func()) error {
	query := tx.Table(table)
	if table == eventsTable.name { // without storedIn
		query = query.Select(eventsTable.columns)
	}
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	if err := w.Table(archive.Table{Name: table, Columns: columns}); err != nil {
		return err
	}
	cells := make([]any, len(columns))
	places := make([]any, len(columns))
	for i := range cells {
		places[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return err
		}
		if err := w.Row(cells); err != nil {
			return err
		}
		written()
	}
	return rows.Err()
}
