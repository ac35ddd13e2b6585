package store_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestAMarkPrecedesATransactionThatCommitsLate(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s, late, prompt := storetest.Open(t, cfg), storetest.OpenRaw(t, cfg), storetest.OpenRaw(t, cfg)
		const event = `INSERT INTO events (case_id, seq, type, actor, on_behalf_of, occurred_at, recorded_at, fact, payload)
			VALUES ('%s', 1, '', '', '', 0, 0, '', '')`
		commit := late.Begin(fmt.Sprintf(event, "late"))
		if cfg.DatabaseURL != "" { // SQLite has one writer
			prompt.Exec(fmt.Sprintf(event, "prompt"))
		}
		mark, err := s.Log.Mark(t.Context())
		if err := errors.Join(err, commit()); err != nil {
			t.Fatal(err)
		}
		if ids, complete, err := s.Log.ChangedSince(t.Context(), mark, 10); !slices.Contains(ids, "late") || !complete {
			t.Errorf("got %v, %t, %v", ids, complete, err)
		}
		if _, complete, err := s.Log.ChangedSince(t.Context(), mark, 0); complete || err != nil {
			t.Errorf("over its limit it says %t, %v", complete, err)
		}
	})
}

func TestAListIsNarrowedToFewCasesOrMany(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s, raw := storetest.Open(t, cfg), storetest.OpenRaw(t, cfg)
		raw.Exec(`WITH RECURSIVE numbers (n) AS (SELECT 10000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 20100)
			INSERT INTO cases (case_id, case_key, definition, definition_version, driver, status, started_at)
			SELECT 'c' || n, '', 'd', 1, '', 'active', n FROM numbers`)
		raw.Exec("INSERT INTO field_values SELECT case_id, 'f', 'd', 1, case_id FROM cases")
		for _, from := range []string{"c10000", "c20000"} {
			ranges := []store.KeyRange{{From: from, To: "c20050"}, {From: "c20090", To: "c20091"}}
			in, err := s.FieldValues.InRanges(t.Context(), store.IndexedField{Definition: "d", Field: "f"}, ranges)
			if err != nil {
				t.Fatal(err)
			}
			rows, err := s.Cases.List(t.Context(), store.Filter{Definition: "d", Status: "active", InRanges: in, Limit: 2})
			if len(rows) != 2 || rows[0].CaseID != "c20090" || rows[1].CaseID != "c20049" {
				t.Errorf("from %s: got %v, %v", from, rows, err)
			}
		}
	})
}
