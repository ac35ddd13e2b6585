package main

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestCheckBPMN(t *testing.T) {
	t.Chdir("../../examples")
	for _, test := range []struct {
		cmd  checkCmd
		err  error
		want string
	}{
		{checkCmd{Files: []string{"invoice.bpmn"}}, nil, "invoice.bpmn:23: warning: "},
		{checkCmd{Files: []string{"invoice.bpmn"}, checkOutput: checkOutput{JSON: true}}, nil, `"effect": "irreversible"`},
		{checkCmd{Files: []string{"invoice.bpmn"}, Overlay: "travel.yaml"}, errReported, `travel.yaml:`},
	} {
		var stdout strings.Builder
		err := test.cmd.Run(streams{&stdout, io.Discard})
		if !errors.Is(err, test.err) || !strings.Contains(stdout.String(), test.want) {
			t.Errorf("%+v: got %v and\n%s\nwant %q", test.cmd, err, &stdout, test.want)
		}
	}
}
