package cases

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Verify folds every case's log anew and compares the result with the lists.
// It calls differs for each difference, and returns how many cases it checked.
// It may run beside a server.
func (s *Service) Verify(ctx context.Context, differs func(caseID, what string)) (checked int, err error) {
	for after := ""; ; {
		ids, err := s.store.CaseIDs(ctx, after, maxPageSize)
		if err != nil || len(ids) == 0 {
			return checked, err
		}
		for _, id := range ids {
			differences, err := s.verifyCase(ctx, id)
			if err != nil {
				return checked, err
			}
			for _, what := range differences {
				differs(id, what)
			}
			checked, after = checked+1, id
		}
	}
}

func (s *Service) verifyCase(ctx context.Context, id string) ([]string, error) {
	events, err := s.store.Events(ctx, id, 0, -1)
	if err != nil {
		return nil, err
	}
	if len(events) == 0 {
		return []string{"it is listed but has no events"}, nil
	}
	for {
		only := store.Filter{CaseID: id, Limit: -1}
		listed, errCases := s.store.Cases(ctx, only)
		incidents, errIncidents := s.store.Incidents(ctx, only)
		tasks, errTasks := s.store.Tasks(ctx, only)
		ofRules, errRules := s.ruleRowsOf(ctx, id)
		holds, errHolds := s.store.Holds(ctx, id)
		newer, err := s.store.Events(ctx, id, events[len(events)-1].Seq, -1)
		if err = errors.Join(err, errCases, errIncidents, errTasks, errRules, errHolds); err != nil {
			return nil, err
		}
		if events = append(events, newer...); len(newer) > 0 {
			continue // a command came between the reads
		}

		c, err := s.fold(ctx, id, nil, events)
		if err != nil {
			return []string{"its log does not fold: " + err.Error()}, ctx.Err()
		}
		for i := range tasks {
			tasks[i].Since = store.Time{}
		}
		return slices.Concat(
			ofRules.compare(c),
			compareRows("hold", holds, holdRows(c), func(h store.Hold) string { return fmt.Sprintf(" on %q", h.Resource) }),
			compareRows("case", listed, []store.Case{caseRow(c)}, func(store.Case) string { return "" }),
			compareRows("incident", incidents, mapped(c.Incidents, func(in *casefile.Incident) store.Incident { return incidentRow(c, in) }),
				func(in store.Incident) string { return fmt.Sprintf(" %d", in.Number) }),
			compareRows("task", tasks, taskRows(c), func(t store.Task) string { return fmt.Sprintf(" %q", t.Node) }),
		), nil
	}
}

func compareRows[R comparable](kind string, stored, folded []R, name func(R) string) (differences []string) {
	for _, row := range folded {
		if !slices.Contains(stored, row) {
			differences = append(differences, fmt.Sprintf("the row for %s%s is missing or differs from the log", kind, name(row)))
		}
	}
	for _, row := range stored {
		if !slices.ContainsFunc(folded, func(other R) bool { return name(other) == name(row) && (other == row || len(stored) == len(folded)) }) {
			differences = append(differences, fmt.Sprintf("the row for %s%s has nothing behind it in the log", kind, name(row)))
		}
	}
	return differences
}
