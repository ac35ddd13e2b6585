package store

import (
	"context"
	"strings"

	"gorm.io/gorm"
)

// Ref says which case a row of a list belongs to.
type Ref struct {
	CaseID, CaseKey   string
	Definition        string
	DefinitionVersion int
}

// Case is a row of the list of cases.
type Case struct {
	Ref
	Driver, Status string
	StartedAt      Time
}

// Incident is a row of the list of incidents.
type Incident struct {
	Ref
	Number               int
	Status               string
	Execution            int
	Activity, Assignee   string
	Code, Reason         string
	OpenedAt, ResolvedAt Time
	// Kept and Redone count the executions of the plan that was made for it and resolved it.
	Kept, Redone int
}

// Task is something that waits for someone.
type Task struct {
	Ref
	Kind, Node string
	Execution  int
	Group      string `gorm:"column:group_name"`
	Assignee   string
	Since      Time
}

// Filter narrows a list. A zero field narrows nothing.
type Filter struct {
	CaseID, CaseKey, Definition string
	Status                      string
	Activity, Assignee          string
	// Code also matches the codes below it: network matches network.timeout.
	Code  string
	Since Time

	// Kind and Groups are for tasks. Nil groups are all of them.
	Kind   string
	Groups []string
	// Member also gets the tasks that are theirs, whatever the group.
	Member string

	After *Position
	Limit int
}

// Position is a row's place in the order of its list.
type Position struct {
	Time   int64  `json:"t"`
	CaseID string `json:"c"`
	Node   string `json:"a,omitempty"`
	Number int    `json:"n,omitempty"`
}

// Position returns the row's place in its list.
func (c Case) Position() Position { return Position{Time: c.StartedAt.UnixMicro(), CaseID: c.CaseID} }

// Position returns the row's place in its list.
func (i Incident) Position() Position {
	return Position{Time: i.OpenedAt.UnixMicro(), CaseID: i.CaseID, Number: i.Number}
}

// Position returns the row's place in its list.
func (t Task) Position() Position {
	return Position{Time: t.Since.UnixMicro(), CaseID: t.CaseID, Node: t.Node, Number: t.Execution}
}

// Cases lists cases, newest first. An activity or assignee matches the cases
// with such a task, and a code those that have had such an incident.
func (s *Store) Cases(ctx context.Context, f Filter) (rows []Case, err error) {
	query := s.list(ctx, f, "started_at").Scopes(equal("status", f.Status)).Order("started_at DESC, case_id DESC")
	if f.Activity != "" || f.Assignee != "" {
		query = query.Where("case_id IN (?)",
			s.read(ctx).Table("tasks").Select("case_id").Scopes(equal("node", f.Activity), equal("assignee", f.Assignee)))
	}
	if f.Code != "" {
		query = query.Where("case_id IN (?)", s.read(ctx).Table("incidents").Select("case_id").Scopes(withCode(f.Code)))
	}
	if at := f.After; at != nil {
		query = query.Where("(started_at, case_id) < (?, ?)", at.Time, at.CaseID)
	}
	err = query.Find(&rows).Error
	return rows, err
}

// Incidents lists incidents, newest first.
func (s *Store) Incidents(ctx context.Context, f Filter) (rows []Incident, err error) {
	query := s.list(ctx, f, "opened_at").Order("opened_at DESC, case_id DESC, number DESC").
		Scopes(equal("status", f.Status), equal("activity", f.Activity), equal("assignee", f.Assignee), withCode(f.Code))
	if at := f.After; at != nil {
		query = query.Where("(opened_at, case_id, number) < (?, ?, ?)", at.Time, at.CaseID, at.Number)
	}
	err = query.Find(&rows).Error
	return rows, err
}

// Tasks lists tasks, oldest first. One is "ready" while it is nobody's, even if
// an engine has "started" it.
func (s *Store) Tasks(ctx context.Context, f Filter) (rows []Task, err error) {
	query := s.list(ctx, f, "since").Order("since, case_id, node, execution").
		Scopes(equal("kind", f.Kind), equal("node", f.Activity), equal("assignee", f.Assignee))
	switch f.Status {
	case "ready":
		query = query.Where("assignee = ''")
	case "started":
		query = query.Where("execution <> 0")
	}
	if f.Groups != nil {
		query = query.Where("(group_name IN ? OR (assignee = ? AND assignee <> ''))", f.Groups, f.Member)
	}
	if at := f.After; at != nil {
		query = query.Where("(since, case_id, node, execution) > (?, ?, ?, ?)", at.Time, at.CaseID, at.Node, at.Number)
	}
	err = query.Find(&rows).Error
	return rows, err
}

func (s *Store) list(ctx context.Context, f Filter, timeColumn string) *gorm.DB {
	query := s.read(ctx).Limit(f.Limit).Scopes(equal("case_id", f.CaseID), equal("definition", f.Definition))
	if f.CaseKey != "" { // the second condition lets the partial index be used
		query = query.Where("case_key = ? AND case_key <> ''", f.CaseKey)
	}
	if !f.Since.IsZero() {
		query = query.Where(timeColumn+" >= ?", f.Since)
	}
	return query
}

func equal(column, value string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if value == "" {
			return query
		}
		return query.Where(column+" = ?", value)
	}
}

// withCode compares ranges, since LIKE would take the caller's % and _ for wildcards. "/" follows ".".
func withCode(code string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if code = strings.TrimSuffix(code, "."); code == "" {
			return query
		}
		return query.Where("(code = ? OR (code >= ? AND code < ?))", code, code+".", code+"/")
	}
}
