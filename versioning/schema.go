package versioning

import (
	"maps"
	"slices"
	"strings"
)

// Formula computes a derived field.
type Formula interface {
	// Fields lists the fields that the formula names.
	Fields() []string
	// Value computes the formula as type t. It is null if it cannot be computed.
	Value(doc Values, t Type) Value
}

// Schema is the fields of a document and the formulas among them.
type Schema struct {
	fields   map[string]Field
	formulas map[string]Formula
	derived  []string            // each after its inputs
	feeds    map[string][]string // field → the derived fields that name it
}

// CycleError reports formulas that depend on each other.
type CycleError struct {
	// Fields is the cycle, with its first field repeated at the end.
	Fields []string
}

func (e *CycleError) Error() string {
	return "formulas depend on each other: " + strings.Join(e.Fields, " → ")
}

// NewSchema makes a schema from fields and the formulas of the derived ones,
// by key. Its only error is a [*CycleError].
func NewSchema(fields []Field, formulas map[string]Formula) (*Schema, error) {
	s := &Schema{fields: map[string]Field{}, formulas: formulas, feeds: map[string][]string{}}
	placed := map[string]bool{} // false while a field's inputs are being placed
	var place func(path []string) error
	place = func(path []string) error {
		key := path[len(path)-1]
		done, met := placed[key]
		if done || formulas[key] == nil {
			return nil
		}
		if met {
			return &CycleError{slices.Clone(path[slices.Index(path, key):])}
		}
		placed[key] = false
		for _, input := range formulas[key].Fields() {
			s.feeds[input] = append(s.feeds[input], key)
			if err := place(append(path, input)); err != nil {
				return err
			}
		}
		placed[key] = true
		s.derived = append(s.derived, key)
		return nil
	}
	for _, f := range fields {
		s.fields[f.Key] = f
		if err := place([]string{f.Key}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Field returns the field with that key. For a key that is not declared it
// returns false and a field of type json, which can hold anything.
func (s *Schema) Field(key string) (Field, bool) {
	if f, ok := s.fields[key]; ok {
		return f, true
	}
	return Field{Key: key, Type: JSON}, false
}

// Derive returns a new document: the stored values, and the formulas over them.
func (s *Schema) Derive(stored Values) Values {
	doc := make(Values, len(stored)+len(s.derived))
	maps.Copy(doc, stored)
	for _, key := range s.derived {
		doc.set(key, s.formulas[key].Value(doc, s.fields[key].Type))
	}
	return doc
}

// DeriveExcept is [Schema.Derive] for a part of a document. The derived fields
// named in given keep the values that part has, since their inputs may be missing.
func (s *Schema) DeriveExcept(part Values, given []string) Values {
	doc := make(Values, len(part)+len(s.derived))
	maps.Copy(doc, part)
	for _, key := range s.derived {
		if !slices.Contains(given, key) {
			doc.set(key, s.formulas[key].Value(doc, s.fields[key].Type))
		}
	}
	return doc
}

// Stored returns those of keys that are not derived.
func (s *Schema) Stored(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return s.formulas[key] != nil })
}

// Inputs returns the fields that the formula of key names, or nil for a stored field.
func (s *Schema) Inputs(key string) []string {
	if formula := s.formulas[key]; formula != nil {
		return formula.Fields()
	}
	return nil
}

// WithInputs returns keys and all that they are derived from: reading a
// derived field reads its inputs.
func (s *Schema) WithInputs(keys []string) []string { return closure(keys, s.Inputs) }

// WithDerived returns keys and all that is derived from them: writing an input
// writes the derived field.
func (s *Schema) WithDerived(keys []string) []string {
	return closure(keys, func(key string) []string { return s.feeds[key] })
}

// closure lists keys and what next leads to from them, once each, nearest first.
func closure(keys []string, next func(string) []string) []string {
	var all []string
	met := make(map[string]bool, len(keys))
	meet := func(keys []string) {
		for _, key := range keys {
			if !met[key] {
				met[key] = true
				all = append(all, key)
			}
		}
	}
	meet(keys)
	for i := 0; i < len(all); i++ { //nolint:intrange // all grows
		meet(next(all[i]))
	}
	return all
}
