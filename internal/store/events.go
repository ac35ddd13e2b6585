package store

import (
	"context"
	"slices"

	"gorm.io/gorm"
)

// Event is one entry of a case's log.
type Event struct {
	CaseID                 string
	Seq                    int
	Type                   string
	Actor, OnBehalfOf      string
	OccurredAt, RecordedAt Time
	Fact, Payload          string
}

// addEvents also reports whether it saw that there is no webhook. Asking in the
// same statement costs no round trip and, unlike a cache, is never out of date.
func addEvents(tx *gorm.DB, events []Event) (unheard bool, err error) {
	const into = "INSERT INTO events (case_id, seq, type, actor, on_behalf_of, occurred_at, recorded_at, fact, payload)"
	for batch := range slices.Chunk(events, rowsPerInsert) {
		statement, values := valuesOf(into, batch, func(e Event) []any {
			return []any{e.CaseID, e.Seq, e.Type, e.Actor, e.OnBehalfOf, e.OccurredAt, e.RecordedAt, e.Fact, e.Payload}
		})
		if err := tx.Raw(statement+" RETURNING NOT EXISTS (SELECT 1 FROM webhooks)", values...).Row().Scan(&unheard); err != nil {
			return false, ifDuplicate(err, ErrConflict)
		}
	}
	return unheard, nil
}

// Events returns a case's events after the given number, in order. A limit of
// -1 means all, and then they end with a whole command.
func (s *Store) Events(ctx context.Context, caseID string, after, limit int) ([]Event, error) {
	var events []Event
	err := s.read(ctx).Where("case_id = ? AND seq > ?", caseID, after).Order("seq").Limit(limit).Find(&events).Error
	return events, err
}

// CaseIDs lists, in order, the cases that the log or any list knows of.
func (s *Store) CaseIDs(ctx context.Context, after string, limit int) ([]string, error) {
	var all []string
	for _, table := range []string{"events", "cases", "incidents", "tasks"} {
		var ids []string
		err := s.read(ctx).Table(table).Distinct("case_id").Where("case_id > ?", after).
			Order("case_id").Limit(limit).Pluck("case_id", &ids).Error
		if err != nil {
			return nil, err
		}
		all = append(all, ids...)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	return all[:min(limit, len(all))], nil
}
