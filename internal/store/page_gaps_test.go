package store_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestNoCopyOfADeletedRowStaysInALargeFile(t *testing.T) {
	cfg := store.Config{DataDir: t.TempDir()}
	s, raw := storetest.Open(t, cfg), storetest.OpenRaw(t, cfg)
	run := func(statement string) {
		t.Helper()
		if err := s.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	copies := func() int {
		t.Helper()
		run("PRAGMA wal_checkpoint(TRUNCATE)")
		file, err := os.ReadFile(filepath.Join(cfg.DataDir, "backstitch.db"))
		if err != nil {
			t.Fatal(err)
		}
		return bytes.Count(file, []byte("Zanzibar"))
	}
	run("CREATE TABLE notes (name TEXT PRIMARY KEY, note TEXT) WITHOUT ROWID")
	run("INSERT INTO notes VALUES ('long', printf('%.*c', 34000000, char(13)))") // whose pages must not be taken for a tree's
	// Keys in no order make SQLite move rows between pages.
	run(`WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
		INSERT INTO notes SELECT i * 7919 % 20011, iif(i % 9, 'public', 'Zanzibar') || printf('%.*c', i * 31 % 200, '.') FROM n`)
	run("DELETE FROM notes WHERE note LIKE 'Zanzibar%'")
	const others = "SELECT name, length(note), substr(note, 1, 8), substr(note, -8), instr(note, char(0)) FROM notes"
	before := raw.Rows(others)
	if copies() == 0 {
		t.Fatal("SQLite left no copy, so this shows nothing")
	}

	if err := s.Erasures.DropOldPages(t.Context()); err != nil {
		t.Fatal(err)
	}
	if n := copies(); n > 0 {
		t.Errorf("%d copies are left", n)
	}
	if check := fmt.Sprint(raw.Rows("PRAGMA integrity_check")); !slices.Equal(raw.Rows(others), before) || !bytes.Contains([]byte(check), []byte("ok")) {
		t.Errorf("the other rows have changed, or the file is damaged: %s", check)
	}
}
