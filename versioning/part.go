package versioning

import (
	"encoding/json"
	"strconv"
)

// part returns what lies at the end of a way into a JSON value, or null. A number is a place in a list.
func part(whole Value, way []string) Value {
	if whole.typ != JSON {
		return Value{}
	}
	raw := json.RawMessage(whole.text)
	for _, name := range way {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		switch i, err := strconv.Atoi(name); {
		case json.Unmarshal(raw, &object) == nil:
			raw = object[name]
		case err == nil && json.Unmarshal(raw, &list) == nil && i >= 0 && i < len(list):
			raw = list[i]
		default:
			return Value{}
		}
	}
	if len(raw) == 0 || string(raw) == "null" {
		return Value{}
	}
	return Value{JSON, string(raw)}
}

// IsPart reports whether a key names a part of a json field that the schema has.
func (s *Schema) IsPart(key string) bool {
	field, _, isPart := s.PartOf(key)
	_, declared := s.fields[field]
	return isPart && declared
}

// isPartOfDeclared is [Schema.IsPart] for a field that values lack.
func (s *Schema) isPartOfDeclared(key string, values Values) bool {
	field, _, _ := s.PartOf(key)
	return s.IsPart(key) && values[field].IsNull()
}

func (s *Schema) hasParts(values Values) bool {
	for key := range values {
		if s.isPartOfDeclared(key, values) {
			return true
		}
	}
	return false
}

// nestParts replaces the parts of each json field by an object that has nothing else.
func (s *Schema) nestParts(values Values) {
	objects := map[string]map[string]any{}
	for _, key := range values.Keys() { // a part comes before its own parts
		if !s.isPartOfDeclared(key, values) {
			continue
		}
		field, way, _ := s.PartOf(key)
		if objects[field] == nil {
			objects[field] = map[string]any{}
		}
		place(objects[field], way, values[key])
		delete(values, key)
	}
	for field, object := range objects {
		text, _ := json.Marshal(object) // values cannot fail to marshal
		values[field] = Value{JSON, string(text)}
	}
}

// place puts a value at the end of a way into an object, unless a larger part is there already.
func place(object map[string]any, way []string, v Value) {
	if len(way) == 1 {
		object[way[0]] = v
		return
	}
	if object[way[0]] == nil {
		object[way[0]] = map[string]any{}
	}
	if inner, isObject := object[way[0]].(map[string]any); isObject {
		place(inner, way[1:], v)
	}
}
