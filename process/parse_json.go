package process

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
)

// readJSON reads JSON by JSON's own rules, which differ from YAML's in tabs and escapes.
func readJSON(text []byte) (*yaml.Node, error) {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := lineAt(text, int(syntax.Offset)-1)
		if strings.Contains(syntax.Error(), "max depth") {
			return nil, tooDeep(line)
		}
		return nil, refusal("syntax", line, "this is not valid JSON: %v", syntax)
	}
	r := &jsonReader{tokens: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	r.tokens.UseNumber()
	return r.value(1)
}

type jsonReader struct {
	tokens               *json.Decoder
	text                 []byte
	offset, line, values int
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	token, err := r.next()
	if err != nil {
		return nil, err
	}
	r.values++
	if r.values > maxValues {
		return nil, tooMany(r.line)
	}
	n := &yaml.Node{Line: r.line}
	switch token {
	case json.Delim('{'):
		n.Kind = yaml.MappingNode
	case json.Delim('['):
		n.Kind = yaml.SequenceNode
	case nil:
		n.Kind = yaml.ScalarNode
		n.Tag = nullTag
		n.Value = "null"
		return n, nil
	default:
		n.Kind = yaml.ScalarNode
		n.Value = fmt.Sprint(token)
		n.Style = yaml.DoubleQuotedStyle
		return n, nil
	}
	if depth > maxNesting {
		return nil, tooDeep(r.line)
	}
	for r.tokens.More() {
		child, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err = r.next()
	return n, err
}

func (r *jsonReader) next() (json.Token, error) {
	token, err := r.tokens.Token()
	if err != nil {
		return nil, refusal("syntax", r.line, "this is not valid JSON: %v", err)
	}
	end := int(r.tokens.InputOffset())
	r.line += bytes.Count(r.text[r.offset:end], []byte("\n"))
	r.offset = end
	return token, nil
}
