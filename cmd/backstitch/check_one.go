package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
)

// fileCheck is the check of one target.
type fileCheck struct {
	target
	checkOutput
	overlaid bool   // the overlay has been read, as it is only for a BPMN file
	blamed   string // the file that the findings are about, if it is the overlay
}

// checkedDefinition is a definition that compiled, and what there is to say about it.
type checkedDefinition struct {
	process.Definition
	Warnings     process.Findings     `json:"warnings"`
	Dependencies []process.Dependency `json:"dependencies,omitzero"`
}

// run prints what it finds, and returns errReported if there is an error among that.
func (c *fileCheck) run(out streams) error {
	if c.file == "" {
		return c.strayOverlay()
	}
	source, err := readLimited(c.file)
	if err != nil {
		return err
	}
	items, findings, err := c.check(source)
	if refusal, refused := errors.AsType[process.Findings](err); refused {
		items = []checkedDefinition{}
		findings = refusal
	} else if err != nil {
		return err
	}
	write := c.writeText
	if c.JSON {
		write = c.writeJSON
	}
	if err := write(out.stdout, items, findings); err != nil {
		return err
	}
	if len(findings.Errors()) > 0 {
		return errReported
	}
	return nil
}

func (c *fileCheck) check(source []byte) (items []checkedDefinition, findings process.Findings, err error) {
	if c.isBPMN(source) {
		items, err = c.importBPMN(source)
		for _, item := range items {
			findings = append(findings, item.Warnings...)
		}
		slices.SortStableFunc(findings, func(a, b process.Finding) int { return a.Line - b.Line })
		return items, slices.Compact(findings), err // each item repeats what is said of the whole file
	}
	def, err := process.Parse(source)
	if err != nil && isOverlay(source) {
		return nil, nil, fmt.Errorf("%s is an overlay, not a definition: "+
			"check it with backstitch check FILE.bpmn --overlay %[1]s", c.file)
	} else if err != nil {
		return nil, nil, err
	}
	p, err := process.Compile(def)
	if err != nil {
		return nil, nil, err
	}
	findings = p.Check()
	return []checkedDefinition{c.item(p, findings.Warnings())}, findings, nil
}

func (c *fileCheck) item(p *process.Process, warnings process.Findings) checkedDefinition {
	item := checkedDefinition{Definition: p.Definition(), Warnings: warnings}
	if c.Dependencies {
		item.Dependencies = append([]process.Dependency{}, p.Dependencies()...)
	}
	return item
}

func (c *fileCheck) writeJSON(w io.Writer, items []checkedDefinition, findings process.Findings) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		File   string              `json:"file"`
		Items  []checkedDefinition `json:"items"`
		Errors process.Findings    `json:"errors,omitempty"`
	}{cmp.Or(c.blamed, c.file), items, findings.Errors()})
}

func (c *fileCheck) writeText(w io.Writer, items []checkedDefinition, findings process.Findings) error {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s:%d: %s: %s\n", cmp.Or(c.blamed, c.file), f.Line, f.Severity, f.Message)
	}
	for _, item := range items {
		for _, d := range item.Dependencies {
			fmt.Fprintf(&text, "%-9s  %s -> %s", d.Kind, d.From, d.To)
			if len(d.Fields) > 0 {
				fmt.Fprintf(&text, " (%s)", strings.Join(d.Fields, ", "))
			}
			text.WriteString("\n")
		}
	}
	fmt.Fprintf(&text, "%s: %s, %s\n", c.name(),
		countFindings(findings.Errors(), "error"), countFindings(findings.Warnings(), "warning"))
	_, err := io.WriteString(w, text.String())
	return err
}

func (c *fileCheck) name() string {
	if c.overlaid {
		return c.file + " with " + c.overlay
	}
	return c.file
}

func countFindings(findings process.Findings, noun string) string {
	switch len(findings) {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	default:
		return fmt.Sprintf("%d %ss", len(findings), noun)
	}
}
