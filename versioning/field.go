package versioning

import (
	"cmp"
	"slices"
	"strings"
)

// Field is one field of a document, as a definition declares it.
type Field struct {
	Key  string `json:"key"`
	Type Type   `json:"type"`

	// Label, Section and Help are for the people who fill in forms.
	Label   string `json:"label,omitempty"`
	Section string `json:"section,omitempty"`
	Help    string `json:"help,omitempty"`

	// Options are the values that a choice may take.
	Options []string `json:"options,omitempty"`
	// Required makes every activity that writes the field give it a value.
	Required bool `json:"required,omitempty"`
	// Correctable is false for a field that no operator may overrule. Nil means true.
	Correctable *bool `json:"correctable,omitempty"`
	// Formula makes the field derived: it is recomputed and never stored.
	Formula string `json:"formula,omitempty"`

	// Columns are those of a table, and RowKey the one that tells its rows apart.
	RowKey  string  `json:"row_key,omitempty"`
	Columns []Field `json:"columns,omitempty"`
}

// Title is what people call the field.
func (f Field) Title() string { return cmp.Or(PlainLabel(f.Label), f.Key) }

// IsDerived reports whether the field has a formula.
func (f Field) IsDerived() bool { return f.Formula != "" }

// IsCorrectable reports whether an operator may replace the field's value.
func (f Field) IsCorrectable() bool { return f.Correctable == nil || *f.Correctable }

// Parse reads text as a value of the field.
func (f Field) Parse(text string) (Value, error) {
	if f.Type == Table {
		return f.Decode([]byte(text))
	}
	return f.admit(Parse(f.Type, text))
}

// Decode reads JSON as a value of the field. A number may also come as a string.
func (f Field) Decode(raw []byte) (Value, error) {
	if f.Type != Table {
		return f.admit(decode(f.Type, raw))
	}
	rows, err := f.DecodeRows(raw)
	if err != nil {
		return Value{}, err
	}
	return f.EncodeRows(rows), nil
}

func (f Field) admit(v Value, err error) (Value, error) {
	if err == nil && v.typ == Choice && !slices.Contains(f.Options, v.text) {
		return Value{}, mustBe("one of "+strings.Join(f.Options, ", "), v.text)
	}
	return v, err
}
