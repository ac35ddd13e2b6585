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

// Add stores a draft, and reports whether there was none.
func (s *Drafts) Add(ctx context.Context, d Draft) (added bool, err error) {
	err = s.db.write(ctx, func(tx *gorm.DB) error {
		result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&d)
		added = result.RowsAffected == 1
		return result.Error
	})
	return added, err
}

// Replace stores a draft in place of one that has the form was, and reports whether there was such a one.
func (s *Drafts) Replace(ctx context.Context, d Draft, was string) (replaced bool, err error) {
	const replace = `UPDATE drafts SET form = ?, saved_at = ?
		WHERE case_id = ? AND execution = ? AND user_name = ? AND form = ?`
	err = s.db.write(ctx, func(tx *gorm.DB) error {
		result := tx.Exec(replace, d.Form, d.SavedAt, d.CaseID, d.Execution, d.UserName, was)
		replaced = result.RowsAffected == 1
		return result.Error
	})
	return replaced, err
}

// Get returns a draft, or [ErrNotFound].
func (s *Drafts) Get(ctx context.Context, userName, caseID string, execution int) (Draft, error) {
	var d Draft
	err := s.db.read(ctx).Take(&d, "case_id = ? AND execution = ? AND user_name = ?", caseID, execution, userName).Error
	return d, translate(err)
}

// List lists a user's drafts in a case, or in all if caseID is empty. They are latest first, and have no forms.
func (s *Drafts) List(ctx context.Context, userName, caseID string, limit int) ([]Draft, error) {
	var list []Draft
	err := s.db.read(ctx).Omit("form").Where("user_name = ?", userName).Scopes(equal("case_id", caseID)).
		Order("saved_at DESC").Limit(limit).Find(&list).Error
	return list, err
}

// InCase returns all of one person's drafts in a case.
func (s *Drafts) InCase(ctx context.Context, userName, caseID string) (list []Draft, err error) {
	err = s.db.read(ctx).Find(&list, "case_id = ? AND user_name = ?", caseID, userName).Error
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
