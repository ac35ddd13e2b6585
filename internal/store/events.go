package store

import (
	"context"
	"strconv"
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

// Events returns a case's events after the given number, in order. A limit of
// -1 means all, and then they end with a whole command.
func (s *Store) Events(ctx context.Context, caseID string, after, limit int) ([]Event, error) {
	query := "SELECT seq, type, actor, on_behalf_of, occurred_at, recorded_at, fact, payload FROM events WHERE case_id = $1 AND seq > $2 ORDER BY seq"
	if limit >= 0 {
		query += " LIMIT " + strconv.Itoa(limit)
	}
	// Every command on a case that is not in the cache comes here, so GORM is left out.
	rows, err := s.reader.Statement.ConnPool.QueryContext(ctx, query, caseID, after)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var events []Event
	for e := (Event{CaseID: caseID}); rows.Next(); events = append(events, e) {
		if err := rows.Scan(&e.Seq, &e.Type, &e.Actor, &e.OnBehalfOf, &e.OccurredAt, &e.RecordedAt, &e.Fact, &e.Payload); err != nil {
			return nil, err
		}
	}
	return events, rows.Err()
}
