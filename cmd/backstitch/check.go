package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

type checkCmd struct {
	Files   []string `arg:"" name:"file" help:"Definitions in YAML, JSON or BPMN, overlays of BPMN files, or - for standard input."`
	Overlay string   `placeholder:"FILE" help:"The overlay of a BPMN file, if it is not NAME.overlay.yaml beside it."`
	checkOutput
}

type checkOutput struct {
	JSON         bool `name:"json" help:"Print the definition and the findings as JSON, one object for each file."`
	Dependencies bool `help:"Also list the control, read, anti-read, write and value dependencies."`
}

// Run checks every file, whatever it finds in one. Warnings alone leave the exit status at 0.
func (c *checkCmd) Run(out streams) (outcome error) {
	targets, err := c.targets(out)
	if err != nil {
		return err
	}
	for _, t := range targets {
		check := fileCheck{target: t, checkOutput: c.checkOutput}
		if err := check.run(out); err != nil {
			outcome = errReported
			if !errors.Is(err, errReported) {
				fmt.Fprintf(out.stderr, "backstitch: %v\n", err)
			}
		}
	}
	return outcome
}

// targets has each once. Of several files it skips those that cannot be definitions, and says so.
func (c *checkCmd) targets(out streams) (targets []target, err error) {
	several := len(c.Files) > 1
	if several && c.Overlay != "" {
		return nil, errors.New("--overlay belongs to one BPMN file, so name only that")
	}
	for _, path := range c.Files {
		t := targetOf(path)
		t.overlay = cmp.Or(c.Overlay, t.overlay)
		if several && isUnrelated(path) {
			fmt.Fprintf(out.stderr, "%s: skipped, since it is not a YAML, JSON or BPMN file\n", path)
		} else if !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	if len(targets) == 0 {
		return nil, errors.New("there is no definition among these files")
	}
	return targets, nil
}
