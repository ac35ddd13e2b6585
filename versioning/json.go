package versioning

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxDepth = 64

// decode reads a JSON value as a value of type t. A number may come as a JSON
// number or as a string; no other type is converted.
func decode(t Type, raw []byte) (Value, error) {
	raw = bytes.TrimSpace(raw)
	switch {
	case len(raw) == 0 || string(raw) == "null":
		return Value{}, nil
	case t == JSON, t == File, t == Boolean && raw[0] != '"', (t == Integer || t == Decimal) && raw[0] != '"':
		return Parse(t, string(raw))
	case t == Boolean:
		return Value{}, errors.New("must be true or false, without quotes")
	case !utf8.Valid(raw):
		return Value{}, errors.New("is not valid UTF-8 text")
	}
	text, err := unquote(raw)
	if err != nil {
		return Value{}, mustBe(fmt.Sprintf("a JSON string (its type is %s)", t), string(raw))
	}
	return Parse(t, text)
}

// normalJSON drops white space and leaves keys and numbers as they were written.
func normalJSON(text string) (string, error) {
	if depth(text) > maxDepth {
		return "", fmt.Errorf("is %w of 64 levels of nesting", ErrLimit)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return "", fmt.Errorf("must be JSON: %w", err)
	}
	return compact.String(), nil
}

func depth(text string) (deepest int) {
	level, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '[' || c == '{'):
			level++
			deepest = max(deepest, level)
		case !quoted && (c == ']' || c == '}'):
			level--
		}
	}
	return deepest
}

func sameJSON(a, b string) bool {
	var trees [2]any
	for i, text := range []string{a, b} {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&trees[i]) != nil {
			return false
		}
	}
	return sameTree(trees[0], trees[1])
}

func sameTree(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isObject := b.(map[string]any)
		return isObject && maps.EqualFunc(a, b, sameTree)
	case []any:
		b, isArray := b.([]any)
		return isArray && slices.EqualFunc(a, b, sameTree)
	case json.Number:
		b, isNumber := b.(json.Number)
		return isNumber && sameNumber(string(a), string(b))
	default:
		return a == b
	}
}

// Restore reads back what [Value.MarshalJSON] wrote for a field of type t. It
// checks no limit, so that a stored value opens even if the limits change.
func Restore(t Type, raw []byte) (Value, error) {
	switch {
	case string(raw) == "null":
		return Value{}, nil
	case t != rowKeys && bytes.HasPrefix(raw, []byte(digestOpening)):
		return Value{JSON, string(raw)}, nil
	case t == Integer || t == Boolean || t == JSON || t == File, t == Table, t == rowKeys:
		return Value{t, string(raw)}, nil
	}
	text, err := unquote(raw)
	if err != nil {
		return Value{}, fmt.Errorf("is not a stored %s: %w", t, err)
	}
	return Value{t, text}, nil
}

// unquote reads a JSON string. Most have nothing that is escaped, and need no decoder.
func unquote(raw []byte) (string, error) {
	isSpecial := func(c byte) bool { return c < ' ' || c == '"' || c == '\\' }
	if end := len(raw) - 1; end > 0 && raw[0] == '"' && raw[end] == '"' && !slices.ContainsFunc(raw[1:end], isSpecial) {
		return string(raw[1:end]), nil
	}
	var text string
	err := json.Unmarshal(raw, &text)
	return text, err
}

// quote writes a JSON string. Most have nothing that must be escaped, and need no encoder.
func quote(text string) ([]byte, error) {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return json.Marshal(text)
		}
	}
	quoted := append(make([]byte, 0, len(text)+2), '"')
	return append(append(quoted, text...), '"'), nil
}
