package servertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Postgres is a private cluster with the default settings, so its commits are
// durable. It is reached through a socket in its own folder.
type Postgres struct {
	URL string

	bin, dir string
}

// StartPostgres starts a cluster that is removed when the test ends. If PostgreSQL
// is not installed the test is skipped, or fails if CI is set.
func StartPostgres(tb testing.TB) *Postgres {
	tb.Helper()
	bin := postgresPrograms(tb)
	// The test's own folder may be too long for a socket's path, or closed to other users.
	dir, err := os.MkdirTemp("/tmp", "backstitch-postgres.") //nolint:usetesting // see above
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { os.RemoveAll(dir) })
	p := &Postgres{URL: "postgres://backstitch@/postgres?port=5432&host=" + dir, bin: bin, dir: dir}
	if os.Geteuid() == 0 {
		run(tb, exec.CommandContext(tb.Context(), "chown", "nobody", dir))
	}
	p.asOwner(tb, "initdb", "-U", "backstitch", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	p.Start(tb)
	tb.Cleanup(func() { p.Crash(tb) })
	return p
}

// Start starts a cluster that has crashed, and waits until it has recovered.
func (p *Postgres) Start(tb testing.TB) {
	tb.Helper()
	p.asOwner(tb, "pg_ctl", "start", "-w", "-l", "log", "-o", "-c listen_addresses='' -p 5432 -k "+p.dir)
}

// Crash stops the cluster with no checkpoint, and breaks off its transactions.
func (p *Postgres) Crash(tb testing.TB) {
	tb.Helper()
	p.asOwner(tb, "pg_ctl", "stop", "-m", "immediate")
}

// Client runs a program such as psql or pgbench on the cluster, and returns what it printed.
func (p *Postgres) Client(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	return run(tb, exec.CommandContext(tb.Context(), filepath.Join(p.bin, program), append(args, p.URL)...))
}

// asOwner runs one of the server's programs, which refuse to run as root.
func (p *Postgres) asOwner(tb testing.TB, program string, args ...string) {
	tb.Helper()
	words := append([]string{filepath.Join(p.bin, program), "-D", filepath.Join(p.dir, "data")}, args...)
	if os.Geteuid() == 0 {
		words = append([]string{"runuser", "-u", "nobody", "--"}, words...)
	}
	cmd := exec.CommandContext(context.WithoutCancel(tb.Context()), words[0], words[1:]...) // a cleanup runs it too
	cmd.Dir = p.dir
	run(tb, cmd)
}

func run(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func postgresPrograms(tb testing.TB) string {
	tb.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		if initdb, err = filepath.EvalSymlinks(initdb); err == nil {
			return filepath.Dir(initdb)
		}
	}
	if os.Getenv("CI") != "" {
		tb.Fatal("PostgreSQL must be installed when CI is set")
	}
	tb.Skip("PostgreSQL is not installed")
	return ""
}
