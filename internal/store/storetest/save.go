package storetest

import (
	"crypto/rand"
	"fmt"
	"slices"
)

// referenced are the tables that foreign keys point to.
var referenced = []string{"users", "batches"}

// Save copies every row, and returns a function that puts the copies in place of
// whatever there is by then. Sequences go on, and no server's cache is told.
func (r Raw) Save() (restore func()) {
	r.tb.Helper()
	others := slices.DeleteFunc(r.Rows(r.catalog), func(table string) bool {
		return slices.Contains(referenced, table) || table == "sqlite_sequence"
	})
	prefix, empty, fill := "saved_"+rand.Text()[:8]+"_", "", ""
	for _, table := range slices.Concat(referenced, others) {
		empty = fmt.Sprintf("DELETE FROM %s; ", table) + empty
		if len(r.Rows("SELECT 1 FROM "+table+" LIMIT 1")) > 0 {
			r.Exec(fmt.Sprintf("CREATE TEMPORARY TABLE %s%s AS SELECT * FROM %[2]s", prefix, table))
			fill += fmt.Sprintf("INSERT INTO %[2]s SELECT * FROM %[1]s%[2]s; ", prefix, table)
		}
	}
	return func() {
		r.tb.Helper()
		r.Exec("BEGIN; " + empty + fill + "COMMIT")
	}
}
