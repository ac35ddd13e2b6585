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
	// Revision is 1 at first, and each change raises it by one.
	Revision int
}

// File is a BPMN file that versions were made from.
type File struct {
	Digest  string
	Content []byte
}

// TableName is for gorm.
func (File) TableName() string { return "bpmn_files" }

// ImportChange is what importing one file stores.
type ImportChange struct {
	File File
	// Imports each replace the revision before their own.
	Imports []Import
	// Versions are new.
	Versions []Definition
	// Matched are stored versions that have no file, and that this one gives exactly. It becomes theirs.
	Matched []Definition
}

// Import returns [ErrNotFound] for a definition that was never imported.
func (s *Definitions) Import(ctx context.Context, key string) (Import, error) {
	var i Import
	err := s.db.read(ctx).Take(&i, "key = ?", key).Error
	return i, translate(err)
}

// FileDigest returns the digest of a version's file, or "" if it has none.
func (s *Definitions) FileDigest(ctx context.Context, key string, version int) (string, error) {
	var d Definition
	err := s.versions(ctx, key, version).Select("file_digest").Take(&d).Error
	return d.FileDigest, translate(err)
}

// File returns the content of the file with that digest.
func (s *Definitions) File(ctx context.Context, digest string) ([]byte, error) {
	var f File
	err := s.db.read(ctx).Take(&f, "digest = ?", digest).Error
	return f.Content, translate(err)
}

// AddImports stores all of a change or none. It returns [ErrConflict] if one of the
// versions exists, or one of the imports has changed. The receipt may be nil.
func (s *Definitions) AddImports(ctx context.Context, c ImportChange, receipt *Receipt) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		for _, i := range c.Imports {
			if err := putImport(tx, i); err != nil {
				return err
			}
		}
		if len(c.Versions)+len(c.Matched) > 0 {
			if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&c.File).Error; err != nil {
				return err
			}
		}
		for _, d := range c.Versions {
			d.FileDigest = c.File.Digest
			if err := tx.Create(&d).Error; err != nil {
				return ifDuplicate(err, ErrConflict)
			}
		}
		for _, d := range c.Matched {
			const attach = "UPDATE definitions SET file_digest = ? WHERE key = ? AND version = ? AND file_digest = ''"
			if err := tx.Exec(attach, c.File.Digest, d.Key, d.Version).Error; err != nil {
				return err
			}
		}
		return addReceipt(tx, receipt)
	})
}

func putImport(tx *gorm.DB, i Import) error {
	if i.Revision == 1 {
		return ifDuplicate(tx.Create(&i).Error, ErrConflict)
	}
	updated := tx.Model(&i).Where("revision = ?", i.Revision-1).Updates(&i)
	if updated.Error == nil && updated.RowsAffected == 0 {
		return ErrConflict
	}
	return updated.Error
}
