package files

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Resolve returns input with the server's record of each file in the place of what the caller gave for it:
// an id, or an object of which only the id counts. Every value from outside must pass through it before
// a case sees it. It does not change input, and asks the store only if that has a file.
func Resolve(
	ctx context.Context, s *store.Store, fields *versioning.Schema, input casefile.Input, may Right,
) (casefile.Input, error) {
	var ids []string
	_, err := replaceFiles(fields, input, func(_ place, given json.RawMessage) (json.RawMessage, error) {
		ids = append(ids, idIn(given))
		return given, nil
	})
	if err != nil || len(ids) == 0 {
		return input, err
	}
	found, err := s.Files.Find(ctx, ids)
	if err != nil {
		return nil, err
	}
	return replaceFiles(fields, input, func(at place, given json.RawMessage) (json.RawMessage, error) {
		id := idIn(given)
		switch f, exists := found[id]; {
		case id == "":
			return nil, problem.InField(problem.InvalidValue, at.key,
				"%s must be a file that was uploaded: its id, or the object with that id.", at.title)
		case !exists || !may(f):
			return nil, problem.InField(problem.InvalidValue, at.key,
				"%s names the file %.80q, which is unknown or not yours to attach. Upload it again.", at.title, id)
		default:
			return json.Marshal(attachmentOf(f))
		}
	})
}

// idIn returns the id that a file's value gives, or "".
func idIn(given json.RawMessage) string {
	var file struct {
		ID string `json:"id"`
	}
	if json.Unmarshal(given, &file.ID) != nil && json.Unmarshal(given, &file) != nil {
		return ""
	}
	return store.Storable(file.ID)
}

// place is where in the input a file is, for a refusal to point at and to name.
type place struct{ key, title string }

type replacer func(at place, given json.RawMessage) (json.RawMessage, error)

// replaceFiles returns input with what replace makes of each file that is not null.
func replaceFiles(fields *versioning.Schema, input casefile.Input, replace replacer) (casefile.Input, error) {
	var keys []string
	for key := range input {
		if field, _ := fields.Field(key); field.Type == versioning.File {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return input, nil
	}
	slices.Sort(keys)
	replaced := maps.Clone(input)
	for _, key := range keys {
		field, _ := fields.Field(key)
		var err error
		if replaced[key], err = replaceFile(place{key, "“" + field.Title() + "”"}, input[key], replace); err != nil {
			return nil, err
		}
	}
	return replaced, nil
}

func replaceFile(at place, given json.RawMessage, replace replacer) (json.RawMessage, error) {
	if v, err := (versioning.Field{Type: versioning.File}).Decode(given); err == nil && v.IsNull() {
		return given, nil
	}
	return replace(at, given)
}
