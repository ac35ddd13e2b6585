package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/demo"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestExportAndImport(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		folder := t.TempDir()
		file := filepath.Join(folder, "backup.gz")
		useStore(t, cfg)
		expectRun(t, "export "+file, 1, "^$", "no Backstitch store")
		expectRun(t, "verify", 1, "^$", "no Backstitch store")
		if _, err := demo.Load(t.Context(), app.New(storetest.Open(t, cfg), app.Config{}), accounts.Actor{Name: "admin", Role: accounts.Admin}); err != nil {
			t.Fatal(err)
		}
		expectRun(t, "export "+file, 0, `^Exported \d+ rows`, "^$")
		if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
			t.Errorf("the file: %v, %v", info, err)
		}
		expectRun(t, "export "+file, 1, "^$", "already exists")
		expectRun(t, "import "+file, 1, "^$", "not empty")
		expectRun(t, "import export_test.go", 1, "^$", "not a Backstitch export")

		storetest.OpenRaw(t, cfg).Exec("UPDATE cases SET driver = 'nobody'")
		const complaint = `case \S+: cases: the row for the case differs`
		expectRun(t, "verify", 1, complaint, "^$")
		expectRun(t, "export "+file+".bad", 0, "^Exported", "^$")
		if files, err := os.ReadDir(folder); len(files) != 2 {
			t.Errorf("the folder has %v, %v", files, err)
		}

		useStore(t, store.Config{DataDir: t.TempDir()})
		expectRun(t, "import "+file, 0, `Cases checked: [1-9]\d*\. Differences: 0\.`, "^$")
		useStore(t, store.Config{DataDir: t.TempDir()})
		expectRun(t, "import "+file+".bad", 1, complaint, "^$")
	})
}
