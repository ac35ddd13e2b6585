package store

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/backstitch-bpm/backstitch/internal/archive"
)

const (
	// SQLite's driver takes quadratic time to bind a statement's parameters.
	rowsPerSQLiteInsert = 10
	bytesPerInsert      = 4 << 20
)

func restoreTable(tx *gorm.DB, table archive.Table, r *archive.Reader) error {
	types, err := columnTypes(tx, table, r.Schema)
	if err != nil {
		return err
	}
	limit, onPostgres := rowsPerSQLiteInsert, tx.Name() == "postgres"
	if onPostgres {
		limit = rowsPerInsert
	}
	into := "INSERT INTO " + table.Name + " (" + strings.Join(table.Columns, ", ") + ") VALUES "
	err = inBatches(r, limit, func(rows [][]any) error {
		var values []any
		tuples, marks := make([]string, len(rows)), make([]string, len(types))
		for i, row := range rows {
			for j, cell := range row {
				if values, marks[j] = append(values, convert(cell, types[j])), "?"; onPostgres {
					marks[j] = fmt.Sprint("$", len(values))
				}
			}
			tuples[i] = "(" + strings.Join(marks, ",") + ")"
		}
		_, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, into+strings.Join(tuples, ","), values...)
		return err
	})
	if err != nil || !onPostgres {
		return err
	}
	return advanceIdentities(tx, table.Name)
}

// columnTypes returns the database's type for each of an export's columns. Having found
// their names in the database is what makes them safe to put in a statement.
func columnTypes(tx *gorm.DB, table archive.Table, schema int) ([]string, error) {
	// The comment keeps PostgreSQL from reusing a statement that it prepared for another schema's columns.
	rows, err := tx.Raw(fmt.Sprintf("SELECT * FROM %s /* schema %d */ LIMIT 0", table.Name, schema)).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	types := make([]string, len(table.Columns))
	for i, name := range table.Columns {
		j := slices.IndexFunc(columns, func(c *sql.ColumnType) bool { return c.Name() == name })
		if j < 0 {
			return nil, fmt.Errorf("the table has no column %.80q", name)
		}
		types[i] = columns[j].DatabaseTypeName()
	}
	return types, rows.Err()
}

// convert fits a cell to its column: SQLite has no booleans, and lets text be any bytes.
func convert(cell any, columnType string) any {
	if n, ok := cell.(int64); ok && columnType == "BOOL" {
		return n != 0
	}
	if text, ok := cell.([]byte); ok && columnType == "TEXT" {
		return string(text)
	}
	return cell
}

// inBatches hands over the rest of a table's rows, a few at a time.
func inBatches(r *archive.Reader, limit int, use func(rows [][]any) error) error {
	var rows [][]any
	for size := 0; ; {
		row, err := r.Row()
		if err != nil {
			return err
		}
		if len(rows) > 0 && (row == nil || len(rows) == limit || size > bytesPerInsert) {
			if err := use(rows); err != nil {
				return err
			}
			rows, size = nil, 0
		}
		if row == nil {
			return nil
		}
		rows = append(rows, row)
		for _, cell := range row {
			switch v := cell.(type) {
			case string:
				size += len(v)
			case []byte:
				size += len(v)
			}
		}
	}
}

// advanceIdentities has PostgreSQL number new rows after the imported ones, as SQLite does by itself.
func advanceIdentities(tx *gorm.DB, table string) error {
	var columns []string
	const identities = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attidentity <> ''"
	err := tx.Raw(identities, table).Scan(&columns).Error
	for i := 0; i < len(columns) && err == nil; i++ {
		err = tx.Exec("SELECT setval(pg_get_serial_sequence(?, ?), MAX("+columns[i]+")) FROM "+table, table, columns[i]).Error
	}
	return err
}
