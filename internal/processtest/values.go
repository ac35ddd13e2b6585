package processtest

import (
	"encoding/json"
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
