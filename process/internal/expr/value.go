package expr

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// read converts the value of a field into the value of a term.
func read(v versioning.Value) any {
	switch v.Type() {
	case versioning.Text, versioning.Choice:
		return v.String()
	case versioning.Integer, versioning.Decimal:
		return readNumber(v.String())
	case versioning.Boolean:
		return v.String() == "true"
	case versioning.Date, versioning.DateTime:
		return readInstant(v.String())
	case versioning.JSON, versioning.File:
		decoder := json.NewDecoder(strings.NewReader(v.String()))
		decoder.UseNumber()
		var tree any
		if decoder.Decode(&tree) == nil {
			return readNumbers(tree)
		}
	}
	return nil
}

func readNumbers(tree any) any {
	switch tree := tree.(type) {
	case json.Number:
		return readNumber(tree.String())
	case []any:
		for i, element := range tree {
			tree[i] = readNumbers(element)
		}
	case map[string]any:
		for key, element := range tree {
			tree[key] = readNumbers(element)
		}
	}
	return tree
}

// write returns v as the text of a value of type t, or false if it is of another kind.
func (s *state) write(v any, t versioning.Type) (string, bool) {
	var fits bool
	switch kindOf(t) {
	case text:
		_, fits = v.(string)
	case number:
		_, fits = v.(*apd.Decimal)
	case truth:
		_, fits = v.(bool)
	case moment:
		var i instant
		i, fits = toInstant(v).(instant)
		v = instant{i.Time, t == versioning.Date}
	default:
		written, err := json.Marshal(s.plain(v))
		return string(written), err == nil
	}
	written, _ := toText(v).(string)
	return written, fits
}

// plain returns v in the types that encoding/json writes exactly.
func (s *state) plain(v any) any {
	if !s.spend(1 + weight(v)) {
		return nil
	}
	switch v := v.(type) {
	case bool:
		return v
	case *apd.Decimal:
		return json.Number(v.Text('f'))
	case []any:
		elements := make([]any, len(v))
		for i, element := range v {
			elements[i] = s.plain(element)
		}
		return elements
	case map[string]any:
		entries := make(map[string]any, len(v))
		for _, key := range s.keys(v) {
			entries[key] = s.plain(v[key])
		}
		return entries
	}
	return toText(v)
}

func toText(v any) any {
	switch v := v.(type) {
	case string:
		return v
	case bool:
		return strconv.FormatBool(v)
	case *apd.Decimal:
		return v.Text('f')
	case instant:
		return v.String()
	case time.Duration:
		return v.String()
	}
	return nil
}

// weight is the cost of handling a text or a number once.
func weight(v any) int {
	switch v := v.(type) {
	case string:
		return len(v) / bytesPerStep
	case *apd.Decimal:
		return (v.Coeff.BitLen()/3 + int(max(v.Exponent, -v.Exponent))) / bytesPerStep
	}
	return 0
}
