package temporal

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
)

const (
	digestKey = "backstitch.digest"
	// bytesKey holds, in base64, a value whose encoding is not JSON.
	bytesKey = "backstitch.bytes"
	// inputField holds a workflow's argument that is not an object.
	inputField = "input"
)

// resultField holds an activity's result that is not an object.
func resultField(activity string) string { return activity + "_result" }

// fields are values of a case's document, by their keys.
type fields map[string]json.RawMessage

// value is a payload with no codec applied. A nil one is no value at all.
type value struct {
	Metadata map[string][]byte `json:"metadata"`
	JSON     json.RawMessage   `json:"json,omitempty"`
	Bytes    []byte            `json:"bytes,omitempty"`
}

func valueOf(payload *common.Payload) *value {
	if payload == nil {
		return nil
	}
	v := &value{Metadata: payload.GetMetadata()}
	if strings.HasPrefix(v.encoding(), "json/") && json.Valid(payload.GetData()) {
		v.JSON = payload.GetData()
	} else {
		v.Bytes = payload.GetData()
	}
	return v
}

func jsonValue(text json.RawMessage) *value {
	return &value{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(converter.MetadataEncodingJSON)}, JSON: text}
}

func (v *value) encoding() string { return string(v.Metadata[converter.MetadataEncoding]) }

// raw returns what a data converter takes in place of the value that it once encoded.
func (v *value) raw() converter.RawValue {
	return converter.NewRawValue(&common.Payload{Metadata: v.Metadata, Data: slices.Concat(v.JSON, v.Bytes)})
}

func raws(values []*value) []any {
	all := make([]any, len(values))
	for i, v := range values {
		all[i] = v.raw()
	}
	return all
}

// asJSON returns the value as Backstitch is shown it.
func (v *value) asJSON() json.RawMessage {
	switch {
	case v == nil || v.encoding() == converter.MetadataEncodingNil:
		return json.RawMessage("null")
	case v.JSON != nil:
		return v.JSON
	default:
		return toJSON(map[string]any{bytesKey: v.Bytes, "metadata": v.Metadata})
	}
}

// withJSON is the reverse of [value.asJSON]. The new value keeps the encoding of v, such as that of a protobuf message.
func (v *value) withJSON(text json.RawMessage) *value {
	var opaque struct {
		Bytes    []byte            `json:"backstitch.bytes"`
		Metadata map[string][]byte `json:"metadata"`
	}
	switch {
	case asObject(text)[bytesKey] != nil && json.Unmarshal(text, &opaque) == nil:
		return &value{Metadata: opaque.Metadata, Bytes: opaque.Bytes}
	case v != nil && v.JSON != nil:
		return &value{Metadata: v.Metadata, JSON: text}
	default:
		return jsonValue(text)
	}
}

// asFields returns the keys of an object. Any other value goes whole into the given field.
func (v *value) asFields(whole string) fields {
	text := v.asJSON()
	object := asObject(text)
	switch {
	case string(text) == "null":
		return fields{}
	case object == nil || v.JSON == nil || object.holdsOnly(whole): // the last would be mistaken on the way back
		return fields{whole: text}
	default:
		return object
	}
}

// withFields is the reverse of [value.asFields].
func (v *value) withFields(f fields, whole string) *value {
	switch {
	case f.holdsOnly(whole):
		return v.withJSON(f[whole])
	case len(f) == 0 && (v == nil || v.asFields(whole).holdsOnly(whole)):
		return nil
	default:
		return v.withJSON(toJSON(f))
	}
}

func (f fields) holdsOnly(key string) bool { return len(f) == 1 && f[key] != nil }

// within replaces the largest values with their digests, until the rest fit into so many bytes.
func (f fields) within(limit int) fields {
	f = maps.Clone(f)
	keys := slices.Sorted(maps.Keys(f))
	slices.SortStableFunc(keys, func(a, b string) int { return len(toJSON(f[b])) - len(toJSON(f[a])) })
	excess := len(toJSON(f)) - limit
	for _, key := range keys {
		if excess <= 0 {
			break
		}
		digest := digestOf(f[key])
		excess -= len(toJSON(f[key])) - len(digest)
		f[key] = digest
	}
	if excess > 0 {
		return fields{"backstitch.unrecorded": digestOf(toJSON(f))}
	}
	return f
}

// asObject returns nil unless the text is a JSON object.
func asObject(text json.RawMessage) fields {
	var object fields
	if json.Unmarshal(text, &object) != nil {
		return nil
	}
	return object
}

// toJSON is for values that always have a JSON form.
func toJSON(v any) json.RawMessage {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}

// parse keeps every digit of a number. No text at all is null.
func parse(text json.RawMessage) any {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var parsed any
	if decoder.Decode(&parsed) != nil {
		return nil
	}
	return parsed
}

// fingerprint is the same for JSON that differs only in its spaces and the order of its keys.
func fingerprint(text json.RawMessage) string { return shortHash(toJSON(parse(text))) }

func shortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// digestOf returns what Backstitch takes for a value that it is not to hand back.
func digestOf(text json.RawMessage) json.RawMessage {
	sum := sha256.Sum256(toJSON(parse(text)))
	return toJSON(map[string]string{digestKey: "sha256:" + hex.EncodeToString(sum[:])})
}

func isDigest(text json.RawMessage) bool { return asObject(text).holdsOnly(digestKey) }
