package caseview

import (
	"encoding/json"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Showing returns the subject with values for the placeholders in its labels, such as ${customerName}.
// They must be values that the visitor may see.
func (s Subject) Showing(values versioning.Values) Subject {
	s.shown = values
	return s
}

// Title returns what people call the node with that key.
func (s Subject) Title(key string) string {
	s = s.withNode(key)
	if a := s.Activity(key); a != nil && a.Name != "" {
		return s.label(a.Name)
	}
	return s.Process.Title(key)
}

// TitleFor is [Subject.Title] for one row or instance of an activity, such as "Order line 7". The item may be empty.
func (s Subject) TitleFor(key, item string) string {
	named := process.Node{Title: s.Title(key)}
	if n := s.withNode(key).Node(key); n != nil {
		named.Rows = n.Rows
	}
	return named.TitleFor(item)
}

// Description says what an activity is for.
func (s Subject) Description(activity string) string {
	return s.label(s.Activity(activity).Description)
}

// ProcessDescription says what the case's process is for.
func (s Subject) ProcessDescription() string { return s.label(s.Process.Definition().Description) }

func (s Subject) label(text string) string { return versioning.FillLabel(text, s.valueAt) }

func (s Subject) labelled(fields []versioning.Field) []versioning.Field {
	if s.shown == nil {
		return fields
	}
	fields = slices.Clone(fields)
	for i, f := range fields {
		fields[i].Label = s.label(f.Label)
	}
	return fields
}

// valueAt returns "" where there is no value.
func (s Subject) valueAt(path []string) string {
	value := s.shown[path[0]]
	if value.IsNull() {
		return ""
	}
	if value.Type() != versioning.JSON && len(path) == 1 {
		return document.Readable(value)
	}
	part := json.RawMessage(value.String())
	for _, name := range path[1:] {
		var members map[string]json.RawMessage
		if json.Unmarshal(part, &members) != nil {
			return ""
		}
		part = members[name]
	}
	if text := string(part); text == "null" || text == `""` {
		return ""
	}
	return kit.GivenText(part)
}
