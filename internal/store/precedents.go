package store

import (
	"context"

	"gorm.io/gorm"
)

// Precedent is a resolved incident, as later ones are compared with it.
type Precedent struct {
	Ref
	Incident                    int
	Activity, Code, Problem     string
	Remedy, PointActivity, Note string
	Outcome                     string
	ResolvedAt                  Time

	// These are an operator's, and are not in the log.
	Annotation, AnnotatedBy string
	RetiredAt               Time
}

// Precedents lists a definition's latest precedents that are not retired, newest first.
func (s *Store) Precedents(ctx context.Context, definition string, limit int) (rows []Precedent, err error) {
	err = s.read(ctx).Where("definition = ? AND retired_at IS NULL", definition).Order("resolved_at DESC").Limit(limit).Find(&rows).Error
	return rows, err
}

// CasePrecedents lists the precedents that one case has set.
func (s *Store) CasePrecedents(ctx context.Context, caseID string) (rows []Precedent, err error) {
	err = s.read(ctx).Where("case_id = ?", caseID).Order("incident").Find(&rows).Error
	return rows, err
}

// AnnotatePrecedent stores an operator's part of a precedent.
func (s *Store) AnnotatePrecedent(ctx context.Context, p Precedent) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		const annotate = "UPDATE precedents SET annotation = ?, annotated_by = ?, retired_at = ? WHERE case_id = ? AND incident = ?"
		return affected(tx.Exec(annotate, p.Annotation, p.AnnotatedBy, p.RetiredAt, p.CaseID, p.Incident))
	})
}
