// Package servertest runs the real program, and a PostgreSQL of its own, for
// tests and benchmarks that kill, restart or measure processes.
package servertest

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Program is a built backstitch, and the store that it is run on.
type Program struct {
	Path  string
	Store store.Config
	// Setup is a shell script that is run in the process before it becomes the program, such as a ulimit.
	Setup string
	// Isolated gives the process mounts of its own, which Setup may add to.
	Isolated bool
	// Log gets a server's standard error, in place of the test's output.
	Log io.Writer
}

// Build builds the program for as long as the test runs.
func Build(tb testing.TB) Program {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "backstitch")
	build := exec.CommandContext(tb.Context(), "go", "build", "-buildvcs=false", "-o", path, "github.com/backstitch-bpm/backstitch/cmd/backstitch")
	if output, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("build: %v\n%s", err, output)
	}
	return Program{Path: path}
}

// On returns the program set to use a store.
func (p Program) On(cfg store.Config) Program {
	p.Store = cfg
	return p
}

// Run runs a command that must succeed, and returns what it printed.
func (p Program) Run(tb testing.TB, args ...string) string {
	tb.Helper()
	cmd := p.command(tb, args...)
	cmd.Stderr = tb.Output()
	output, err := cmd.Output()
	if err != nil {
		tb.Fatalf("backstitch %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p Program) command(tb testing.TB, args ...string) *exec.Cmd {
	words := append([]string{p.Path}, args...)
	if p.Setup != "" {
		words = append([]string{"sh", "-ec", p.Setup + "\n" + `exec "$0" "$@"`}, words...)
	}
	if p.Isolated {
		words = append([]string{"unshare", "--map-root-user", "--mount"}, words...)
	}
	cmd := exec.CommandContext(tb.Context(), words[0], words[1:]...)
	cmd.Env = append(os.Environ(), "BACKSTITCH_DATA="+p.Store.DataDir, "BACKSTITCH_DATABASE_URL="+p.Store.DatabaseURL)
	return cmd
}
