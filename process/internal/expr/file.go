package expr

import "github.com/backstitch-bpm/backstitch/versioning"

// isMadeUp reports whether v is a file that doc does not hold. An expression may pass a file on, but never
// builds one out of JSON: whoever wrote that JSON could then attach any file of which they know the id.
func isMadeUp(v versioning.Value, doc versioning.Values) bool {
	if v.Type() != versioning.File {
		return false
	}
	for _, held := range doc {
		if held == v {
			return false
		}
	}
	return true
}

// contentOf returns the hash of the file that m describes, or "" if m is not a file's object.
func contentOf(m map[string]any) string {
	const members = 5
	if len(m) != members || m["id"] == nil || m["name"] == nil || m["size"] == nil || m["media_type"] == nil {
		return ""
	}
	hash, _ := m["sha256"].(string)
	return hash
}
