package bpmn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// fields are the variables of a process, in the order in which they were met.
type fields struct {
	list  []*field
	byKey map[string]*field
	// table returns one that the overlay declares, or nil.
	table func(key string) *versioning.Field
}

// field is a variable. Its Type is empty until something declares one.
type field struct {
	versioning.Field
	written bool     // something is said to write it
	tested  []string // the values that guards compare it with
}

// declare notes a variable, and its type if t is not empty. Two types that disagree give json.
// A column stands for its table.
func (fs *fields) declare(key string, t versioning.Type) *field {
	if table := fs.tableOf(key); table != nil {
		key, t = table.Key, ""
	}
	f := fs.byKey[key]
	if f == nil {
		if fs.byKey == nil {
			fs.byKey = map[string]*field{}
		}
		f = &field{Field: versioning.Field{Key: key}}
		fs.list = append(fs.list, f)
		fs.byKey[key] = f
	}
	switch textual := []versioning.Type{versioning.Text, versioning.Choice}; {
	case t == "" || t == f.Type:
	case f.Type == "":
		f.Type = t
	case slices.Contains(textual, t) && slices.Contains(textual, f.Type):
		f.Type = versioning.Text
	default:
		f.Type = versioning.JSON
	}
	return f
}

// tableOf returns the table that a path such as lines.qty or lines[7] leads into, or nil.
func (fs *fields) tableOf(path string) *versioning.Field {
	end := strings.IndexAny(path, ".[")
	if end < 0 || fs.table == nil {
		return nil
	}
	return fs.table(path[:end])
}

func (fs *fields) has(key string) bool { return fs.byKey[key] != nil }

func (fs *fields) typeOf(key string) (versioning.Type, bool) {
	if !fs.has(key) {
		return "", false
	}
	return cmp.Or(fs.byKey[key].Type, versioning.JSON), true
}

// hint notes values that a guard tests a field for, to tell whoever fills it in.
func (fs *fields) hint(key string, values ...string) {
	const most = 12
	if f := fs.byKey[key]; f != nil && len(f.tested) < most {
		f.tested = distinct(append(f.tested, values...))
	}
}

func (fs *fields) all() []versioning.Field {
	all := make([]versioning.Field, len(fs.list))
	for i, f := range fs.list {
		all[i] = f.Field
		all[i].Type = cmp.Or(f.Type, versioning.JSON)
		all[i].Options = distinct(f.Options)
		if f.Type != versioning.Choice {
			all[i].Options = nil
		}
		if len(f.tested) > 0 && f.Type != versioning.Choice && f.Type != versioning.Boolean {
			all[i].Help = "The process tests it for " + strings.Join(f.tested, ", ") + "."
		}
	}
	return all
}

// typeNamed returns the type for a form's, XML Schema's or Java's, or "" if its
// values could come in more than one form. Dates do.
func typeNamed(name string) versioning.Type {
	switch strings.ToLower(name[strings.LastIndexAny(name, ".:")+1:]) {
	case "string":
		return versioning.Text
	case "boolean", "bool":
		return versioning.Boolean
	case "long", "int", "integer", "short":
		return versioning.Integer
	case "double", "float", "decimal", "bigdecimal", "number":
		return versioning.Decimal
	default:
		return ""
	}
}
