package migrations_test

import (
	"database/sql"
	"testing"
)

func TestOpenIncidentsWithAnUndecidedPlanAreMarked(t *testing.T) {
	eachBefore(t, 17, func(t *testing.T, tx *sql.Tx, migrate func()) {
		exec := func(query string, args ...any) {
			t.Helper()
			_, err := tx.ExecContext(t.Context(), query, args...)
			must(t, err)
		}
		for i, status := range []string{"open", "open", "resolved", "open"} {
			exec(`INSERT INTO incidents (case_id, number, case_key, definition, definition_version, status, execution,
				activity, assignee, code, reason, opened_at, kept, redone)
				VALUES ('c', $1, '', 'k', 1, $2, 0, '', '', '', '', 0, 0, 0)`, i+1, status)
		}
		for i, e := range [][2]string{
			{"plan.proposed", `{"plan":1,"incident":1}`},
			{"plan.proposed", `{"plan":2,"incident":2,"redo":[{"reason":"\u0000 \\u0000"}]}`},
			{"plan.proposed", `{"plan":3,"incident":3}`},
			{"plan.rejected", `{"plan":1}`},
		} {
			exec("INSERT INTO events VALUES ('c', $1, $2, '', '', 0, 0, $3, '')", i+1, e[0], e[1])
		}

		migrate()

		var count, number int
		const marked = "SELECT COUNT(*), MIN(number) FROM incidents WHERE awaits_approval"
		must(t, tx.QueryRowContext(t.Context(), marked).Scan(&count, &number))
		if count != 1 || number != 2 {
			t.Errorf("%d are marked, from incident %d; want incident 2 alone", count, number)
		}
	})
}
