package work

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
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
func (t task) totals(f kit.Form) (totals []liveTotal) {
	schema, e := t.Schema(), t.editor()
	written := document.FieldKeys(e.Fields)
	moving := schema.WithDerived(written)
	fixed := kit.Where(document.FieldKeys(t.Fields(t.Activity.Reads)), func(key string) bool {
		return !slices.Contains(moving, key) || !t.Field(key).IsDerived()
	})
	values, unreadable := e.Preview(f)
	doc, unknown := schema.DeriveExcept(values, fixed), schema.WithDerived(unreadable)

	guessed := schema.WithDerived(t.Run.ProvisionalInputs)
	inside := map[string]bool{}
	for _, key := range slices.Concat(fixed, written) {
		inside[key] = true
	}
	for _, fd := range kit.Where(t.Fields(moving), versioning.Field.IsDerived) {
		total := liveTotal{Key: fd.Key, Text: "—", title: fd.Title(), partial: !followsFrom(schema, fd.Key, inside)}
		total.provisional = slices.Contains(guessed, fd.Key)
		if total.partial && !slices.Contains(t.Activity.Writes, fd.Key) {
			continue
		}
		if v := doc[fd.Key]; !v.IsNull() && !slices.Contains(unknown, fd.Key) {
			total.Text = document.Readable(v)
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
