package store_test

import (
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestCasesAreListedAtCrowdedAndQuietSteps(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s := storetest.Open(t, cfg)
		// Of every three cases one has a task, one an open incident and one a resolved one. The first six are apart.
		storetest.OpenRaw(t, cfg).Exec(`
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1800)
			INSERT INTO cases (case_id, case_key, definition, definition_version, driver, status, started_at)
			SELECT 'c' || i, CASE WHEN i <= 6 THEN 'quiet' ELSE 'crowded' END || i, 'k', 1, 'server', 'active', i FROM n;

			INSERT INTO tasks (case_id, kind, node, execution, case_key, definition, definition_version,
				group_name, assignee, since)
			SELECT case_id, 'activity', RTRIM(case_key, '0123456789'), 0, '', 'k', 1, '', '', 1
			FROM cases WHERE started_at % 3 = 0;

			INSERT INTO incidents (case_id, number, case_key, definition, definition_version, status, execution,
				activity, assignee, code, reason, opened_at, resolved_at, kept, redone)
			SELECT case_id, 1, '', 'k', 1, CASE WHEN started_at % 3 = 1 THEN 'open' ELSE 'resolved' END, 1,
				RTRIM(case_key, '0123456789'), '', '', '', 1, CASE WHEN started_at % 3 = 2 THEN 2 END, 0, 0
			FROM cases WHERE started_at % 3 > 0`)

		for step, want := range map[string]string{"quiet": "c6 c4 c3", "crowded": "c1800 c1798 c1797", "none": ""} {
			rows, err := s.Cases.List(t.Context(), store.Filter{Definition: "k", Step: step, Limit: 3})
			var ids []string
			for _, row := range rows {
				ids = append(ids, row.CaseID)
			}
			if got := strings.Join(ids, " "); got != want || err != nil {
				t.Errorf("at %s are %q (%v), want %q", step, got, err, want)
			}
		}
	})
}
