package store

import (
	"context"

	"gorm.io/gorm"
)

// Definition is one version of a process. It never changes.
type Definition struct {
	Key       string
	Version   int
	Name      string
	Source    string
	Warnings  string
	CreatedBy string
	CreatedAt Time
}

// AddDefinition returns [ErrConflict] if that version exists. The receipt may be nil.
func (s *Store) AddDefinition(ctx context.Context, d Definition, receipt *Receipt) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		if err := tx.Create(&d).Error; err != nil {
			return ifDuplicate(err, ErrConflict)
		}
		return addReceipt(tx, receipt)
	})
}

// Definition returns a version of a process, or its latest if version is 0.
func (s *Store) Definition(ctx context.Context, key string, version int) (Definition, error) {
	var d Definition
	err := s.versions(ctx, key, version).Take(&d).Error
	return d, translate(err)
}

// LatestVersion returns the number of a process's latest version.
func (s *Store) LatestVersion(ctx context.Context, key string) (int, error) {
	var d Definition
	err := s.versions(ctx, key, 0).Select("version").Take(&d).Error
	return d.Version, translate(err)
}

func (s *Store) versions(ctx context.Context, key string, version int) *gorm.DB {
	query := s.read(ctx).Where("key = ?", key)
	if version != 0 {
		return query.Where("version = ?", version)
	}
	return query.Order("version DESC")
}

// Definitions lists the latest version of each process, by key, without its source.
func (s *Store) Definitions(ctx context.Context, afterKey string, limit int) ([]Definition, error) {
	var list []Definition
	err := s.read(ctx).Omit("source", "warnings").Where("key > ?", afterKey).
		Where("version = (SELECT MAX(version) FROM definitions AS d WHERE d.key = definitions.key)").
		Order("key").Limit(limit).Find(&list).Error
	return list, err
}
