package store

import (
	"context"

	"gorm.io/gorm"
)

// crowdedStep is where collecting the cases at a step stops.
const crowdedStep = 1000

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
	tasks, incidents := s.stepSources(ctx, f)
	if ids == nil {
		return s.db.read(ctx).Raw("? UNION ?", tasks, incidents.Where("status = ?", IncidentOpen))
	}
	return s.db.read(ctx).Raw("? UNION ?",
		tasks.Where("case_id IN ?", ids), incidents.Where("case_id IN ? AND "+isUnresolved, ids))
}

// isUnresolved finds the open incidents of a known case. Given their status, SQLite would walk the index of all.
const isUnresolved = "resolved_at IS NULL"

// stepSources selects case_id and node from the tasks, and from the incidents of any status.
func (s *Cases) stepSources(ctx context.Context, f Filter) (tasks, incidents *gorm.DB) {
	from := func(table, node string) *gorm.DB {
		return s.db.read(ctx).Table(table).Select("case_id, "+node+" AS node").
			Scopes(equal("definition", f.Definition), equal(node, f.Step))
	}
	return from("tasks", "node"), from("incidents", "activity").Where("activity <> ''")
}

// atStep begins a list of cases, narrowed to the filter's step if it has one. A step's
// few cases are looked up by id. If it has many, the list is walked until it has enough.
func (s *Cases) atStep(ctx context.Context, f Filter) (*gorm.DB, error) {
	if f.Step == "" {
		return s.db.list(ctx, f, "started_at"), nil
	}
	var ids []string
	tasks, incidents := s.stepSources(ctx, f)
	err := s.db.read(ctx).Raw("SELECT case_id FROM (? UNION ALL ?) AS steps LIMIT ?",
		tasks, incidents.Where("status = ?", IncidentOpen), crowdedStep).Scan(&ids).Error
	if len(ids) < crowdedStep {
		f.Definition = "" // the ids imply it, and SQLite would prefer its index
		return s.db.list(ctx, f, "started_at").Where("case_id IN ?", ids), err
	}
	// Both planners take a scalar subquery row by row, where they might scan a table for a join.
	tasks, incidents = s.stepSources(ctx, Filter{Step: f.Step})
	ofWalkedCase := func(query *gorm.DB) *gorm.DB { return query.Select("1").Where("case_id = cases.case_id").Limit(1) }
	return s.db.list(ctx, f, "started_at").
		Where("((?) = 1 OR (?) = 1)", ofWalkedCase(tasks), ofWalkedCase(incidents.Where(isUnresolved))), err
}
