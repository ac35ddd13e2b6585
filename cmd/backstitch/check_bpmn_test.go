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
		{checkCmd{File: "invoice.bpmn"}, nil, "invoice.bpmn:23: warning: "},
		{checkCmd{File: "invoice.bpmn", JSON: true}, nil, `"effect": "irreversible"`},
		{checkCmd{File: "invoice.bpmn", Overlay: "travel.yaml"}, errReported, `travel.yaml:`},
	} {
		var stdout strings.Builder
		err := test.cmd.Run(streams{&stdout, io.Discard})
		if !errors.Is(err, test.err) || !strings.Contains(stdout.String(), test.want) {
			t.Errorf("%+v: got %v and\n%s\nwant %q", test.cmd, err, &stdout, test.want)
		}
	}
}
