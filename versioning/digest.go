package versioning

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// digestOpening is how the JSON of a digest begins.
const digestOpening = `{"backstitch.digest":`

// Digest returns what stands for some JSON that its field cannot hold. It shows whether
// the value has changed, and nothing else. It is a json value, whatever the type of its field.
func Digest(raw []byte) Value {
	var compact bytes.Buffer
	if json.Compact(&compact, raw) == nil {
		raw = compact.Bytes()
	}
	return Value{JSON, fmt.Sprintf(`%s"sha256:%x"}`, digestOpening, sha256.Sum256(raw))}
}

// IsDigest reports whether v only stands for a value: see [Digest].
func (v Value) IsDigest() bool { return v.typ == JSON && strings.HasPrefix(v.text, digestOpening) }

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

// WithoutDigests returns the values that can be handed to whoever needs the real ones. The caller must not change them.
func (vs Values) WithoutDigests() Values {
	if vs.Digests() == nil {
		return vs
	}
	whole := maps.Clone(vs)
	maps.DeleteFunc(whole, func(_ string, v Value) bool { return v.IsDigest() })
	return whole
}
