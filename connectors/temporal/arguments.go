package temporal

import (
	"encoding/json"
	"maps"
)

const maxArgumentBytes = 64 << 10

// document has a fingerprint of each value that the workflow has put into its case.
type document map[string]string

func (d document) write(written fields) {
	for key, text := range written {
		d[key] = fingerprint(text)
	}
}

// beside returns what a call is given beside the document, or nil if that is nothing.
//
// Workflows often pass all their variables to every activity. Which of the document's fields matter is for the
// definition's reads to say, so those are left out. Nothing vouches for the rest, so that must be equal for a reuse.
func (d document) beside(args []*value) json.RawMessage {
	rest, isEmpty := asJSONList(args), true
	for i, text := range rest {
		object := asObject(text)
		if object == nil {
			isEmpty = false
			continue
		}
		maps.DeleteFunc(object, func(key string, text json.RawMessage) bool { return d[key] == fingerprint(text) })
		rest[i], isEmpty = toJSON(object), isEmpty && len(object) == 0
	}
	if isEmpty {
		return nil
	}
	return asArguments(rest)
}

func asJSONList(values []*value) []json.RawMessage {
	texts := make([]json.RawMessage, len(values))
	for i, v := range values {
		texts[i] = v.asJSON()
	}
	return texts
}

// asArguments gives a digest of a long list, which is enough to compare it by.
func asArguments(texts []json.RawMessage) json.RawMessage {
	all := toJSON(texts)
	if len(all) > maxArgumentBytes {
		return toJSON([]json.RawMessage{digestOf(all)})
	}
	return all
}
