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

// Groups lists the groups of one status, largest first, after skipping some.
// It reads the stored counts, unless the filter tells a group's incidents apart.
func (s *Incidents) Groups(ctx context.Context, f Filter, exact bool, skip int) (rows []IncidentGroup, err error) {
	var groups *gorm.DB
	if f.CaseID+f.CaseKey+f.Assignee == "" && f.Since.IsZero() {
		groups = s.db.read(ctx).Table("incident_groups AS g").
			Scopes(equal("status", f.Status), equal("definition", f.Definition), inGroup(f, exact)).
			Select(`definition, activity, code, incidents, (
				SELECT opened_at FROM incidents
				WHERE status = g.status AND definition = g.definition AND activity = g.activity AND code = g.code
				ORDER BY opened_at LIMIT 1) AS oldest`)
	} else {
		groups = s.matching(ctx, f, exact).Limit(-1).Group("definition, activity, code").
			Select("definition, activity, code, COUNT(*) AS incidents, MIN(opened_at) AS oldest")
	}
	err = s.db.read(ctx).Table("(?) AS counted", groups).
		Select("*, COUNT(*) OVER () AS all_groups, CAST(SUM(incidents) OVER () AS BIGINT) AS all_incidents").
		Order("incidents DESC, oldest, definition, activity, code").Offset(skip).Limit(f.Limit).Find(&rows).Error
	return rows, err
}

type groupKey struct{ Status, Definition, Activity, Code string }

// groupCounts is how many incidents a transaction adds to each group.
type groupCounts map[groupKey]int

func (counts groupCounts) save(tx *gorm.DB) error {
	for _, g := range slices.SortedFunc(maps.Keys(counts), compareGroups) {
		var total int
		err := tx.Raw(`
			INSERT INTO incident_groups (status, definition, activity, code, incidents) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (status, definition, activity, code)
			DO UPDATE SET incidents = incident_groups.incidents + excluded.incidents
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

// Miscount is a group of the inbox whose stored count is not the number of its incidents.
type Miscount struct {
	Status, Definition, Activity, Code string
	Stored, Actual                     int
}

// Miscounts lists the groups whose count is wrong, or that are empty and have a row.
func (s *Incidents) Miscounts(ctx context.Context) (rows []Miscount, err error) {
	const group = "status, definition, activity, code"
	err = s.db.read(ctx).Raw(`
		SELECT ` + group + `, CAST(SUM(said) AS BIGINT) AS stored, CAST(SUM(found) AS BIGINT) AS actual FROM (
			SELECT ` + group + `, incidents AS said, 0 AS found FROM incident_groups
			UNION ALL SELECT ` + group + `, 0, COUNT(*) FROM incidents GROUP BY ` + group + `
		) AS counts GROUP BY ` + group + `
		HAVING SUM(said) <> SUM(found) OR SUM(found) = 0 ORDER BY ` + group).Scan(&rows).Error
	return rows, err
}
