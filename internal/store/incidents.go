package store

import (
	"context"
	"database/sql"

	"gorm.io/gorm"
)

// The statuses of an incident.
const (
	IncidentOpen     = "open"
	IncidentResolved = "resolved"
)

// Incident is a row of the list of incidents.
type Incident struct {
	Ref
	Number               int
	Status               string
	Execution            int
	Activity, Item       string
	Assignee             string
	Code, Reason         string
	ByServer             bool
	OpenedAt, ResolvedAt Time
	// Kept and Redone count the executions of the plan that was made for it and resolved it.
	// One that the plan set aside is kept until it is undone.
	Kept, Redone int
	// These count what that plan has spared so far, against a rewind.
	SavedExecutions, SavedCompensations int
	// AwaitsApproval is set if one of its plans can be approved. A migration may have set it for a stale plan.
	AwaitsApproval bool
}

// Position returns the row's place in its list.
func (i Incident) Position() Position {
	return Position{Time: i.OpenedAt.UnixMicro(), CaseID: i.CaseID, Number: i.Number}
}

// Incidents reads, searches and groups the list of incidents.
type Incidents struct{ db *database }

// EachSince visits the incidents that are open or were resolved since a
// time, without their cases and reasons. An empty definition means any.
func (s *Incidents) EachSince(ctx context.Context, definition string, since Time, visit func(Incident)) error {
	rows, err := s.db.read(ctx).Table("incidents").Scopes(equal("definition", definition)).
		Select("definition, definition_version, activity, code, opened_at, resolved_at, "+
			"kept, redone, saved_executions, saved_compensations").
		Where("(status = 'open' OR resolved_at >= ?)", since).Rows()
	if err != nil {
		return err
	}
	return scanEach(rows, func(rows *sql.Rows) error {
		var in Incident
		err := rows.Scan(&in.Definition, &in.DefinitionVersion, &in.Activity, &in.Code,
			&in.OpenedAt, &in.ResolvedAt, &in.Kept, &in.Redone, &in.SavedExecutions, &in.SavedCompensations)
		if err != nil {
			return err
		}
		visit(in)
		return nil
	})
}

// AwaitingApproval lists the incidents that are so marked, newest first. Of the filter it takes only the page.
func (s *Incidents) AwaitingApproval(ctx context.Context, f Filter) (rows []Incident, err error) {
	err = s.db.read(ctx).Where("awaits_approval").Scopes(newestFirst("opened_at", f.After)).
		Limit(f.Limit).Find(&rows).Error
	return rows, err
}

// CasesWithRedo returns those of the cases in which a plan has sent work back.
func (s *Incidents) CasesWithRedo(ctx context.Context, caseIDs []string) (ids []string, err error) {
	if len(caseIDs) == 0 {
		return nil, nil
	}
	err = s.db.read(ctx).Table("incidents").Where("case_id IN ? AND redone > 0", caseIDs).
		Distinct().Pluck("case_id", &ids).Error
	return ids, err
}

func (s *Incidents) matching(ctx context.Context, f Filter, exact bool) *gorm.DB {
	return f.InRanges.narrow(s.db.list(ctx, f, "opened_at").Table("incidents"), "incidents").
		Scopes(equal("status", f.Status), equal("assignee", f.Assignee), inGroup(f, exact))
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
		const drop = `DELETE FROM incidents WHERE case_id = ? AND number = ?
			RETURNING status, definition, activity, code`
		if err := tx.Raw(drop, in.CaseID, in.Number).Find(&was).Error; err != nil {
			return err
		}
		counts[groupKey{in.Status, in.Definition, in.Activity, in.Code}]++
		if len(was) == 0 {
			continue
		}
		counts[was[0]]--
		const dropWords = "DELETE FROM incident_words WHERE case_id = ? AND number = ?"
		if err := tx.Exec(dropWords, in.CaseID, in.Number).Error; err != nil {
			return err
		}
	}
	if err := insert(tx, c.Incidents); err != nil {
		return err
	}
	return insert(tx, c.Words)
}
