package files

import (
	"bytes"
	"cmp"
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
	return resolve(ctx, s, fields, input, may, func(at place, given json.RawMessage) (json.RawMessage, error) {
		if id := idIn(given); id != "" {
			return nil, problem.InField(problem.InvalidValue, at.key,
				"%s names the file %.80q, which is unknown or not yours to attach. Upload it again.", at.title, id)
		}
		return nil, problem.InField(problem.InvalidValue, at.key,
			"%s must be a file that was uploaded: its id, or the object with that id.", at.title)
	})
}

// ResolveReported is [Resolve] for what an engine has done, which cannot be refused. What names no file becomes a digest.
func ResolveReported(ctx context.Context, s *store.Store, fields *versioning.Schema, input casefile.Input) (casefile.Input, error) {
	return resolve(ctx, s, fields, input, Any, func(_ place, given json.RawMessage) (json.RawMessage, error) {
		return versioning.Digest(given).MarshalJSON()
	})
}

func resolve(
	ctx context.Context, s *store.Store, fields *versioning.Schema, input casefile.Input, may Right, unknown replacer,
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
		if f, exists := found[idIn(given)]; exists && may(f) {
			return json.Marshal(attachmentOf(f))
		}
		return unknown(at, given)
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
		if field, _ := fields.Field(key); field.Type == versioning.File || slices.ContainsFunc(field.Columns, isFile) {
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
		switch p, _ := fields.Path(key); {
		case isFile(field):
			replaced[key], err = replaceFile(place{key, "“" + field.Title() + "”"}, input[key], replace)
		case p.HasRow:
			replaced[key], err = replaceInRow(p.Table, p.Row, input[key], replace)
		default:
			replaced[key], err = replaceInTable(p.Table, input[key], replace)
		}
		if err != nil {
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

func isFile(f versioning.Field) bool { return f.Type == versioning.File }

// replaceInTable leaves what is no list of rows for the case to refuse, as does replaceInRow.
func replaceInTable(table *versioning.Field, given json.RawMessage, replace replacer) (json.RawMessage, error) {
	var rows []json.RawMessage
	if isList := json.Unmarshal(given, &rows) == nil; !isList || len(rows) == 0 {
		return given, nil
	}
	for i := range rows {
		var err error
		if rows[i], err = replaceInRow(table, "", rows[i], replace); err != nil {
			return nil, err
		}
	}
	return verbatim(rows)
}

// replaceInRow takes the row's key from its cells if it is not given.
func replaceInRow(table *versioning.Field, row string, given json.RawMessage, replace replacer) (json.RawMessage, error) {
	var cells map[string]json.RawMessage
	if isObject := json.Unmarshal(given, &cells) == nil; !isObject || cells == nil {
		return given, nil
	}
	key, _ := table.Column(table.RowKey).Decode(cells[table.RowKey])
	row = cmp.Or(row, key.String())
	for _, column := range table.Columns {
		if cell, isGiven := cells[column.Key]; isGiven && isFile(column) {
			at := place{versioning.CellKey(table.Key, row, column.Key), "“" + column.Title() + "” of " + table.RowTitle(row)}
			var err error
			if cells[column.Key], err = replaceFile(at, cell, replace); err != nil {
				return nil, err
			}
		}
	}
	return verbatim(cells)
}

// verbatim leaves <, > and & alone, so that a json cell is stored as it was given.
func verbatim(v any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return text.Bytes(), err
}
