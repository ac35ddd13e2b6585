package migrations_test

import (
	"database/sql"
	"testing"
)

func TestStoredCasesGetTheirFoldedNames(t *testing.T) {
	eachBefore(t, 15, func(t *testing.T, tx *sql.Tx, migrate func()) {
		_, err := tx.ExecContext(t.Context(), `
			INSERT INTO definitions (key, version, name, source, warnings, created_by, created_at)
			VALUES ('k', 1, 'Große Reise', '{}', '[]', '', 0), ('k', 2, 'Trip', '{}', '[]', '', 0);
			INSERT INTO cases (case_id, case_key, definition, definition_version, driver, status, started_at)
			VALUES ('a', 'MÜLLER', 'k', 1, 'server', 'active', 0), ('0123456789', '', 'k', 2, 'server', 'active', 0)`)
		must(t, err)

		migrate()

		for id, want := range map[string]string{"a": "grosse reise · müller", "0123456789": "trip · #23456789"} {
			var got string
			must(t, tx.QueryRowContext(t.Context(), "SELECT folded_name FROM cases WHERE case_id = $1", id).Scan(&got))
			if got != want {
				t.Errorf("the case %s is named %q, want %q", id, got, want)
			}
		}
	})
}
