package store_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// BenchmarkInbox groups and searches 100,000 open incidents, each of its own case.
func BenchmarkInbox(b *testing.B) {
	db := storetest.Open(b, store.Config{DataDir: b.TempDir()})
	err := db.Exec(b.Context(), `
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
		INSERT INTO incidents (case_id, number, case_key, definition, definition_version, status, execution, activity, assignee,
			code, reason, opened_at)
		SELECT printf('%032d', i), 1, 'K-' || i, 'travel', 1, 'open', 1, 'task_' || (i % 5), '',
			'code.' || (i % 4), 'The booking service did not answer in time.', i FROM n`)
	if err != nil {
		b.Fatal(err)
	}
	for name, search := range map[string]store.Search{"all": {}, "search": {Terms: []store.Term{{Text: "k-4711"}}}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				groups, err := db.IncidentGroups(b.Context(), store.Filter{Status: "open", Limit: 20}, search, 0)
				if err != nil || len(groups) == 0 {
					b.Fatal(groups, err)
				}
				for _, g := range groups {
					f := store.Filter{Status: "open", Definition: g.Definition, Activity: g.Activity, Code: g.Code, Limit: 3}
					if _, err := db.SearchIncidents(b.Context(), f, store.Search{Terms: search.Terms, Exact: true}); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
