package store

import (
	"context"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Draft is what one person has typed into the form of one execution.
type Draft struct {
	CaseID    string `gorm:"primaryKey"`
	Execution int    `gorm:"primaryKey;autoIncrement:false"`
	UserName  string `gorm:"primaryKey"`
	Form      string
	SavedAt   Time
}

// Drafts keeps what people have typed and not yet sent.
type Drafts struct{ db *database }

// Save stores a draft in place of any earlier one.
func (s *Drafts) Save(ctx context.Context, d Draft) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&d).Error
	})
}

// Get returns a draft, or [ErrNotFound].
func (s *Drafts) Get(ctx context.Context, userName, caseID string, execution int) (Draft, error) {
	var d Draft
	err := s.db.read(ctx).Take(&d, "case_id = ? AND execution = ? AND user_name = ?", caseID, execution, userName).Error
	return d, translate(err)
}

// List lists a user's drafts, latest first, without their forms.
func (s *Drafts) List(ctx context.Context, userName string, limit int) ([]Draft, error) {
	var list []Draft
	err := s.db.read(ctx).Omit("form").Where("user_name = ?", userName).
		Order("saved_at DESC").Limit(limit).Find(&list).Error
	return list, err
}

// Drop deletes one person's draft for an execution, or everyone's if userName is empty.
func (s *Drafts) Drop(ctx context.Context, userName, caseID string, execution int) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		return tx.Scopes(equal("user_name", userName)).
			Delete(&Draft{}, "case_id = ? AND execution = ?", caseID, execution).Error
	})
}

// Prune deletes the drafts that were last saved before a time.
func (s *Drafts) Prune(ctx context.Context, before Time) error {
	return s.db.write(ctx, func(tx *gorm.DB) error { return tx.Delete(&Draft{}, "saved_at < ?", before).Error })
}
