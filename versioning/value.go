// Package versioning holds a case's document: its typed values, the fields
// derived from them, and the graph of its immutable versions.
//
// The package is pure: it has no storage, clock or randomness.
package versioning

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// Type is the type of a field.
type Type string

// The types a field may have.
const (
	Text     Type = "text"
	Integer  Type = "integer"
	Decimal  Type = "decimal"
	Boolean  Type = "boolean"
	Date     Type = "date"
	DateTime Type = "datetime"
	Choice   Type = "choice"
	JSON     Type = "json"
	// Table is an array of objects. Only users see such a value: see [Path].
	Table Type = "table"
	// rowKeys is that of the keys of a table's rows.
	rowKeys Type = "row_keys"
	File    Type = "file"
)

// Types lists every type, in the order of the manual.
func Types() []Type {
	return []Type{Text, Integer, Decimal, Boolean, Date, DateTime, Choice, JSON, File, Table}
}

const maxValueBytes = 1 << 20

// ErrLimit is wrapped by every error about a value that is too large.
var ErrLimit = errors.New("over the limit")

var errTooLong = fmt.Errorf("is %w of 1 MB for a value", ErrLimit)

// Value is one typed value. The zero Value is null, which is what a field
// holds when nothing has written it.
//
// A value is kept as text and never passes through a float. Two values are ==
// when they are written alike; see [Value.Equal] for meaning the same.
type Value struct {
	typ  Type
	text string
}

// Parse reads text as a value of type t. Its errors complete a sentence that
// begins with the field's name.
func Parse(t Type, text string) (Value, error) {
	if t == Table || t == rowKeys { // its parts were checked one by one
		return Value{t, text}, nil
	}
	if len(text) > maxValueBytes {
		return Value{}, errTooLong
	}
	if !utf8.ValidString(text) {
		return Value{}, errors.New("is not valid UTF-8 text")
	}
	text, err := normalize(t, text)
	if err != nil || (t == JSON && text == "null") {
		return Value{}, err
	}
	return Value{t, text}, nil
}

func normalize(t Type, text string) (string, error) {
	switch t {
	case Text, Choice:
		return text, nil
	case Integer:
		return normalInteger(text)
	case Decimal:
		return normalDecimal(text)
	case Boolean:
		if text != "true" && text != "false" {
			return "", mustBe("true or false", text)
		}
		return text, nil
	case Date:
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return "", mustBe("a date such as 2027-03-01", text)
		}
		return text, nil
	case DateTime:
		return normalInstant(text)
	case JSON:
		return normalJSON(text)
	case File:
		return normalFile(text)
	}
	return "", fmt.Errorf("has the unknown type %q", t)
}

func mustBe(what, got string) error {
	const shown = 40
	if utf8.RuneCountInString(got) > shown {
		got = string([]rune(got)[:shown]) + "…"
	}
	return fmt.Errorf("must be %s, not %q", what, got)
}

// IsNull reports whether v is no value at all.
func (v Value) IsNull() bool { return v.typ == "" }

// Type returns v's type, or "" for null.
func (v Value) Type() Type { return v.typ }

// String returns the text that [Parse] reads back as v, or "" for null.
func (v Value) String() string { return v.text }

// Equal reports whether v and w mean the same: 1300 equals 1300.00, an instant
// equals itself in another zone, and in JSON neither the order of keys nor the spelling of numbers counts.
func (v Value) Equal(w Value) bool {
	if v == w || v.typ != w.typ {
		return v == w
	}
	switch v.typ {
	case Decimal:
		return trimFraction(v.text) == trimFraction(w.text)
	case DateTime:
		a, errA := time.Parse(time.RFC3339, v.text)
		b, errB := time.Parse(time.RFC3339, w.text)
		return errA == nil && errB == nil && a.Equal(b)
	case JSON, Table:
		return sameJSON(v.text, w.text)
	case File:
		return sameContent(v, w)
	default:
		return false
	}
}

// MarshalJSON writes an integer as a number and a decimal as a string.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.typ {
	case "":
		return []byte("null"), nil
	case Integer, Boolean, JSON, File, Table, rowKeys:
		return []byte(v.text), nil
	default:
		return quote(v.text)
	}
}
