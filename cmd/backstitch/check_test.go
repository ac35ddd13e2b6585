package main

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/examples"
)

func TestCheckCommand(t *testing.T) {
	const (
		misspelt    = "key: k\nactivites: []"
		unreachable = "key: k\nactivities: [{key: a}]\nflows: [{from: start, to: end}]"
	)
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		source string
		cmd    checkCmd
		err    error
		want   string
	}{
		{string(examples.Travel), checkCmd{}, nil, "p.yaml: no errors, 1 warning\n"},
		{string(examples.Travel), checkCmd{checkOutput: checkOutput{Dependencies: true}}, nil, "read       choose_date -> confirm (date)\n"},
		{string(examples.Travel), checkCmd{checkOutput: checkOutput{JSON: true}}, nil, `"code": "no_writer"`},
		{string(examples.Travel), checkCmd{checkOutput: checkOutput{JSON: true, Dependencies: true}}, nil, `"kind": "value"`},
		{misspelt, checkCmd{}, errReported, `p.yaml:2: error: unknown key "activites"; did you mean "activities"?`},
		{misspelt, checkCmd{checkOutput: checkOutput{JSON: true}}, errReported, "\"items\": [],\n  \"errors\": ["},
		{unreachable, checkCmd{}, errReported, "p.yaml:2: error: no path"},
	} {
		test.cmd.Files = []string{"p.yaml"}
		if err := os.WriteFile("p.yaml", []byte(test.source), 0o600); err != nil {
			t.Fatal(err)
		}
		var stdout strings.Builder
		err := test.cmd.Run(streams{&stdout, io.Discard})
		if !errors.Is(err, test.err) || !strings.Contains(stdout.String(), test.want) {
			t.Errorf("%+v: got %v and\n%s\nwant %q", test.cmd, err, &stdout, test.want)
		}
	}
}
