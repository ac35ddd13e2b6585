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
	Code string
	// Since and Through both include their own moment.
	Since, Through Time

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
func (s *Store) Incidents(ctx context.Context, f Filter) ([]Incident, error) {
	return s.SearchIncidents(ctx, f, Search{})
}

// Tasks lists tasks, oldest first. One is "ready" while it is nobody's, even if
// an engine has "started" it.
func (s *Store) Tasks(ctx context.Context, f Filter) (rows []Task, err error) {
	if f.Groups == nil {
		err = s.tasks(ctx, f).Find(&rows).Error
		return rows, err
	}
	var parts []*gorm.DB
	for _, group := range f.Groups {
		parts = append(parts, s.tasks(ctx, f).Where("group_name = ?", group))
	}
	if f.Member != "" {
		parts = append(parts, s.tasks(ctx, f).Scopes(assignedTo(f.Member)))
	}
	err = s.merge(ctx, parts, oldestTaskFirst, f.Limit).Find(&rows).Error
	return rows, err
}

const oldestTaskFirst = "since, case_id, node, execution"

func (s *Store) tasks(ctx context.Context, f Filter) *gorm.DB {
	query := s.list(ctx, f, "since").Table("tasks").Order(oldestTaskFirst).
		Scopes(equal("kind", f.Kind), equal("node", f.Activity), assignedTo(f.Assignee))
	switch f.Status {
	case "ready":
		query = query.Where("assignee = ''")
	case "started":
		query = query.Where("execution <> 0")
	}
	if at := f.After; at != nil {
		query = query.Where("(since, case_id, node, execution) > (?, ?, ?, ?)", at.Time, at.CaseID, at.Node, at.Number)
	}
	return query
}

// merge takes the first rows of several lists that have one order and limit. Each
// reads only the start of its own index, where an OR would pass over all the rows between.
func (s *Store) merge(ctx context.Context, lists []*gorm.DB, order string, limit int) *gorm.DB {
	selects, args := make([]string, len(lists)), make([]any, len(lists))
	for i, list := range lists {
		selects[i], args[i] = "SELECT * FROM (?) AS part", list
	}
	return s.read(ctx).Table("("+strings.Join(selects, " UNION ")+") AS merged", args...).Order(order).Limit(limit)
}

func (s *Store) list(ctx context.Context, f Filter, timeColumn string) *gorm.DB {
	query := s.read(ctx).Limit(f.Limit).Scopes(equal("case_id", f.CaseID), equal("definition", f.Definition))
	if f.CaseKey != "" { // the second condition lets the partial index be used
		query = query.Where("case_key = ? AND case_key <> ''", f.CaseKey)
	}
	if !f.Since.IsZero() {
		query = query.Where(timeColumn+" >= ?", f.Since)
	}
	if !f.Through.IsZero() {
		query = query.Where(timeColumn+" <= ?", f.Through)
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

func assignedTo(name string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if name == "" {
			return query
		}
		return query.Where("assignee = ? AND assignee <> ''", name) // as the partial index has it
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
