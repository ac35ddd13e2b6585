package store

import (
	"context"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Import is the BPMN file and the overlay that a definition was last made from.
type Import struct {
	Key     string `gorm:"primaryKey"`
	File    []byte
	Overlay string
}

// Import returns [ErrNotFound] for a definition that was never imported.
func (s *Definitions) Import(ctx context.Context, key string) (Import, error) {
	var i Import
	err := s.db.read(ctx).Take(&i, "key = ?", key).Error
	return i, translate(err)
}

// AddImports replaces imports and adds the versions that they gave, all or none.
// It returns [ErrConflict] if one of the versions exists. The receipt may be nil.
func (s *Definitions) AddImports(ctx context.Context, imports []Import, versions []Definition, receipt *Receipt) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		for _, i := range imports {
			if err := tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&i).Error; err != nil {
				return err
			}
		}
		for _, d := range versions {
			if err := tx.Create(&d).Error; err != nil {
				return ifDuplicate(err, ErrConflict)
			}
		}
		return addReceipt(tx, receipt)
	})
}
