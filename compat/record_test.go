package compat

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// record has the release write every fixture.
func record(t *testing.T, release servertest.Program) {
	must(t, os.RemoveAll(fixtures))
	must(t, os.MkdirAll(fixtures, 0o755))

	release = release.On(store.Config{DataDir: t.TempDir()})
	token := release.Run(t, "token", "create", "ada", "--role", "admin")
	writeFixture(t, tokenFile, []byte(token))

	s := newSite(t, release, token)
	s.playUntilTheStop()
	// The fixtures name no host and no port.
	s.database().Exec("UPDATE webhooks SET url = 'http://receiver.invalid/'")
	s.database().Exec("UPDATE river_job SET attempted_by = NULL")
	s.database().Exec("DELETE FROM river_leader")
	release.Run(t, "export", filepath.Join(fixtures, exportFile))
	writeFixture(t, sqliteFile, s.copyOfSQLite())
	writeFixture(t, postgresFile, dumpOfPostgres(t, release))

	writeFixture(t, shownFile, toJSON(t, s.open()))
	writeFixture(t, endsFile, toJSON(t, s.carryOn()))
}

// playUntilTheStop plays all of each story but its finish, and stops the server.
func (s *site) playUntilTheStop() {
	s.start()
	s.define()
	s.play(func(st story) moves { return st.begin })
	s.awaitJobs()
	s.play(func(st story) moves { return st.breakOff })
	s.stop()
	for _, trigger := range s.database().Rows("SELECT name FROM sqlite_schema WHERE name LIKE 'obstacle_%'") {
		s.database().Exec("DROP TRIGGER " + trigger)
	}

	// No delivery succeeds before the stop: its record would be removed after a week.
	s.receiver.down.Store(true)
	s.pauseJobs("'default'")
	s.start()
	s.call("POST /webhooks", `{"url": "`+s.receiver.URL+`"}`, nil)
	s.play(func(st story) moves { return st.withoutJobs })
	s.stop()
	s.receiver.down.Store(false)
	s.database().Exec("UPDATE river_queue SET paused_at = NULL")
}

func (s *site) define() {
	paths, err := filepath.Glob("testdata/definitions/*.yaml")
	must(s.t, err)
	for _, path := range paths {
		definition, err := os.ReadFile(path)
		must(s.t, err)
		s.call("POST /definitions", string(definition), nil)
	}
	s.call("PUT /resources/desk", `{"capacity": 5}`, nil)

	// The file declares UTF-8, which its ß is. Its ü becomes Latin-1.
	letter, err := os.ReadFile("testdata/definitions/letter.bpmn")
	must(s.t, err)
	s.call("POST /definitions/import", strings.ReplaceAll(string(letter), "ü", "\xfc"), nil)
}

func (s *site) copyOfSQLite() []byte {
	path := filepath.Join(s.t.TempDir(), "copy.db")
	s.database().Exec("VACUUM INTO '" + path + "'")
	content, err := os.ReadFile(path)
	must(s.t, err)
	return content
}

// psqlSetup matches the lines of a dump that are comments, commands of psql, or settings of the session.
var psqlSetup = regexp.MustCompile(`(?m)^(--|\\|SET |SELECT pg_catalog\.set_config).*\n`)

// dumpOfPostgres has the release import its export. It returns SQL that makes the same tables in the current schema.
func dumpOfPostgres(t *testing.T, release servertest.Program) []byte {
	postgres := servertest.StartPostgres(t)
	importExport(t, release.On(store.Config{DatabaseURL: postgres.URL}))
	dump := postgres.Client(t, "pg_dump", "--no-owner", "--rows-per-insert=1000")
	dump = psqlSetup.ReplaceAllString(dump, "")
	return []byte(strings.ReplaceAll(dump, "public.", ""))
}
