package store

import (
	"context"
	"database/sql"
	"encoding/json"
)

// CasesThatCommitted returns, in the order of their first such commit, up to
// limit cases of a definition in which the activity committed from one time up to another.
func (s *Store) CasesThatCommitted(ctx context.Context, definition, activity string, from, until Time, limit int) (ids []string, err error) {
	rows, err := s.read(ctx).Raw(`
		SELECT events.case_id, fact FROM events JOIN cases ON cases.case_id = events.case_id
		WHERE type = 'activity.committed' AND occurred_at >= ? AND occurred_at < ? AND definition = ?
		ORDER BY occurred_at, events.case_id`, from, until, definition).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for seen := map[string]bool{}; len(ids) < limit && rows.Next(); {
		var id string
		var fact []byte
		var about struct{ Activity string }
		if err := rows.Scan(&id, &fact); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(fact, &about); err != nil {
			return nil, err
		}
		if about.Activity == activity && !seen[id] {
			ids, seen[id] = append(ids, id), true
		}
	}
	return ids, rows.Err()
}

// Stamps returns who caused each of a case's events of one type, and when, in order.
func (s *Store) Stamps(ctx context.Context, caseID, eventType string) (events []Event, err error) {
	err = s.read(ctx).Select("actor, on_behalf_of, occurred_at").Where("case_id = ? AND type = ?", caseID, eventType).
		Order("seq").Find(&events).Error
	return events, err
}

// EachIncidentSince visits the incidents that are open or were resolved since a
// time, without their cases and reasons. An empty definition means any.
func (s *Store) EachIncidentSince(ctx context.Context, definition string, since Time, visit func(Incident)) error {
	rows, err := s.read(ctx).Table("incidents").Scopes(equal("definition", definition)).
		Select("definition, definition_version, activity, code, opened_at, resolved_at, kept, redone").
		Where("(status = 'open' OR resolved_at >= ?)", since).Rows()
	if err != nil {
		return err
	}
	return scanEach(rows, func(rows *sql.Rows) error {
		var in Incident
		err := rows.Scan(&in.Definition, &in.DefinitionVersion, &in.Activity, &in.Code, &in.OpenedAt, &in.ResolvedAt, &in.Kept, &in.Redone)
		if err != nil {
			return err
		}
		visit(in)
		return nil
	})
}
