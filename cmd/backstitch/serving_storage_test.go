//go:build linux

package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

func testDatabaseDown(t *testing.T, p servertest.Program) {
	db := servertest.StartPostgres(t)
	s := launchNotes(t, p.On(store.Config{DatabaseURL: db.URL}), "--metrics-listen=127.0.0.1:0")
	commit, outputs := "POST "+s.begin(s.newCase())+"/commit", writing("note", `"`+confidential+`"`)

	db.Crash(t)
	for range 25 { // past every connection that was open
		expectAnswer(t, s.send(commit, "", outputs), http.StatusServiceUnavailable, `"unavailable"`, "database is not available")
	}
	expectAnswer(t, s.open("GET /cases", "Cookie: backstitch_session=x").answer(), http.StatusServiceUnavailable, "<html", "database is not available")
	expectAnswer(t, s.get("/readyz"), http.StatusServiceUnavailable)
	expectAnswer(t, s.get("/healthz"), http.StatusOK)
	expectAnswer(t, s.metricsPort().get("/metrics"), http.StatusOK, "backstitch_database_up 0\n")

	db.Start(t)
	waitUntil(t, "the server is ready", func() bool { return s.get("/readyz").Status == http.StatusOK })
	expectAnswer(t, s.send(commit, "", outputs), http.StatusOK, confidential)
}

// stallEvents makes PostgreSQL hang on every write of an event.
const stallEvents = `
	CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(3600); RETURN NEW; END $$;
	CREATE TRIGGER stall BEFORE INSERT ON events FOR EACH ROW EXECUTE FUNCTION stall()`

func testDatabaseStuck(t *testing.T, p servertest.Program) {
	db := servertest.StartPostgres(t)
	p = p.On(store.Config{DatabaseURL: db.URL})
	patient := launchNotes(t, p)
	commit := "POST " + patient.begin(patient.newCase()) + "/commit"
	s := launch(t, p, "--request-timeout=500ms")
	s.api.Token = patient.api.Token

	db.Client(t, "psql", "-c", stallEvents)
	for range 2 { // the first has let go of the case
		expectAnswer(t, s.send(commit, "", `{}`), http.StatusServiceUnavailable, "did not finish in time")
	}
	succeed(t, s.Stop())
}

// expectFullDisk has a commit find the disk full, and sends it again once there is room.
func (s running) expectFullDisk(path, execution string, makeRoom func()) {
	s.t.Helper()
	t, commit := s.t, "POST "+execution+"/commit"
	outputs := writing("note", `"`+strings.Repeat(confidential, 50_000)+`"`)
	history := string(s.send("GET "+path+"/history", "", "").Body)

	expectAnswer(t, s.send(commit, "once", outputs), http.StatusInsufficientStorage, "storage_full", "disk is full")
	s.waitForLog(`"code":"storage_full"`)
	expectAnswer(t, s.send("GET "+path+"/history", "", ""), http.StatusOK, history)
	expectAnswer(t, s.send("GET "+execution, "", ""), http.StatusOK, `"state":"started"`)

	makeRoom()
	expectAnswer(t, s.send(commit, "once", outputs), http.StatusOK, confidential)
}

// testFullSQLite fills a small file system that only the server has mounted.
func testFullSQLite(t *testing.T, p servertest.Program) {
	if err := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "true").Run(); err != nil && os.Getenv("CI") == "" {
		t.Skip("this user may not have mounts of their own")
	}
	token := p.Run(t, "token", "create", "admin", "--role", "admin")
	disk := t.TempDir()
	p.Isolated, p.Setup = true, fmt.Sprintf("mount -t tmpfs -o size=16m none '%s'; cp '%s'/* '%[1]s'", disk, p.Store.DataDir)
	s := launch(t, p.On(store.Config{DataDir: disk}))
	s.api.Token = token
	s.api.Must(t, "POST /definitions", notes, nil)
	path := s.newCase()
	execution := s.begin(path)

	disk = fmt.Sprintf("/proc/%d/root%s", s.PID, disk)
	if err := os.WriteFile(disk+"/ballast", make([]byte, 16<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	s.expectFullDisk(path, execution, func() { succeed(t, os.Remove(disk+"/ballast")) })

	copied := t.TempDir()
	succeed(t, syscall.Kill(s.PID, syscall.SIGSTOP))
	succeed(t, os.CopyFS(copied, os.DirFS(disk)))
	servertest.Program{Path: p.Path, Store: store.Config{DataDir: copied}}.Run(t, "verify")
}

// testFullPostgres has the kernel refuse room to a table that a command writes beside its events.
func testFullPostgres(t *testing.T, p servertest.Program) {
	db := servertest.StartPostgres(t)
	p = p.On(store.Config{DatabaseURL: db.URL})
	s := launchNotes(t, p)
	path := s.newCase()
	execution := s.begin(path)

	receipts := strings.TrimSpace(db.Client(t, "psql", "-qAt", "-c", "CHECKPOINT",
		"-c", "SELECT current_setting('data_directory') || '/' || pg_relation_filepath('receipts')"))
	whileStopped := func(change func() error) {
		db.Crash(t)
		succeed(t, change())
		db.Start(t)
		waitUntil(t, "no broken connection is left", func() bool {
			for range 25 {
				if s.get("/readyz").Status != http.StatusOK {
					return false
				}
			}
			return true
		})
	}
	whileStopped(func() error {
		return errors.Join(os.Rename(receipts, receipts+"~"), os.Symlink("/dev/full", receipts))
	})
	s.expectFullDisk(path, execution, func() { whileStopped(func() error { return os.Rename(receipts+"~", receipts) }) })
	p.Run(t, "verify")
}
