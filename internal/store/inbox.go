package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gorm.io/gorm"
)

// IncidentGroup is the incidents that share a definition, an activity and a code.
type IncidentGroup struct {
	Definition, Activity, Code string
	Incidents                  int
	Oldest                     Time
	// AllGroups and AllIncidents count the whole list, beyond this page.
	AllGroups, AllIncidents int
}

// IncidentGroups lists the groups of one status, largest first, after skipping some.
// It reads the stored counts, unless the filter tells a group's incidents apart.
func (s *Store) IncidentGroups(ctx context.Context, f Filter, exact bool, skip int) (rows []IncidentGroup, err error) {
	var groups *gorm.DB
	if f.CaseID+f.CaseKey+f.Assignee == "" && f.Since.IsZero() {
		groups = s.read(ctx).Table("incident_groups AS g").
			Scopes(equal("status", f.Status), equal("definition", f.Definition), inGroup(f, exact)).
			Select(`definition, activity, code, incidents, (
				SELECT opened_at FROM incidents
				WHERE status = g.status AND definition = g.definition AND activity = g.activity AND code = g.code
				ORDER BY opened_at LIMIT 1) AS oldest`)
	} else {
		groups = s.incidents(ctx, f, exact).Limit(-1).Group("definition, activity, code").
			Select("definition, activity, code, COUNT(*) AS incidents, MIN(opened_at) AS oldest")
	}
	err = s.read(ctx).Table("(?) AS counted", groups).
		Select("*, COUNT(*) OVER () AS all_groups, CAST(SUM(incidents) OVER () AS BIGINT) AS all_incidents").
		Order("incidents DESC, oldest, definition, activity, code").Offset(skip).Limit(f.Limit).Find(&rows).Error
	return rows, err
}

func (s *Store) incidents(ctx context.Context, f Filter, exact bool) *gorm.DB {
	return s.list(ctx, f, "opened_at").Table("incidents").Scopes(equal("status", f.Status), equal("assignee", f.Assignee), inGroup(f, exact))
}

// inGroup filters by activity and code. If exact, it compares them as they are, even if they are empty.
func inGroup(f Filter, exact bool) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if exact {
			return query.Where("activity = ? AND code = ?", f.Activity, f.Code)
		}
		return withCode(f.Code)(equal("activity", f.Activity)(query))
	}
}

// putIncidents replaces incidents with their words, and notes what that does to the counts.
func putIncidents(tx *gorm.DB, c Change, counts groupCounts) error {
	for _, in := range c.Incidents {
		var was []groupKey
		const drop = "DELETE FROM incidents WHERE case_id = ? AND number = ? RETURNING status, definition, activity, code"
		if err := tx.Raw(drop, in.CaseID, in.Number).Find(&was).Error; err != nil {
			return err
		}
		counts[groupKey{in.Status, in.Definition, in.Activity, in.Code}]++
		if len(was) == 0 {
			continue
		}
		counts[was[0]]--
		if err := tx.Exec("DELETE FROM incident_words WHERE case_id = ? AND number = ?", in.CaseID, in.Number).Error; err != nil {
			return err
		}
	}
	if err := insert(tx, c.Incidents); err != nil {
		return err
	}
	return insert(tx, c.Words)
}

type groupKey struct{ Status, Definition, Activity, Code string }

// groupCounts is how many incidents a transaction adds to each group.
type groupCounts map[groupKey]int

func (counts groupCounts) save(tx *gorm.DB) error {
	for _, g := range slices.SortedFunc(maps.Keys(counts), compareGroups) {
		var total int
		err := tx.Raw(`
			INSERT INTO incident_groups (status, definition, activity, code, incidents) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (status, definition, activity, code) DO UPDATE SET incidents = incident_groups.incidents + excluded.incidents
			RETURNING incidents`, g.Status, g.Definition, g.Activity, g.Code, counts[g]).Row().Scan(&total)
		if err == nil && total == 0 {
			const drop = "DELETE FROM incident_groups WHERE status = ? AND definition = ? AND activity = ? AND code = ?"
			err = tx.Exec(drop, g.Status, g.Definition, g.Activity, g.Code).Error
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func compareGroups(a, b groupKey) int {
	return cmp.Or(cmp.Compare(a.Status, b.Status), cmp.Compare(a.Definition, b.Definition),
		cmp.Compare(a.Activity, b.Activity), cmp.Compare(a.Code, b.Code))
}
