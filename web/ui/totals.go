package ui

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// liveTotal is a derived field that follows from what is typed into a task's form.
type liveTotal struct {
	Key   string `json:"key"`
	Text  string `json:"text"`
	title string
	// partial means that the formula also names fields outside the task, which are left out.
	partial     bool
	provisional bool
}

// totals computes from the task's inputs and its form alone. The document is never
// consulted, so no total can give away a field that the task does not read.
func (t task) totals(f form) (totals []liveTotal) {
	schema, e := t.Schema(), t.editor()
	written := fieldKeys(e.fields)
	moving := schema.WithDerived(written)
	fixed := where(fieldKeys(t.fields(t.activity.Reads)), func(key string) bool {
		return !slices.Contains(moving, key) || !t.field(key).IsDerived()
	})
	values, unreadable := e.preview(f)
	doc, unknown := schema.DeriveExcept(values, fixed), schema.WithDerived(unreadable)

	guessed := schema.WithDerived(t.run.ProvisionalInputs)
	inside := map[string]bool{}
	for _, key := range slices.Concat(fixed, written) {
		inside[key] = true
	}
	for _, fd := range where(t.fields(moving), versioning.Field.IsDerived) {
		total := liveTotal{Key: fd.Key, Text: "—", title: fd.Title(), partial: !followsFrom(schema, fd.Key, inside)}
		total.provisional = slices.Contains(guessed, fd.Key)
		if total.partial && !slices.Contains(t.activity.Writes, fd.Key) {
			continue
		}
		if v := doc[fd.Key]; !v.IsNull() && !slices.Contains(unknown, fd.Key) {
			total.Text = readable(v)
		}
		totals = append(totals, total)
	}
	return totals
}

// followsFrom reports whether a field is known, or derived from such fields alone. It adds its findings to known.
func followsFrom(schema *versioning.Schema, key string, known map[string]bool) bool {
	if _, settled := known[key]; !settled {
		fd, _ := schema.Field(key)
		known[key] = fd.IsDerived() && !slices.ContainsFunc(schema.Inputs(key), func(input string) bool {
			return !followsFrom(schema, input, known)
		})
	}
	return known[key]
}

// preview returns the given values with the form's in their place, and the fields that cannot be read yet.
func (e editor) preview(f form) (values versioning.Values, unreadable []string) {
	values = versioning.Values{}
	values.Write(e.given)
	for _, fd := range e.fields {
		if unchanged(e.given[fd.Key], f.Get(valueName(fd.Key))) {
			continue
		}
		text, settled := e.meant(f, fd)
		raw, errText := typedJSON(fd.Type, text)
		v, errValue := fd.Decode(raw)
		if !settled || errText != nil || errValue != nil {
			unreadable = append(unreadable, fd.Key)
		}
		values.Write(versioning.Values{fd.Key: v})
	}
	return values, unreadable
}

func fieldKeys(fields []versioning.Field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.Key
	}
	return keys
}
