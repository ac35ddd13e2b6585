package versioning

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// digestOpening is how the JSON of a digest begins.
const digestOpening = `{"backstitch.digest":"sha256:`

var digestEnding = regexp.MustCompile(`^[0-9a-f]{64}"}$`)

func isDigest(text string) bool {
	rest, opens := strings.CutPrefix(text, digestOpening)
	return opens && digestEnding.MatchString(rest)
}

// Digest returns what stands for some JSON that its field cannot hold. It shows whether the value has
// changed, and nothing else. It is a json value, whatever the type of its field. A digest is its own.
func Digest(raw []byte) Value {
	var compact bytes.Buffer
	if json.Compact(&compact, raw) == nil {
		raw = compact.Bytes()
	}
	if isDigest(string(raw)) {
		return Value{JSON, string(raw)}
	}
	return Value{JSON, fmt.Sprintf(`%s%x"}`, digestOpening, sha256.Sum256(raw))}
}

// AsRows returns a digest as what a table has in place of its [RowKeys]. The table then has no cells, and is not empty but unknown.
func (v Value) AsRows() Value { return Value{rowKeys, v.text} }

// IsDigest reports whether v only stands for a value: see [Digest].
func (v Value) IsDigest() bool { return (v.typ == JSON || v.typ == rowKeys) && isDigest(v.text) }

// Digests returns the keys of the values that are digests, in order.
func (vs Values) Digests() (keys []string) {
	for key, v := range vs {
		if v.IsDigest() {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// As returns v as a value of a field that may be of another type, or its digest if the field cannot take it.
// Nothing becomes a file in this way, since only an upload makes one.
func (v Value) As(f Field) Value {
	if v.IsNull() || v.typ == f.Type || v.IsDigest() {
		return v
	}
	raw, _ := v.MarshalJSON() // a value cannot fail to marshal
	if f.Type == File || f.Type == Table || f.Type == rowKeys {
		return Digest(raw)
	}
	converted, err := f.Decode(raw)
	if err != nil {
		return Digest(raw)
	}
	return converted
}

// Holds reports whether a value that [Value.As] has returned for the field is one that it may have.
func (f Field) Holds(v Value) bool {
	_, err := f.admit(v, nil)
	return err == nil && (!v.IsDigest() || f.Type == JSON)
}
