package store

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// rowsPerInsert keeps a statement under both databases' limits on parameters.
const rowsPerInsert = 500

func insert[T any](tx *gorm.DB, rows []T, clauses ...clause.Expression) error {
	for batch := range slices.Chunk(rows, rowsPerInsert) {
		if err := tx.Clauses(clauses...).Create(&batch).Error; err != nil {
			return err
		}
	}
	return nil
}

// insertPlainly is [insert] for the tables that every command writes, which
// cannot afford GORM's reflection. Each row has the values of the columns that into names.
func insertPlainly(tx *gorm.DB, into string, rows [][]any) error {
	if tx.Name() != "postgres" && len(rows) > 0 {
		return insertEach(tx, into, rows)
	}
	for batch := range slices.Chunk(rows, rowsPerInsert) {
		if _, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, into+valuesFor(batch), slices.Concat(batch...)...); err != nil {
			return err
		}
	}
	return nil
}

// insertEach suits SQLite, where a round trip costs nothing and parsing much.
func insertEach(tx *gorm.DB, into string, rows [][]any) error {
	ctx := context.WithoutCancel(tx.Statement.Context) // or the driver starts a goroutine for each row
	statement, err := tx.Statement.ConnPool.PrepareContext(ctx, into+" VALUES (?"+strings.Repeat(", ?", len(rows[0])-1)+")")
	if err != nil {
		return err
	}
	defer statement.Close()
	for _, row := range rows {
		if _, err := statement.ExecContext(ctx, row...); err != nil {
			return err
		}
	}
	return nil
}

// valuesFor returns " VALUES ($1,$2),($3,$4)" for two rows of two.
func valuesFor(rows [][]any) string {
	text, n := []byte(" VALUES "), int64(0)
	for _, row := range rows {
		text = append(text, '(')
		for range row {
			n++
			text = append(strconv.AppendInt(append(text, '$'), n, 10), ',')
		}
		text = append(text[:len(text)-1], ')', ',')
	}
	return string(text[:len(text)-1])
}

func ifDuplicate(err, then error) error {
	if isDuplicate(err) {
		return then
	}
	return err
}
