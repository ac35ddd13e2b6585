package process

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v4"

	"github.com/backstitch-bpm/backstitch/process/internal/charset"
)

const (
	maxSourceBytes = 10 << 20
	maxNesting     = 64
	// maxValues bounds the memory of a syntax tree, and what aliases expand to.
	maxValues = 1_000_000
)

// Parse reads a definition in YAML or JSON. It checks keys and shapes and
// leaves their meaning to [Compile]. Its error is [Findings].
//
// The definition remembers its lines, so that later findings can name them.
func Parse(data []byte) (Definition, error) {
	var def Definition
	lines, err := Unmarshal(data, &def)
	if err != nil {
		return Definition{}, err
	}
	return def.WithLines(lines), nil
}

// readTree reads either format as a YAML syntax tree.
func readTree(data []byte) (*yaml.Node, error) {
	if len(data) > maxSourceBytes {
		return nil, refusal(codeLimit, 1, "the definition is over the limit of 10 MB")
	}
	text, err := readText(data)
	if err != nil {
		return nil, err
	}
	switch trimmed := bytes.TrimSpace(text); {
	case bytes.HasPrefix(trimmed, []byte("<")):
		return nil, refusal("syntax", 1, "this looks like XML, but a definition is YAML or JSON; BPMN is imported")
	case !bytes.HasPrefix(trimmed, []byte("{")):
		return readYAML(text)
	}
	root, jsonErr := readJSON(text)
	if jsonErr == nil {
		return root, nil
	}
	// YAML may begin with a brace too. If it is neither, JSON is the likelier intent.
	if root, err := readYAML(text); err == nil {
		return root, nil
	}
	return nil, jsonErr
}

// refusal is the error for a source that cannot be read any further.
func refusal(code string, line int, format string, args ...any) error {
	return Findings{{Severity: SeverityError, Code: code, Line: line, Message: fmt.Sprintf(format, args...)}}
}

func tooDeep(line int) error {
	return refusal(codeLimit, line, "the definition is over the limit of 64 levels of nesting")
}

func tooMany(line int) error {
	return refusal(codeLimit, line, "the definition is over the limit of 1,000,000 values")
}

// readText returns a file as UTF-8, with \n for every line ending.
func readText(data []byte) ([]byte, error) {
	text, badLine := charset.Decode(data, charset.UTF8)
	if badLine > 0 {
		return nil, refusal("syntax", badLine, "this line is not valid Unicode text; save the file as UTF-8")
	}
	if i := bytes.IndexFunc(text, isControl); i >= 0 {
		return nil, refusal("syntax", lineAt(text, i), "this line has the control character %U; remove it", text[i])
	}
	return text, nil
}

func isControl(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n'
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(min(offset, len(text)), 0)], []byte("\n"))
}
