package storetest

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Raw is a store's database, reached without the store.
type Raw struct {
	tb      testing.TB
	db      *sql.DB
	catalog string
}

// OpenRaw connects to the database of a store that exists, until the test ends.
func OpenRaw(tb testing.TB, cfg store.Config) Raw {
	tb.Helper()
	driver, source := "pgx", cfg.DatabaseURL
	catalog := "SELECT table_name FROM information_schema.tables WHERE table_schema = current_schema()"
	if source == "" {
		driver, source = "sqlite", filepath.Join(cfg.DataDir, "backstitch.db")+"?_pragma=busy_timeout(30000)"
		catalog = "SELECT name FROM sqlite_schema WHERE type = 'table'"
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		tb.Fatal(err)
	}
	db.SetMaxOpenConns(1) // which has the temporary tables of Save
	tb.Cleanup(func() {
		if err := db.Close(); err != nil {
			tb.Error(err)
		}
	})
	return Raw{tb, db, catalog}
}

// Exec puts the database into a state that the store never would.
func (r Raw) Exec(statement string) {
	r.tb.Helper()
	if _, err := r.db.ExecContext(r.tb.Context(), statement); err != nil {
		r.tb.Fatalf("%s: %v", statement, err)
	}
}

// Begin runs a statement in a transaction that stays open until commit is called. Nothing else may use r meanwhile.
func (r Raw) Begin(statement string) (commit func() error) {
	r.tb.Helper()
	tx, err := r.db.BeginTx(r.tb.Context(), nil)
	if err == nil {
		_, err = tx.ExecContext(r.tb.Context(), statement)
	}
	if err != nil {
		r.tb.Fatalf("%s: %v", statement, err)
	}
	return tx.Commit
}

// Tables returns every row of every table, as [Raw.Rows] does.
func (r Raw) Tables() map[string][]string {
	r.tb.Helper()
	tables := map[string][]string{}
	for _, name := range r.Rows(r.catalog) {
		tables[name] = r.Rows("SELECT * FROM " + name)
	}
	return tables
}

// Rows returns the rows of a query, sorted, each as text that is the same on both databases.
func (r Raw) Rows(query string) (lines []string) {
	r.tb.Helper()
	check := func(err error) {
		r.tb.Helper()
		if err != nil {
			r.tb.Fatalf("%s: %v", query, err)
		}
	}
	rows, err := r.db.QueryContext(r.tb.Context(), query)
	check(err)
	defer rows.Close()
	columns, err := rows.Columns()
	check(err)
	for rows.Next() {
		cells, texts := make([]any, len(columns)), make([]string, len(columns))
		for i := range cells {
			cells[i] = new(any)
		}
		check(rows.Scan(cells...))
		for i, cell := range cells {
			switch v := (*cell.(*any)).(type) {
			case []byte:
				texts[i] = string(v)
			case bool:
				texts[i] = map[bool]string{false: "0", true: "1"}[v]
			default:
				texts[i] = fmt.Sprint(v)
			}
		}
		if i := slices.Index(columns, "stored_in"); i >= 0 { // the number of a transaction of PostgreSQL's
			texts = slices.Delete(texts, i, i+1)
		}
		lines = append(lines, strings.Join(texts, " | "))
	}
	check(rows.Err())
	slices.Sort(lines)
	return lines
}
