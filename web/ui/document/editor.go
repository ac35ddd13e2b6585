// Package document shows the values of a document, and edits them in a form.
package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Editor is the part of a form that edits fields of a document.
type Editor struct {
	// Fields may have cells of tables, and tables with the columns that are to be shown. A table is a grid.
	Fields []versioning.Field
	// Locked names columns that are shown but not edited, such as lines.qty. If that of the row key is, the rows are fixed.
	Locked []string
	// Formulas works out derived values while the form is typed. Without it, no derived column is shown.
	Formulas *Formulas
	// CSV, which may be nil, gives the address at which a grid is downloaded.
	CSV func(table string) string
	// Given are the values that the controls start with.
	Given versioning.Values
	// WritesAll means that these are an activity's declared writes: a given value is
	// written even if it is unchanged, and a required field must have one.
	WritesAll bool
	// Provisional names the given values that rest on a guess.
	Provisional []string
	// Earlier are the answers of an attempt that was sent back. Posting to reuseAction fills one in.
	Earlier            versioning.Values
	EarlierProvisional []string
	ReuseAction        string
	// EarlierSuspects names those of them that may have caused the problem, which are marked and have no button.
	EarlierSuspects []string

	// replaced has, for each control that starts with an earlier answer, the value that it would else start with.
	replaced versioning.Values
}

// Refill returns the editor with earlier answers in their controls. Each is written again if it is left as it is.
func (e Editor) Refill(answers versioning.Values) Editor {
	given := versioning.Values{}
	given.Write(e.Given)
	e.replaced = versioning.Values{}
	for _, fd := range e.Fields {
		if answer, isAnswered := answers[fd.Key]; isAnswered {
			e.replaced[fd.Key] = given[fd.Key]
			if isTable(fd) {
				answer = e.refilledTable(fd, answer)
			}
			given.Write(versioning.Values{fd.Key: answer})
		}
	}
	e.Given = given
	return e
}

// IsRefilled reports whether any control starts with an earlier answer.
func (e Editor) IsRefilled() bool { return len(e.replaced) > 0 }

func (e Editor) isRefilled(fd versioning.Field) bool {
	_, isRefilled := e.replaced[fd.Key]
	return isRefilled
}

// Suspects returns the fields, columns and cells whose earlier answers may have caused the problem.
func (e Editor) Suspects() (suspects []versioning.Field) {
	for _, fd := range e.Fields {
		if isTable(fd) {
			suspects = append(suspects, e.suspectsIn(fd)...)
		} else if e.isSuspect(fd) {
			suspects = append(suspects, fd)
		}
	}
	return suspects
}

func (e Editor) isSuspect(fd versioning.Field) bool {
	if isTable(fd) {
		return len(e.suspectsIn(fd)) > 0
	}
	return slices.Contains(e.EarlierSuspects, fd.Key)
}

// startsWithGuess reports whether the value that a control starts with is provisional.
func (e Editor) startsWithGuess(fd versioning.Field) bool {
	provisional := e.Provisional
	if e.isRefilled(fd) {
		provisional = e.EarlierProvisional
	}
	return slices.Contains(provisional, fd.Key) && !e.Given[fd.Key].IsNull()
}

// ValueName keeps a document's keys apart from the names of a form's other controls.
func ValueName(key string) string { return "value." + key }

// Blank returns the form as it is before anything is typed.
func (e Editor) Blank() kit.Form {
	f := kit.Form{Values: url.Values{}}
	for _, fd := range e.Fields {
		f.Set(ValueName(fd.Key), e.textOf(fd, e.Given[fd.Key]))
	}
	return f
}

// textOf is what the control of a field holds for a value.
func (e Editor) textOf(fd versioning.Field, v versioning.Value) string {
	if isTable(fd) {
		return e.shapeOf(fd).holding(fd.RowsOf(v)).Text()
	}
	return controlText(v)
}

// Controls returns the label of each control that holds what is typed, by its name.
func (e Editor) Controls() map[string]string {
	labels := map[string]string{}
	for _, fd := range e.Fields {
		labels[ValueName(fd.Key)] = fd.Title()
		labels[CompanionName(fd)] = fd.Title()
	}
	return labels
}

// CompanionName is the other control of a field: the reading of its value, or the rows that are pasted for a table.
func CompanionName(fd versioning.Field) string {
	if isTable(fd) {
		return pastedName(fd.Key)
	}
	return ReadingName(fd.Key)
}

// Only returns the editor for some of the fields.
func (e Editor) Only(keep func(versioning.Field) bool) Editor {
	e.Fields = kit.Where(e.Fields, keep)
	return e
}

// Touched reports whether any of the controls holds something new, or is at fault.
func (e Editor) Touched(f kit.Form) bool {
	return slices.ContainsFunc(e.Fields, func(fd versioning.Field) bool {
		if isTable(fd) {
			return e.grid(f, fd).isTouched()
		}
		return f.Fault(ValueName(fd.Key)) != "" || !unchanged(e.Given[fd.Key], f.Get(ValueName(fd.Key)))
	})
}

