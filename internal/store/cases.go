package store

import (
	"context"
	"database/sql"
	"strings"

	"gorm.io/gorm"
)

// Case is a row of the list of cases.
type Case struct {
	Ref
	Driver, Status string
	StartedAt      Time
	// FoldedName is what a search looks in, and Listed has the values that the list shows.
	FoldedName, Listed string
}

// Position returns the row's place in its list.
func (c Case) Position() Position { return Position{Time: c.StartedAt.UnixMicro(), CaseID: c.CaseID} }

// Cases reads the list of cases, and keeps copies of their documents.
type Cases struct{ db *database }

// List lists cases, newest first. An activity or assignee matches the cases
// with such a task, and a code those that have had such an incident.
func (s *Cases) List(ctx context.Context, f Filter) (rows []Case, err error) {
	query := s.db.list(ctx, f, "started_at").Scopes(equal("status", f.Status)).Order("started_at DESC, case_id DESC")
	if f.Activity != "" || f.Assignee != "" {
		withTask := s.db.read(ctx).Table("tasks").Select("case_id").
			Scopes(equal("node", f.Activity), equal("assignee", f.Assignee))
		query = query.Where("case_id IN (?)", withTask)
	}
	if f.Code != "" {
		withIncident := s.db.read(ctx).Table("incidents").Select("case_id").Scopes(withCode(f.Code))
		query = query.Where("case_id IN (?)", withIncident)
	}
	if f.Step != "" {
		query = query.Where("case_id IN (SELECT case_id FROM (?) AS steps)", s.steps(ctx, f, nil))
	}
	for _, part := range f.NameParts {
		query = query.Where(`folded_name LIKE ? ESCAPE '\'`, "%"+likeEscaper.Replace(part)+"%")
	}
	if at := f.After; at != nil {
		query = query.Where("(started_at, case_id) < (?, ?)", at.Time, at.CaseID)
	}
	err = query.Find(&rows).Error
	return rows, err
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// Steps returns the steps that each of some cases is at, by the case's id.
func (s *Cases) Steps(ctx context.Context, ids []string) (map[string][]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var rows []struct{ CaseID, Node string }
	err := s.db.read(ctx).Table("(?) AS steps", s.steps(ctx, Filter{}, ids)).Order("node").Scan(&rows).Error
	steps := map[string][]string{}
	for _, row := range rows {
		steps[row.CaseID] = append(steps[row.CaseID], row.Node)
	}
	return steps, err
}

// steps selects each case_id with every node at which it has a task or an open incident.
// It heeds the filter's definition and step. Nil ids are all of them.
func (s *Cases) steps(ctx context.Context, f Filter, ids []string) *gorm.DB {
	from := func(table, node string) *gorm.DB {
		query := s.db.read(ctx).Table(table).Select("case_id, "+node+" AS node").
			Scopes(equal("definition", f.Definition), equal(node, f.Step))
		if ids != nil {
			return query.Where("case_id IN ?", ids)
		}
		return query
	}
	incidents := from("incidents", "activity").Where("activity <> ''")
	if ids == nil {
		incidents = incidents.Where("status = ?", IncidentOpen)
	} else { // which means the same, and keeps SQLite from walking the index of all open incidents
		incidents = incidents.Where("resolved_at IS NULL")
	}
	return s.db.read(ctx).Raw("? UNION ?", from("tasks", "node"), incidents)
}

// Find returns the id of the case with that key, or "", and the definition's latest
// version, or 0. One round trip thus serves an engine's event, whether or not it begins a case.
func (s *Cases) Find(ctx context.Context, definition, key string) (id string, latest int, err error) {
	err = s.db.readPlainly(ctx, func(rows *sql.Rows) error { return rows.Scan(&id, &latest) }, `SELECT
		COALESCE((SELECT case_id FROM cases WHERE definition = $1 AND case_key = $2 AND case_key <> ''), ''),
		COALESCE((SELECT MAX(version) FROM definitions WHERE key = $1), 0)`, definition, key)
	return id, latest, err
}
