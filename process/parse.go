package process

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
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
	text, err := toUTF8(data)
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

// toUTF8 returns data as UTF-8 with no byte order mark, and with \n for every line ending.
func toUTF8(data []byte) ([]byte, error) {
	switch {
	case len(data) < 2 || len(data)%2 != 0:
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		data = fromUTF16(data, binary.LittleEndian)
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		data = fromUTF16(data, binary.BigEndian)
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			return nil, refusal("syntax", number, "this line is not UTF-8 text; save the file as UTF-8")
		}
		if i := bytes.IndexFunc(line, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }); i >= 0 {
			return nil, refusal("syntax", number, "this line has the control character %U; remove it", line[i])
		}
	}
	return data, nil
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(min(offset, len(text)), 0)], []byte("\n"))
}
