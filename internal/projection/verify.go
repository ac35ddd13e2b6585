package projection

import (
	"context"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// check says how a table's stored rows of a case differ from those that the case gives.
type check func(c *casefile.Case) []string

// Stored is the rows that every table has of the cases of one snapshot.
type Stored struct {
	checks []check // in the order of tables
}

// Read reads every table in a snapshot. The result outlasts the snapshot.
func Read(s store.Snapshot) (Stored, error) {
	var stored Stored
	for _, t := range tables {
		check, err := t.verify(s)
		if err != nil {
			return Stored{}, err
		}
		stored.checks = append(stored.checks, check)
	}
	return stored, nil
}

// Compare says how the stored rows of a case differ from those that it gives.
// It names tables and keys, and never a value.
func (s Stored) Compare(c *casefile.Case) (differences []string) {
	for i, check := range s.checks {
		for _, what := range check(c) {
			differences = append(differences, tables[i].name()+": "+what)
		}
	}
	return differences
}

// VerifyAcrossCases calls differs for the damage that no one log shows:
// a wrong count in the inbox, which is about no case, and rows of a case that has no events.
func VerifyAcrossCases(ctx context.Context, s *store.Store, differs func(caseID, what string)) error {
	miscounts, err := s.Incidents.Miscounts(ctx)
	if err != nil {
		return err
	}
	for _, g := range miscounts {
		differs("", fmt.Sprintf(
			"incident_groups: %d %s incidents of %q are counted for the activity %q and the code %q, and there are %d",
			g.Stored, g.Status, g.Definition, g.Activity, g.Code, g.Actual))
	}
	for _, name := range tablesThatNeedLog() {
		orphans, err := s.Log.Orphans(ctx, name)
		if err != nil {
			return err
		}
		for _, id := range orphans {
			differs(id, name+": it has rows here, but no events")
		}
	}
	return nil
}

func tablesThatNeedLog() (names []string) {
	for _, t := range tables {
		names = append(names, t.name())
	}
	for _, t := range sideTables {
		if t.needsLog {
			names = append(names, t.name)
		}
	}
	return names
}

// checkRows reads R's table now, and returns a check that gives each case's rows to differences.
func checkRows[R store.CaseRow](s store.Snapshot, differences func(*casefile.Case, []R) []string) (check, error) {
	stored, err := store.RowsIn[R](s)
	if err != nil {
		return nil, err
	}
	return func(c *casefile.Case) []string { return differences(c, stored[c.ID]) }, nil
}

// compare takes a missing row and an extra one with the same label for one row that is damaged.
func compare[R comparable](stored, folded []R, label func(R) any) (differences []string) {
	note := func(row R, what string) {
		differences = append(differences, fmt.Sprintf("the row for %v %s", label(row), what))
	}
	extra := without(stored, folded)
	for _, row := range without(folded, stored) {
		if i := slices.IndexFunc(extra, func(other R) bool { return label(other) == label(row) }); i >= 0 {
			extra = slices.Delete(extra, i, i+1)
			note(row, "differs from the log")
		} else {
			note(row, "is missing")
		}
	}
	for _, row := range extra {
		note(row, "has nothing behind it in the log")
	}
	return differences
}
