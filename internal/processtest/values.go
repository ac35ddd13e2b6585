package processtest

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// DocOf converts values, all of which must be integers.
func DocOf(values versioning.Values) Doc {
	doc := Doc{}
	for field, v := range values {
		if n, err := strconv.Atoi(v.String()); err == nil {
			doc[field] = n
		}
	}
	return doc
}

// JSON returns the document as a caller would send it.
func (d Doc) JSON() map[string]json.RawMessage {
	raw := map[string]json.RawMessage{}
	for field, n := range d {
		raw[field] = []byte(strconv.Itoa(n))
	}
	return raw
}

// Only returns a copy with just those fields.
func (d Doc) Only(fields []string) Doc {
	only := Doc{}
	for _, field := range fields {
		if v, set := d[field]; set {
			only[field] = v
		}
	}
	return only
}

// Without returns a copy that lacks those fields.
func (d Doc) Without(fields []string) Doc {
	rest := maps.Clone(d)
	maps.DeleteFunc(rest, func(field string, _ int) bool { return slices.Contains(fields, field) })
	return rest
}

// Fields returns the fields that have a value, in order.
func (d Doc) Fields() []string { return slices.Sorted(maps.Keys(d)) }
