package process

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

func (d *decoder) decodeStruct(n *yaml.Node, v reflect.Value, path string) {
	var keys []string
	var fields []reflect.Value
	for i := range v.NumField() {
		if key, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ","); key != "" && key != "-" {
			keys = append(keys, key)
			fields = append(fields, v.Field(i))
		}
	}
	for _, e := range d.entries(n, path, strings.ToLower, 1) {
		if i := slices.Index(keys, e.key); i >= 0 {
			d.decode(e.value, fields[i], e.path)
		} else {
			d.fail("unknown_key", e.path, "unknown key %s%s", quoted(e.key), d.hintOrList(e.key, keys))
		}
	}
	// An empty list that JSON leaves out must not differ from an absent one.
	for field, value := range v.Fields() {
		if value.Kind() == reflect.Slice && value.Len() == 0 && strings.HasSuffix(field.Tag.Get("json"), ",omitempty") {
			value.SetZero()
		}
	}
}

type mapEntry struct {
	key, path string
	value     *yaml.Node
}

// entries lists a mapping's own entries, then those that it merges in with << and does not override.
func (d *decoder) entries(n *yaml.Node, path string, normal func(string) string, depth int) []mapEntry {
	if depth > maxNesting && d.values <= maxValues {
		d.fail(codeLimit, path, "merges with << are over the limit of 64 levels of nesting")
		d.values = maxValues + 1
	}
	n = d.resolve(n, path)
	if n == nil || !d.expect(n, yaml.MappingNode, path) {
		return nil
	}
	var entries []mapEntry
	var merges []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		name := d.resolve(pair[0], path)
		switch {
		case name == nil:
		case name.Kind != yaml.ScalarNode:
			d.fail("wrong_shape", path,
				"a key in %s must be a word, not %s", cmp.Or(path, "the definition"), shapes[name.Kind])
		case name.Tag == "!!merge" && pair[1].Kind == yaml.SequenceNode:
			merges = append(merges, pair[1].Content...)
		case name.Tag == "!!merge":
			merges = append(merges, pair[1])
		default:
			key := normal(name.Value)
			e := mapEntry{key, strings.TrimPrefix(path+"."+key, "."), pair[1]}
			d.lines[e.path] = pair[0].Line
			if first, repeated := lines[key]; repeated {
				d.fail("duplicate_key", e.path, "the key %s is given twice, first on line %d", quoted(key), first)
				continue
			}
			lines[key] = pair[0].Line
			entries = append(entries, e)
		}
	}
	for _, merge := range merges {
		for _, e := range d.entries(merge, path, normal, depth+1) {
			if _, overridden := lines[e.key]; !overridden {
				lines[e.key] = d.lines[e.path]
				entries = append(entries, e)
			}
			d.lines[e.path] = lines[e.key]
		}
	}
	return entries
}
