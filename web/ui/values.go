package ui

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// localTime is the text of a datetime-local control, which the pages take to be in UTC.
const localTime = "2006-01-02T15:04:05"

// editor is the part of a form that edits fields of a document.
type editor struct {
	fields []versioning.Field
	// given are the values that the controls start with.
	given versioning.Values
	// writesAll means that these are an activity's declared writes: a given value is
	// written even if it is unchanged, and a required field must have one.
	writesAll bool
	// provisional names the given values that rest on a guess.
	provisional []string
	// earlier are the answers of an attempt that was sent back. Posting to reuseAction fills one in.
	earlier            versioning.Values
	earlierProvisional []string
	reuseAction        string
}

// valueName keeps a document's keys apart from the names of a form's other controls.
func valueName(key string) string { return "value." + key }

// blank returns the form as it is before anything is typed.
func (e editor) blank() form {
	f := form{Values: url.Values{}}
	for _, fd := range e.fields {
		f.Set(valueName(fd.Key), controlText(e.given[fd.Key]))
	}
	return f
}

// only returns the editor for some of the fields.
func (e editor) only(keep func(versioning.Field) bool) editor {
	e.fields = where(e.fields, keep)
	return e
}

// touched reports whether any of the controls holds something new, or is at fault.
func (e editor) touched(f form) bool {
	return slices.ContainsFunc(e.fields, func(fd versioning.Field) bool {
		return f.fault(valueName(fd.Key)) != "" || !unchanged(e.given[fd.Key], f.Get(valueName(fd.Key)))
	})
}

// input returns what the form writes, for the service to check. A control that was
// blank and stays so writes nothing, and one that was emptied writes null. It
// refuses a form with an ambiguous value, and the form's controls then ask about it.
func (e editor) input(f form) (casefile.Input, error) {
	if err := e.doubts(f); err != nil {
		return nil, err
	}
	input := casefile.Input{}
	for _, fd := range e.fields {
		given, typed := e.given[fd.Key], f.Get(valueName(fd.Key))
		var err error
		switch {
		case !unchanged(given, typed):
			meant, _ := e.meant(f, fd)
			input[fd.Key], err = typedJSON(fd.Type, meant)
		case e.writesAll && !given.IsNull():
			input[fd.Key], err = given.MarshalJSON()
		}
		if err != nil {
			return nil, err
		}
	}
	return input, nil
}

// blame points the causes of a refusal at the controls of their fields.
func (e editor) blame(err error) error {
	return renameCauses(err, func(key string) string {
		if slices.ContainsFunc(e.fields, func(fd versioning.Field) bool { return fd.Key == key }) {
			return valueName(key)
		}
		return key
	})
}

func renameCauses(err error, rename func(field string) string) error {
	refusal := problem.From(err)
	if refusal == nil {
		return err
	}
	renamed := *refusal
	renamed.Causes = slices.Clone(refusal.Causes)
	for i, cause := range renamed.Causes {
		renamed.Causes[i].Field = rename(cause.Field)
	}
	return &renamed
}

// controlText is what a control holds for a value.
func controlText(v versioning.Value) string {
	switch v.Type() {
	case versioning.DateTime:
		if t, err := time.Parse(time.RFC3339, v.String()); err == nil {
			return t.UTC().Format(localTime)
		}
	case versioning.JSON:
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(v.String()), "", "  ") == nil {
			return indented.String()
		}
	}
	return v.String()
}

// unchanged reports whether a control still holds its given value. A control cannot
// carry a zone, a fraction of a second or a kind of line break, so these do not count.
func unchanged(given versioning.Value, typed string) bool {
	switch given.Type() {
	case "":
		return strings.TrimSpace(typed) == ""
	case versioning.Decimal, versioning.Integer, versioning.Date:
		return strings.TrimSpace(typed) == given.String()
	case versioning.DateTime:
		return withZone(typed) == withZone(controlText(given))
	default:
		return plainLines(typed) == plainLines(controlText(given))
	}
}

func typedJSON(t versioning.Type, typed string) (json.RawMessage, error) {
	trimmed := strings.TrimSpace(typed)
	switch {
	case trimmed == "":
		return json.RawMessage("null"), nil
	case t == versioning.JSON && !json.Valid([]byte(trimmed)) && !strings.ContainsAny(trimmed[:1], `{["`):
		return json.Marshal(plainLines(trimmed)) // plain words need no quotes
	case t == versioning.JSON, t == versioning.Boolean:
		return json.RawMessage(trimmed), nil
	case t == versioning.Text, t == versioning.Choice:
		return json.Marshal(plainLines(typed))
	case t == versioning.DateTime:
		return json.Marshal(withZone(trimmed))
	default:
		return json.Marshal(trimmed)
	}
}

// withZone turns a datetime-local control's text into RFC 3339, and leaves any other as it is.
func withZone(text string) string {
	for _, layout := range []string{localTime, "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Format(time.RFC3339Nano)
		}
	}
	return text
}

// plainLines undoes the CRLF that browsers send for each line break.
var plainLines = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace
