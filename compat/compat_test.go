package compat

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

var release = flag.String("release", "", "first write the fixtures anew with this `binary` of the release")

func TestTheDataOfTheReleaseCarriesOn(t *testing.T) {
	if *release != "" {
		record(t, servertest.Program{Path: *release})
	}
	today := servertest.Build(t)
	for name, fill := range map[string]func(*testing.T, servertest.Program){
		"imported": importExport,
		"in place": copyDatabase,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storetest.Each(t, func(t *testing.T, cfg store.Config) {
				program := today.On(cfg)
				fill(t, program)
				s := newSite(t, program, string(readFixture(t, tokenFile)))

				expectAsRecorded(t, shownFile, s.open())
				program.Run(t, "verify")

				expectAsRecorded(t, endsFile, s.carryOn())
				program.Run(t, "verify")
			})
		})
	}
}

func importExport(t *testing.T, program servertest.Program) {
	program.Run(t, "import", filepath.Join(fixtures, exportFile))
}

// copyDatabase makes the program's database one that the release has left, for the server to migrate when it starts.
func copyDatabase(t *testing.T, program servertest.Program) {
	if program.Store.DatabaseURL != "" {
		storetest.OpenRaw(t, program.Store).Exec(string(readFixture(t, postgresFile)))
		return
	}
	path := filepath.Join(program.Store.DataDir, "backstitch.db")
	must(t, os.WriteFile(path, readFixture(t, sqliteFile), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
