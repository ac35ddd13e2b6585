package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// expectRun runs the program and matches its two outputs against patterns.
func expectRun(t *testing.T, args string, status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	got := run(t.Context(), strings.Fields(args), streams{&out, &errs})
	if got != status || !regexp.MustCompile(stdout).MatchString(out.String()) ||
		!regexp.MustCompile(stderr).MatchString(errs.String()) {
		t.Errorf("backstitch %s: status %d\nstdout: %s\nstderr: %s", args, got, &out, &errs)
	}
}

func useStore(t *testing.T, cfg store.Config) {
	t.Setenv("BACKSTITCH_DATA", cfg.DataDir)
	t.Setenv("BACKSTITCH_DATABASE_URL", cfg.DatabaseURL)
}

func TestUsage(t *testing.T) {
	t.Setenv("BACKSTITCH_VERSION", "1.2.3") // as an image might set it
	expectRun(t, "", 0, "Usage: backstitch", "^$")
	expectRun(t, "--version", 0, `^backstitch \S+\n$`, "^$")
	expectRun(t, "serve --help", 0, "BACKSTITCH_LISTEN", "^$")
	expectRun(t, "srve", 2, "^$", `did you mean "serve"`)
	expectRun(t, "token create orders --role boss", 2, "^$", "must be one of")
	expectRun(t, "token list --data a --database-url b", 1, "^$", "not both")
}

func TestTokenCommands(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		useStore(t, cfg)
		expectRun(t, "token create orders --role worker --group b --group a", 0, `^bst_\w+\n$`, "^$")
		expectRun(t, "token create orders --role worker", 1, "^$", "never reused")
		expectRun(t, "token list", 0, `orders +worker +a,b +\S+ +active`, "^$")
		expectRun(t, "token revoke orders", 0, "^$", "^$")
		expectRun(t, "token list", 0, "revoked", "^$")
		expectRun(t, "token create pair --role worker --group a,b", 0, `^bst_\w+\n$`, "name of one group")
		expectRun(t, "token revoke other", 1, "^$", "no token named")
	})
}
