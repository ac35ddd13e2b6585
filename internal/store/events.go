package store

import (
	"context"
	"database/sql"
)

// usualLog is the length of a case with ten executions.
const usualLog = 32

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
func (s *Store) Events(ctx context.Context, caseID string, after, limit int) (events []Event, err error) {
	query := "SELECT seq, type, actor, on_behalf_of, occurred_at, recorded_at, fact, payload FROM events WHERE case_id = $1 AND seq > $2 ORDER BY seq"
	args := []any{caseID, after}
	if limit >= 0 {
		query, args = query+" LIMIT $3", append(args, limit)
	}
	e := Event{CaseID: caseID}
	columns := []any{&e.Seq, &e.Type, &e.Actor, &e.OnBehalfOf, &e.OccurredAt, &e.RecordedAt, &e.Fact, &e.Payload}
	if after == 0 {
		events = make([]Event, 0, usualLog)
	}
	err = s.readPlainly(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(columns...)
		events = append(events, e)
		return err
	}, query, args...)
	return events, err
}
