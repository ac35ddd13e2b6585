package projection

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestEveryTableThatNamesACaseIsDeclared(t *testing.T) {
	cfg := store.Config{DataDir: t.TempDir()}
	storetest.Open(t, cfg)
	named := storetest.OpenRaw(t, cfg).Rows(`SELECT t.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
		WHERE t.type = 'table' AND c.name = 'case_id'`)
	if len(named) < len(tables) {
		t.Fatalf("the schema has only %v", named)
	}

	declared := []string{
		"events",  // the log itself
		"signals", // whose case is only how far it has been spread
	}
	for _, table := range tables {
		declared = append(declared, table.name())
	}
	for _, table := range sideTables {
		declared = append(declared, table.name)
	}
	for _, name := range without(named, declared) {
		t.Errorf("%s is in neither tables nor sideTables, so nothing verifies or erases it", name)
	}
}
