package store

import (
	"context"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// SentForm is a form that a browser has sent. Its answer is empty while it is worked on.
type SentForm struct {
	Digest string `gorm:"primaryKey"`
	Answer string
	SentAt Time
}

// SentForms keeps the answers to forms, for their repeats.
type SentForms struct{ db *database }

// Add stores a form, and reports whether it is the first with its digest.
func (s *SentForms) Add(ctx context.Context, f SentForm) (isFirst bool, err error) {
	err = s.db.write(ctx, func(tx *gorm.DB) error {
		result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&f)
		isFirst = result.RowsAffected == 1
		return result.Error
	})
	return isFirst, err
}

// Get returns a form, or [ErrNotFound].
func (s *SentForms) Get(ctx context.Context, digest string) (SentForm, error) {
	var f SentForm
	err := s.db.read(ctx).Take(&f, "digest = ?", digest).Error
	return f, translate(err)
}

// SetAnswer records how a form was answered.
func (s *SentForms) SetAnswer(ctx context.Context, digest, answer string) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		return tx.Exec("UPDATE sent_forms SET answer = ? WHERE digest = ?", answer, digest).Error
	})
}

// Drop deletes a form.
func (s *SentForms) Drop(ctx context.Context, digest string) error {
	return s.db.write(ctx, func(tx *gorm.DB) error { return tx.Delete(&SentForm{}, "digest = ?", digest).Error })
}

// Prune deletes the forms that were sent before a time.
func (s *SentForms) Prune(ctx context.Context, before Time) error {
	return s.db.write(ctx, func(tx *gorm.DB) error { return tx.Delete(&SentForm{}, "sent_at < ?", before).Error })
}
