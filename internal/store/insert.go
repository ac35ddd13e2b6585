package store

import (
	"slices"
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

// valuesOf completes an INSERT with rows. The tables that every command writes
// use it in place of [insert], whose reflection they cannot afford.
func valuesOf[T any](into string, rows []T, columns func(T) []any) (statement string, values []any) {
	for _, row := range rows {
		values = append(values, columns(row)...)
	}
	marks := ", (?" + strings.Repeat(", ?", len(values)/len(rows)-1) + ")"
	return into + " VALUES" + strings.Repeat(marks, len(rows))[1:], values
}

func ifDuplicate(err, then error) error {
	if isDuplicate(err) {
		return then
	}
	return err
}
