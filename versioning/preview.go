package versioning

import (
	"maps"
	"slices"
)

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
