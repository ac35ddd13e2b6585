package store

import (
	"context"
	"database/sql"
)

// Commit is the event by which an execution committed.
type Commit struct {
	CaseID, Definition string
	Fact               string
}

// FirstCommits returns the first commits of a period, which includes both its ends. They are
// of all definitions, since no index tells those apart and the limit is to bound the work.
func (s *Log) FirstCommits(ctx context.Context, from, through Time, limit int) (commits []Commit, err error) {
	// The type is written out so that the partial index is used.
	const query = `
		SELECT case_id, COALESCE((SELECT definition FROM cases WHERE cases.case_id = events.case_id), ''), fact
		FROM events WHERE type = 'activity.committed' AND occurred_at >= $1 AND occurred_at <= $2
		ORDER BY occurred_at LIMIT $3`
	err = s.db.readPlainly(ctx, func(rows *sql.Rows) error {
		var c Commit
		err := rows.Scan(&c.CaseID, &c.Definition, &c.Fact)
		commits = append(commits, c)
		return err
	}, query, from, through, limit)
	return commits, err
}
