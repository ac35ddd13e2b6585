package store

import (
	"slices"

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

func ifDuplicate(err, then error) error {
	if isDuplicate(err) {
		return then
	}
	return err
}
