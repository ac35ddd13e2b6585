package main

import (
	"os"
	"strings"
	"testing"
)

func TestCheckSeveralFilesAndOverlays(t *testing.T) {
	examples := os.DirFS("../../examples")
	folder := t.TempDir()
	if err := os.CopyFS(folder, examples); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	const overlay = "activities: {pay: {effect: irreversible}}"
	for name, text := range map[string]string{
		"stray.overlay.yaml": overlay, "extras.yaml": overlay, "invoice.bpmn.overlay.yml": "activities: {pay: {effect: dire}}",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	const pair = "invoice.bpmn with invoice.overlay.yaml: no errors"
	for _, test := range []struct {
		args   string
		status int
		once   []string
	}{
		{"invoice.overlay.yaml", 0, []string{pair}},
		{"examples.go invoice.bpmn invoice.overlay.yaml order.yaml .", 0, []string{pair, "examples.go: skipped", "order.yaml: no errors"}},
		{"invoice.bpmn.overlay.yml", 1, []string{`invoice.bpmn.overlay.yml:1: error: unknown effect "dire"`}},
		{"stray.overlay.yaml", 1, []string{"no BPMN file of its name is beside it"}},
		{"extras.yaml", 1, []string{"FILE.bpmn --overlay extras.yaml"}},
		{"absent.yaml absent.overlay.yaml order.yaml", 1, []string{"absent.yaml: no such", "absent.overlay.yaml: no such", "order.yaml: no errors"}},
		{"--json order.yaml travel.yaml", 0, []string{`"file": "order.yaml"`, `"file": "travel.yaml"`}},
		{"--overlay extras.yaml invoice.bpmn order.yaml", 1, []string{"belongs to one BPMN file"}},
		{"examples.go .", 1, []string{"no definition among these files"}},
	} {
		var output strings.Builder
		status := run(t.Context(), strings.Fields("check "+test.args), streams{&output, &output})
		for _, want := range test.once {
			if status != test.status || strings.Count(output.String(), want) != 1 {
				t.Errorf("check %s: got status %d and\n%s\nwant %d and %q once", test.args, status, &output, test.status, want)
			}
		}
	}
}
