package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
)

// maxCheckBytes is past the limit of a definition, so that the parser still names that limit.
const maxCheckBytes = 11 << 20

type checkCmd struct {
	File         string `arg:"" help:"A definition in YAML, JSON or BPMN, or - for standard input."`
	JSON         bool   `name:"json" help:"Print the definition and the findings as JSON."`
	Dependencies bool   `help:"Also list the control, read, anti-read, write and value dependencies."`
	Overlay      string `placeholder:"FILE" help:"The overlay of a BPMN file, if it is not NAME.overlay.yaml beside it."`

	blamed string // the file that the findings are about, if it is not File
}

// checkedDefinition is a definition that compiled, and what there is to say about it.
type checkedDefinition struct {
	process.Definition
	Warnings     process.Findings     `json:"warnings"`
	Dependencies []process.Dependency `json:"dependencies,omitzero"`
}

// Run checks the file. Warnings alone leave the exit status at 0.
func (c *checkCmd) Run(out streams) error {
	source, err := c.read()
	if err != nil {
		return err
	}
	items, findings, err := c.check(source)
	if refusal, refused := errors.AsType[process.Findings](err); refused {
		items, findings = []checkedDefinition{}, refusal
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

func (c *checkCmd) read() ([]byte, error) {
	if c.File == "-" {
		return io.ReadAll(io.LimitReader(os.Stdin, maxCheckBytes))
	}
	return readLimited(c.File)
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	source, err := io.ReadAll(io.LimitReader(file, maxCheckBytes))
	return source, errors.Join(err, file.Close())
}

func (c *checkCmd) check(source []byte) (items []checkedDefinition, findings process.Findings, err error) {
	if c.isBPMN(source) {
		items, err = c.importBPMN(source)
		for _, item := range items {
			findings = append(findings, item.Warnings...)
		}
		slices.SortStableFunc(findings, func(a, b process.Finding) int { return a.Line - b.Line })
		return items, slices.Compact(findings), err // each item repeats what is said of the whole file
	}
	def, err := process.Parse(source)
	if err != nil {
		return nil, nil, err
	}
	p, err := process.Compile(def)
	if err != nil {
		return nil, nil, err
	}
	findings = p.Check()
	return []checkedDefinition{c.item(p, findings.Warnings())}, findings, nil
}

func (c *checkCmd) item(p *process.Process, warnings process.Findings) checkedDefinition {
	item := checkedDefinition{Definition: p.Definition(), Warnings: warnings}
	if c.Dependencies {
		item.Dependencies = append([]process.Dependency{}, p.Dependencies()...)
	}
	return item
}

func (*checkCmd) writeJSON(w io.Writer, items []checkedDefinition, findings process.Findings) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Items  []checkedDefinition `json:"items"`
		Errors process.Findings    `json:"errors,omitempty"`
	}{items, findings.Errors()})
}

func (c *checkCmd) writeText(w io.Writer, items []checkedDefinition, findings process.Findings) error {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s:%d: %s: %s\n", cmp.Or(c.blamed, c.File), f.Line, f.Severity, f.Message)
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
	fmt.Fprintf(&text, "%s: %s, %s\n", c.File,
		countFindings(findings.Errors(), "error"), countFindings(findings.Warnings(), "warning"))
	_, err := io.WriteString(w, text.String())
	return err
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
