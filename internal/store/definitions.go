package store

import (
	"context"

	"gorm.io/gorm"
)

// Definition is one version of a process. It never changes, but may get the file that it lacked, or be reviewed once.
type Definition struct {
	Key       string
	Version   int
	Name      string
	Source    string
	Warnings  string
	CreatedBy string
	CreatedAt Time
	// FileDigest names the [File] that the version was imported from. It is empty if none is kept.
	FileDigest string
	// Unreviewed marks a version from before schema 23 that may have been imported, until [Definitions.Review].
	Unreviewed bool
}

// Definitions keeps the versions of each process, and the BPMN files that they came from.
type Definitions struct{ db *database }

// Add returns [ErrConflict] if that version exists. The receipt may be nil.
func (s *Definitions) Add(ctx context.Context, d Definition, receipt *Receipt) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := tx.Create(&d).Error; err != nil {
			return ifDuplicate(err, ErrConflict)
		}
		return addReceipt(tx, receipt)
	})
}

// Get returns a version of a process, or its latest if version is 0.
func (s *Definitions) Get(ctx context.Context, key string, version int) (Definition, error) {
	var d Definition
	err := s.versions(ctx, key, version).Take(&d).Error
	return d, translate(err)
}

// LatestVersion returns the number of a process's latest version.
func (s *Definitions) LatestVersion(ctx context.Context, key string) (int, error) {
	var d Definition
	err := s.versions(ctx, key, 0).Select("version").Take(&d).Error
	return d.Version, translate(err)
}

func (s *Definitions) versions(ctx context.Context, key string, version int) *gorm.DB {
	query := s.db.read(ctx).Where("key = ?", key)
	if version != 0 {
		return query.Where("version = ?", version)
	}
	return query.Order("version DESC")
}

// List lists the latest version of each process, by key, without its source.
func (s *Definitions) List(ctx context.Context, afterKey string, limit int) ([]Definition, error) {
	var list []Definition
	err := s.db.read(ctx).Omit("source", "warnings").Where("key > ?", afterKey).
		Where("version = (SELECT MAX(version) FROM definitions AS d WHERE d.key = definitions.key)").
		Order("key").Limit(limit).Find(&list).Error
	return list, err
}

// Versions lists the versions of a process, latest first, without their sources.
func (s *Definitions) Versions(ctx context.Context, key string, limit int) ([]Definition, error) {
	var list []Definition
	err := s.versions(ctx, key, 0).Omit("source", "warnings").Limit(limit).Find(&list).Error
	return list, err
}

// Unreviewed lists the keys and numbers of the versions that are yet to be reviewed, by key.
func (s *Definitions) Unreviewed(ctx context.Context) ([]Definition, error) {
	var list []Definition
	err := s.db.read(ctx).Select("key", "version").Where("unreviewed").Order("key, version").Find(&list).Error
	return list, err
}

// Review replaces the source of a version, unless another server has reviewed it first.
func (s *Definitions) Review(ctx context.Context, d Definition) error {
	const review = "UPDATE definitions SET source = ?, unreviewed = FALSE WHERE key = ? AND version = ? AND unreviewed"
	return s.db.write(ctx, func(tx *gorm.DB) error { return tx.Exec(review, d.Source, d.Key, d.Version).Error })
}
