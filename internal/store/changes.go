package store

import (
	"context"
	"slices"
)

// storedIn is the column of PostgreSQL's events that has the number of their transaction.
// It means nothing in another database, so an export leaves it out.
const storedIn = "stored_in"

// Mark is a moment in the life of the whole log. It holds only for the database that gave it, so it is never stored.
//
// SQLite has one writer, and so numbers its rows in the order of their commits. PostgreSQL's
// transactions commit in any order, so there it is the oldest that is still under way.
type Mark int64

// Mark returns a mark that precedes every event which cannot be read yet.
func (s *Log) Mark(ctx context.Context) (mark Mark, err error) {
	query := "SELECT COALESCE(MAX(rowid), 0) + 1 FROM events"
	if s.db.reader.Name() == "postgres" {
		query = "SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint"
	}
	err = s.db.read(ctx).Raw(query).Row().Scan(&mark)
	return mark, err
}

// ChangedSince lists the cases that have had an event since a mark, and maybe a
// few more, by id. It gives up if those events are more than the limit.
func (s *Log) ChangedSince(ctx context.Context, mark Mark, limit int) (ids []string, complete bool, err error) {
	since := "rowid >= ?"
	if s.db.reader.Name() == "postgres" { // a database that pg_dump has moved may have numbers from the future
		since = storedIn + " >= ? AND " + storedIn + " < pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
	}
	err = s.db.read(ctx).Table("events").Where(since, int64(mark)).Limit(limit+1).Pluck("case_id", &ids).Error
	if err != nil || len(ids) > limit {
		return nil, false, err
	}
	slices.Sort(ids)
	return slices.Compact(ids), true, nil
}

// EndingWith returns those of the cases whose last event is of a type.
func (s *Log) EndingWith(ctx context.Context, eventType string, among []string) (ids []string, err error) {
	const lastType = "(SELECT type FROM events WHERE case_id = cases.case_id ORDER BY seq DESC LIMIT 1)"
	err = s.db.read(ctx).Table("cases").Where("case_id IN ? AND "+lastType+" = ?", among, eventType).
		Pluck("case_id", &ids).Error
	return ids, err
}
