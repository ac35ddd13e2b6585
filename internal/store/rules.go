package store

import (
	"context"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Firing is a row of the list of what rules have done.
type Firing struct {
	Ref
	Number      int
	Rule, Error string
	FiredAt     Time
}

// Notification is a rule's message to a role or a group.
type Notification struct {
	Ref
	Number                  int
	Rule, Audience, Message string
	SentAt                  Time
	DismissedBy             string
}

// Position returns the row's place in its list.
func (f Firing) Position() Position {
	return Position{Time: f.FiredAt.UnixMicro(), CaseID: f.CaseID, Number: f.Number}
}

// Position returns the row's place in its list.
func (n Notification) Position() Position {
	return Position{Time: n.SentAt.UnixMicro(), CaseID: n.CaseID, Number: n.Number}
}

// Firings lists firings, newest first. The filter's activity is a rule, and its status "fired" or "failed".
func (s *Store) Firings(ctx context.Context, f Filter) (rows []Firing, err error) {
	query := s.list(ctx, f, "fired_at").Scopes(equal("rule", f.Activity), isEmptyIf("error", f.Status, "fired"), newestFirst("fired_at", f.After))
	err = query.Find(&rows).Error
	return rows, err
}

// Notifications lists notifications, newest first. The filter's groups are audiences, and its status is "new" or "dismissed".
func (s *Store) Notifications(ctx context.Context, f Filter) (rows []Notification, err error) {
	query := s.list(ctx, f, "sent_at").Scopes(isEmptyIf("dismissed_by", f.Status, "new"), newestFirst("sent_at", f.After))
	if f.Groups != nil {
		query = query.Where("audience IN ?", f.Groups)
	}
	err = query.Find(&rows).Error
	return rows, err
}

// Notification returns one notification, or [ErrNotFound].
func (s *Store) Notification(ctx context.Context, caseID string, n int) (row Notification, err error) {
	err = s.read(ctx).Take(&row, "case_id = ? AND number = CAST(? AS BIGINT)", caseID, n).Error
	return row, translate(err)
}

// Dismiss notes who dealt with a notification first.
func (s *Store) Dismiss(ctx context.Context, n Notification) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		const dismiss = "UPDATE notifications SET dismissed_by = ? WHERE case_id = ? AND number = ? AND dismissed_by = ''"
		return tx.Exec(dismiss, n.DismissedBy, n.CaseID, n.Number).Error
	})
}

// isEmptyIf filters by a status of two, one of which means that the column is empty.
func isEmptyIf(column, status, empty string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		switch status {
		case "":
			return query
		case empty:
			return query.Where(column + " = ''")
		default:
			return query.Where(column + " <> ''")
		}
	}
}

func newestFirst(column string, after *Position) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if after != nil {
			query = query.Where("("+column+", case_id, number) < (?, ?, ?)", after.Time, after.CaseID, after.Number)
		}
		return query.Order(column + " DESC, case_id DESC, number DESC")
	}
}

func addRuleRows(tx *gorm.DB, c Change) error {
	if err := putDocument(tx, c.Document); err != nil {
		return err
	}
	if err := insert(tx, c.Firings); err != nil {
		return err
	}
	if err := insert(tx, c.Notifications); err != nil {
		return err
	}
	return insert(tx, c.Precedents, clause.OnConflict{
		Columns: []clause.Column{{Name: "case_id"}, {Name: "incident"}}, DoUpdates: clause.AssignmentColumns([]string{"outcome"}),
	})
}
