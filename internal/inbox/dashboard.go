package inbox

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const (
	day              = 24 * time.Hour
	maxDashboardDays = 366
	commonCauses     = 5
)

// Dashboard sums up the incidents of the last days.
type Dashboard struct {
	// Open counts the incidents that are open now, however old.
	Open  int
	Total Period
	// Days are in UTC, and end with today.
	Days []Period
	// Causes are the commonest among the incidents that opened, most first.
	Causes []IncidentCause
}

// Period is what happened to incidents in a span of time.
type Period struct {
	Start  time.Time
	Opened int
	// Recoveries has, shortest first, how long each incident that was resolved had been open.
	Recoveries []time.Duration
	// Kept and Redone count the executions of the plans that redid any.
	Kept, Redone int
	// Saved is what the plans have spared so far, against a rewind.
	Saved recovery.Saving
}

// IncidentCause counts the incidents with one process, activity and code.
type IncidentCause struct {
	Definition, Activity, Code string
	// DefinitionVersion is the latest among them.
	DefinitionVersion int
	Incidents, Open   int
}

// TimeToRecover returns the least time within which the given percentage of the incidents were resolved.
func (p Period) TimeToRecover(percentile int) time.Duration {
	if len(p.Recoveries) == 0 {
		return 0
	}
	return p.Recoveries[max((len(p.Recoveries)*percentile+99)/100-1, 0)]
}

// WorkKept returns the share of executions that did not have to be done again.
func (p Period) WorkKept() float64 { return float64(p.Kept) / float64(max(p.Kept+p.Redone, 1)) }

// Dashboard reads the list of incidents, and folds no case. An empty definition means all.
func (s *Service) Dashboard(
	ctx context.Context, actor accounts.Actor, definition string, days int,
) (d Dashboard, err error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return d, err
	}
	if days < 1 || days > maxDashboardDays {
		return d, problem.InField(problem.InvalidRequest, "days",
			"The period must be from 1 to %d days.", maxDashboardDays)
	}
	d.Total.Start = s.log.Now().Truncate(day).Add(time.Duration(1-days) * day)
	for i := range days {
		d.Days = append(d.Days, Period{Start: d.Total.Start.Add(time.Duration(i) * day)})
	}
	causes := causeCounts{}
	err = s.store.Incidents.EachSince(ctx, definition, store.At(d.Total.Start), func(in store.Incident) {
		d.count(in)
		if !in.OpenedAt.Before(d.Total.Start) {
			causes.count(in)
		}
	})
	for _, p := range append(d.Days, d.Total) {
		slices.Sort(p.Recoveries)
	}
	d.Causes = causes.commonest()
	return d, err
}

type causeCounts map[groupKey]IncidentCause

func (causes causeCounts) count(in store.Incident) {
	cause, found := causes[groupOf(in)]
	if !found {
		cause = IncidentCause{Definition: in.Definition, Activity: in.Activity, Code: in.Code}
	}
	cause.DefinitionVersion = max(cause.DefinitionVersion, in.DefinitionVersion)
	cause.Incidents++
	if in.ResolvedAt.IsZero() {
		cause.Open++
	}
	causes[groupOf(in)] = cause
}

func (causes causeCounts) commonest() []IncidentCause {
	sorted := slices.SortedFunc(maps.Values(causes), func(a, b IncidentCause) int {
		return cmp.Or(
			b.Incidents-a.Incidents,
			cmp.Compare(a.Definition, b.Definition),
			cmp.Compare(a.Activity, b.Activity),
			cmp.Compare(a.Code, b.Code),
		)
	})
	return sorted[:min(len(sorted), commonCauses)]
}

func (d *Dashboard) count(in store.Incident) {
	if in.ResolvedAt.IsZero() {
		d.Open++
	}
	for _, p := range d.periodsAt(in.OpenedAt.Time) {
		p.Opened++
	}
	for _, p := range d.periodsAt(in.ResolvedAt.Time) {
		p.Recoveries = append(p.Recoveries, max(in.ResolvedAt.Sub(in.OpenedAt.Time), 0))
		p.Saved.Executions += in.SavedExecutions
		p.Saved.Compensations += in.SavedCompensations
		if in.Redone > 0 {
			p.Kept += in.Kept
			p.Redone += in.Redone
		}
	}
}

// periodsAt counts a time in the future, from an engine whose clock runs ahead, as today.
func (d *Dashboard) periodsAt(t time.Time) []*Period {
	if t.Before(d.Total.Start) {
		return nil
	}
	return []*Period{&d.Total, &d.Days[min(int(t.Sub(d.Total.Start)/day), len(d.Days)-1)]}
}
