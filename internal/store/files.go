package store

import (
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// ErrFileGone means that a change names a file which is not stored. Nothing was stored.
var ErrFileGone = errors.New("a file is not stored")

// UploadedFile is a content as one caller has uploaded it under one name.
type UploadedFile struct {
	ID         string
	Name       string
	Size       int64
	MediaType  string
	SHA256     string `gorm:"column:sha256"`
	UploadedBy string
	// KeptUntil is the time up to which it stays even if nothing uses it.
	KeptUntil Time
}

// TableName names the table for GORM.
func (UploadedFile) TableName() string { return "files" }

// FileChunk is a piece of an upload. An upload's chunks are numbered from 0.
type FileChunk struct {
	Upload   string
	Number   int
	StoredAt Time
	Bytes    []byte
}

// CaseFile says that a case's log names a file.
type CaseFile struct{ CaseID, FileID string }

func (f CaseFile) caseID() string { return f.CaseID }

// Files keeps uploaded files, and each content once.
type Files struct{ db *database }

// AddChunk stores a chunk of an upload that is still under way.
func (s *Files) AddChunk(ctx context.Context, chunk FileChunk) error {
	return s.db.write(ctx, func(tx *gorm.DB) error { return tx.Create(&chunk).Error })
}

// Add ends an upload with its last chunk, and reports whether the content is new. If it is not, the upload's
// chunks are of no use. A file that is stored already gets the new KeptUntil, unless its own is at least enough.
func (s *Files) Add(ctx context.Context, file UploadedFile, last FileChunk, enough Time) (isNew bool, err error) {
	err = s.db.write(ctx, func(tx *gorm.DB) error {
		if err := lockContents(tx); err != nil {
			return err
		}
		const addContent = "INSERT INTO file_contents (sha256, upload) VALUES (?, ?) ON CONFLICT DO NOTHING"
		content := tx.Exec(addContent, file.SHA256, last.Upload)
		if content.Error != nil {
			return content.Error
		}
		isNew = content.RowsAffected == 1
		if isNew && len(last.Bytes) > 0 {
			if err := tx.Create(&last).Error; err != nil {
				return err
			}
		}
		return tx.Clauses(clause.OnConflict{
			Columns:   []clause.Column{{Name: "id"}},
			DoUpdates: clause.AssignmentColumns([]string{"kept_until"}),
			Where:     clause.Where{Exprs: []clause.Expression{gorm.Expr("files.kept_until < ?", enough)}},
		}).Create(&file).Error
	})
	return isNew, err
}

// lockContents keeps an upload from relying on a content that is being removed. It holds up no reader.
func lockContents(tx *gorm.DB) error { return lockTable(tx, "file_contents") }

// Find returns those of the files that are stored, by id.
func (s *Files) Find(ctx context.Context, ids []string) (map[string]UploadedFile, error) {
	found := make(map[string]UploadedFile, len(ids))
	for some := range slices.Chunk(ids, rowsPerInsert) {
		var files []UploadedFile
		if err := s.db.read(ctx).Where("id IN ?", some).Find(&files).Error; err != nil {
			return nil, err
		}
		for _, f := range files {
			found[f.ID] = f
		}
	}
	return found, nil
}

// IsInCase reports whether a case's log names a file.
func (s *Files) IsInCase(ctx context.Context, caseID, id string) (bool, error) {
	var n int64
	err := s.db.read(ctx).Model(&CaseFile{}).Where("case_id = ? AND file_id = ?", caseID, id).Count(&n).Error
	return n > 0, err
}

// Chunk returns a piece of a content, or [ErrNotFound].
func (s *Files) Chunk(ctx context.Context, sha256 string, number int) ([]byte, error) {
	var chunk FileChunk
	const ofContent = "upload = (SELECT upload FROM file_contents WHERE sha256 = ?) AND number = ?"
	err := s.db.read(ctx).Take(&chunk, ofContent, sha256, number).Error
	return chunk.Bytes, translate(err)
}

// List lists files in the order of their contents' hashes and then their ids, from after the given one.
func (s *Files) List(ctx context.Context, after UploadedFile, limit int) (files []UploadedFile, err error) {
	err = s.db.read(ctx).Where("(sha256, id) > (?, ?)", after.SHA256, after.ID).
		Order("sha256, id").Limit(limit).Find(&files).Error
	return files, err
}

func addCaseFiles(tx *gorm.DB, rows []CaseFile) error {
	err := insert(tx, rows, clause.OnConflict{DoNothing: true})
	if isPostgresMissingParent(err) || isSQLiteMissingParent(err) {
		return ErrFileGone
	}
	return err
}
