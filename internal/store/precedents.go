package store

import (
	"context"

	"gorm.io/gorm"
)

// Precedent is a resolved incident, as later ones are compared with it.
type Precedent struct {
	Ref
	Incident       int
	Activity, Code string
	// Values are those by which incidents are compared.
	Values                      string `gorm:"column:problem"`
	Remedy, PointActivity, Note string
	Outcome                     string
	ResolvedAt                  Time

	// These are an operator's, and are not in the log.
	Annotation, AnnotatedBy string
	RetiredBy               string
	RetiredAt               Time
}

// Precedents reads the resolved incidents, and keeps what operators say of them.
type Precedents struct{ db *database }

// Latest lists a definition's latest precedents that are not retired, newest first.
func (s *Precedents) Latest(ctx context.Context, definition string, limit int) (rows []Precedent, err error) {
	err = s.db.read(ctx).Where("definition = ? AND retired_at IS NULL", definition).
		Order("resolved_at DESC").Limit(limit).Find(&rows).Error
	return rows, err
}

// OutcomeCount is how many precedents had one outcome after one remedy.
type OutcomeCount struct {
	Remedy, PointActivity, Outcome string
	Precedents                     int
}

// Outcomes counts those of the precedents of [Precedents.Latest] that have an activity
// and a code. The counts of one remedy and point are next to each other.
func (s *Precedents) Outcomes(
	ctx context.Context, definition, activity, code string, limit int,
) (counts []OutcomeCount, err error) {
	const query = `SELECT remedy, point_activity, outcome, COUNT(*) AS precedents
		FROM (SELECT activity, code, remedy, point_activity, outcome FROM precedents
			WHERE definition = ? AND retired_at IS NULL ORDER BY resolved_at DESC LIMIT ?) AS latest
		WHERE activity = ? AND code = ?
		GROUP BY remedy, point_activity, outcome ORDER BY remedy, point_activity`
	err = s.db.read(ctx).Raw(query, definition, limit, activity, code).Scan(&counts).Error
	return counts, err
}

// OfCase lists the precedents that one case has set.
func (s *Precedents) OfCase(ctx context.Context, caseID string) (rows []Precedent, err error) {
	err = s.db.read(ctx).Where("case_id = ?", caseID).Order("incident").Find(&rows).Error
	return rows, err
}

// Annotate changes an operator's part of a precedent from was to p.
// It returns [ErrNotFound] if someone else has changed that part meanwhile.
func (s *Precedents) Annotate(ctx context.Context, was, p Precedent) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		const annotate = `UPDATE precedents SET annotation = ?, annotated_by = ?, retired_by = ?, retired_at = ?
			WHERE case_id = ? AND incident = ? AND annotation = ? AND annotated_by = ? AND (retired_at IS NULL) = ?`
		return affected(tx.Exec(annotate, p.Annotation, p.AnnotatedBy, p.RetiredBy, p.RetiredAt,
			p.CaseID, p.Incident, was.Annotation, was.AnnotatedBy, was.RetiredAt.IsZero()))
	})
}