// Input returns what the form writes, for the service to check. A control that was
// blank and stays so writes nothing, and one that was emptied writes null. It
// refuses a form with an ambiguous value, and the form's controls then ask about it.
// If a button of a grid sent the form, the error is [kit.ErrUnfinished].
func (e Editor) Input(f kit.Form) (casefile.Input, error) {
	if e.Press(f) {
		return nil, kit.ErrUnfinished
	}
	if err := cmp.Or(e.UnstoredFiles(f), e.doubts(f)); err != nil {
		return nil, err
	}
	input := casefile.Input{}
	for _, g := range e.grids(f) {
		if err := g.addTo(input); err != nil {
			return nil, err
		}
	}
	for _, fd := range kit.Where(e.Fields, isPlain) {
		given, typed := e.Given[fd.Key], f.Get(ValueName(fd.Key))
		var err error
		switch {
		case !unchanged(given, typed):
			meant, _ := e.meant(f, fd)
			input[fd.Key], err = typedJSON(fd.Type, meant)
		case e.isRefilled(fd), e.WritesAll && !given.IsNull():
			input[fd.Key], err = given.MarshalJSON()
		}
		if err != nil {
			return nil, err
		}
	}
	return input, nil
}

// Blame points the causes of a refusal at the controls of their fields.
func (e Editor) Blame(err error) error {
	return kit.RenameCauses(err, func(key string) string {
		return cmp.Or(e.ControlOf(key), key)
	})
}

// ControlOf returns the name by which a refusal points at a field or a cell, or "" if the form has no control for it.
func (e Editor) ControlOf(key string) string {
	for _, fd := range e.Fields {
		switch _, _, isCell := cellIn(fd, key); {
		case fd.Key == key, isCell:
			return ValueName(key)
		case isTable(fd) && (strings.HasPrefix(key, fd.Key+".") || strings.HasPrefix(key, fd.Key+"[")):
			return ValueName(fd.Key)
		}
	}
	return ""
}

// controlText is what a control holds for a value.
func controlText(v versioning.Value) string {
	switch v.Type() {
	case versioning.DateTime:
		if t, err := time.Parse(time.RFC3339, v.String()); err == nil {
			return t.UTC().Format(kit.LocalTime)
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
		return kit.WithZone(typed) == kit.WithZone(controlText(given))
	default:
		return kit.PlainLines(typed) == kit.PlainLines(controlText(given))
	}
}

func typedJSON(t versioning.Type, typed string) (json.RawMessage, error) {
	trimmed := strings.TrimSpace(typed)
	switch {
	case trimmed == "":
		return json.RawMessage("null"), nil
	case t == versioning.JSON && !json.Valid([]byte(trimmed)) && !strings.ContainsAny(trimmed[:1], `{["`):
		return json.Marshal(kit.PlainLines(trimmed)) // plain words need no quotes
	case t == versioning.JSON, t == versioning.Boolean, t == versioning.File:
		return json.RawMessage(trimmed), nil
	case t == versioning.Text: // without JavaScript, Enter at the end of a line still adds a break
		return json.Marshal(strings.TrimRight(kit.PlainLines(typed), "\n"))
	case t == versioning.Choice:
		return json.Marshal(kit.PlainLines(typed))
	case t == versioning.DateTime:
		return json.Marshal(kit.WithZone(trimmed))
	default:
		return json.Marshal(trimmed)
	}
}

// Readable writes a value for people. A number keeps exactly its digits, and a time its zone.
func Readable(v versioning.Value) string {
	switch v.Type() {
	case versioning.File:
		return kit.ControlWords(v.String())
	case versioning.Boolean:
		if v.String() == "true" {
			return "Yes"
		}
		return "No"
	case versioning.Date:
		if t, err := time.Parse(time.DateOnly, v.String()); err == nil {
			return t.Format("2 Jan 2006")
		}
	case versioning.DateTime:
		if t, err := time.Parse(time.RFC3339, v.String()); err == nil {
			return strings.TrimSuffix(t.Format("2 Jan 2006, 15:04:05.999999999 UTC-07:00"), "+00:00")
		}
	}
	return controlText(v)
}

// preview returns the given values with the form's in their place, apart from tables, and the fields that cannot be read yet.
func (e Editor) preview(f kit.Form) (values versioning.Values, unreadable []string) {
	values = versioning.Values{}
	values.Write(e.Given)
	for _, fd := range kit.Where(e.Fields, isPlain) {
		if unchanged(e.Given[fd.Key], f.Get(ValueName(fd.Key))) {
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

// FieldKeys returns the key of each field.
func FieldKeys(fields []versioning.Field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.Key
	}
	return keys
}

// Reuse puts a field's earlier answer into the form. Its reading is known, so it is not asked about.
func (e Editor) Reuse(f kit.Form, key string) {
	for _, fd := range e.Fields {
		if v := e.Earlier[key]; fd.Key == key && !v.IsNull() {
			f.Set(ValueName(key), e.textOf(fd, v))
			if isPlain(fd) {
				f.Set(ReadingName(key), v.String())
			}
		}
	}
}
