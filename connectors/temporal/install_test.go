package temporal_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestManualsStepsWorkInAFreshProject runs the manual's own files and commands, with a copy of the connector's folder alone.
func TestManualsStepsWorkInAFreshProject(t *testing.T) {
	t.Parallel()
	r := bareRig(t)
	manual, err := os.ReadFile(root + "/docs/temporal.md")
	must(t, err)
	blocks := map[string][]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		blocks[block[1]] = append(blocks[block[1]], block[2])
	}
	if len(blocks["sh"]) != 3 || len(blocks["go"]) == 0 || len(blocks["yaml"]) == 0 {
		t.Fatal("the manual should have a definition, a program, and commands to build, serve and start it")
	}
	build, serve, start := blocks["sh"][0], blocks["sh"][1], blocks["sh"][2]

	project, checkout := t.TempDir(), t.TempDir()
	must(t, os.CopyFS(filepath.Join(checkout, "connectors", "temporal"), os.DirFS(".")))
	must(t, os.WriteFile(filepath.Join(project, "main.go"), []byte(blocks["go"][0]), 0o600))
	must(t, os.WriteFile(filepath.Join(project, "order.yaml"), []byte(blocks["yaml"][0]), 0o600))
	listen, err := freeAddress(r.ctx)
	must(t, err)
	shell := func(script string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir = project
		cmd.Env = append(os.Environ(), "CHECKOUT="+checkout, "LISTEN="+listen, "TEMPORAL_ADDRESS="+engineAddress,
			"BACKSTITCH_URL="+server.url, "ADMIN_TOKEN="+server.adminToken, "ENGINE_TOKEN="+server.engineToken)
		return cmd
	}
	if out, err := shell(build).CombinedOutput(); err != nil {
		t.Fatalf("building: %v\n%s", err, out)
	}

	r = bareRig(t) // with its time anew, since the build may have been slow
	r.id, r.key = "ORDER-1", "ORDER-1"
	var printed strings.Builder
	program := shell(strings.Replace(serve, "\n./orders", "\nexec ./orders", 1))
	program.Stdout, program.Stderr = &printed, &printed
	must(t, program.Start())
	stop := func() {
		_ = program.Process.Kill()
		_ = program.Wait()
	}
	t.Cleanup(stop)
	if out, err := shell(start).CombinedOutput(); err != nil {
		t.Fatalf("starting: %v\n%s", err, out)
	}
	r.wantFailure("no address")
	r.apply(`{"remedy": "correct", "fields": {"address": "1 Main Street"}}`)
	must(t, r.poll(func() bool { return r.theCase().Status == "completed" }))
	must(t, r.wait(nil))

	stop()
	equal(t, "charges", strings.Count(printed.String(), "charged 20"), 1)
	equal(t, "shipments", strings.Count(printed.String(), "shipped to 1 Main Street"), 1)
}
