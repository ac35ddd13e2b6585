package process

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// decoder fills a Go value from a syntax tree by its JSON tags, and notes the
// line of each path. A scalar keeps its text: the Go type decides what it is.
type decoder struct {
	findingList
	values, bytes int // met so far, with aliases expanded
	listBytes     int // the memory of the lists so far
}

// maxListBytes is several times what a definition at every other limit needs.
const maxListBytes = 32 << 20

func (d *decoder) decode(n *yaml.Node, v reflect.Value, path string) {
	n = d.resolve(n, path)
	if n == nil || isNull(n) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem(), path)
	case reflect.Struct:
		d.decodeStruct(n, v, path)
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, e := range d.entries(n, path, func(key string) string { return key }, 1) {
			element := reflect.New(v.Type().Elem()).Elem()
			d.decode(e.value, element, e.path)
			v.SetMapIndex(reflect.ValueOf(e.key).Convert(v.Type().Key()), element)
		}
	case reflect.Slice:
		d.decodeList(n, v, path)
	default:
		if d.expect(n, yaml.ScalarNode, path) {
			d.decodeScalar(n.Value, v, path)
		}
	}
}

// resolve follows an alias. It returns nil once aliases have expanded too far.
func (d *decoder) resolve(n *yaml.Node, path string) *yaml.Node {
	if d.values > maxValues || d.bytes > maxSourceBytes {
		return nil
	}
	n = cmp.Or(n.Alias, n)
	d.values++
	d.bytes += len(n.Value)
	if d.values > maxValues || d.bytes > maxSourceBytes {
		d.fail(codeLimit, path,
			"with its aliases expanded, the definition is over the limit of 10 MB or 1,000,000 values")
		return nil
	}
	return n
}

var shapes = map[yaml.Kind]string{
	yaml.ScalarNode:   "a single value",
	yaml.SequenceNode: "a list in [ ] or with dashes",
	yaml.MappingNode:  "keys with values",
}

func (d *decoder) expect(n *yaml.Node, kind yaml.Kind, path string) bool {
	if n.Kind != kind {
		got := shapes[n.Kind]
		if n.Kind == yaml.ScalarNode {
			got = quoted(n.Value)
		}
		d.fail("wrong_shape", path, "%s must be %s, not %s", cmp.Or(path, "a definition"), shapes[kind], got)
	}
	return n.Kind == kind
}

func (d *decoder) decodeList(n *yaml.Node, v reflect.Value, path string) {
	if !d.expect(n, yaml.SequenceNode, path) {
		return
	}
	d.listBytes += len(n.Content) * int(v.Type().Elem().Size())
	if d.listBytes > maxListBytes {
		d.fail(codeLimit, path,
			"with %d entries in %s the definition is far over the limit of 5,000 nodes, 5,000 fields and 20,000 flows",
			len(n.Content), path)
		d.values = maxValues + 1
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
	for i, item := range n.Content {
		at := itemPath(path, i)
		d.lines[at] = item.Line
		if isNull(cmp.Or(item.Alias, item)) {
			d.fail("wrong_shape", at, "%s is empty; remove it, or put it in quotes if it is meant as text", at)
		}
		d.decode(item, v.Index(i), at)
	}
}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func (d *decoder) decodeScalar(text string, v reflect.Value, path string) {
	ok, want := true, ""
	switch {
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(text)
	case v.Type() == reflect.TypeFor[json.Number]():
		number, isNumber := normalNumber(text)
		ok = isNumber
		want = "a number such as 0.5"
		v.SetString(string(number))
	case v.Kind() == reflect.String: // a type with a few known values
		v.SetString(strings.ToLower(strings.TrimSpace(text)))
	case v.Kind() == reflect.Bool:
		truth, isBoolean := booleans[strings.ToLower(text)]
		ok = isBoolean
		want = "true or false"
		v.SetBool(truth)
	default:
		whole, err := strconv.ParseInt(text, 10, v.Type().Bits())
		ok = err == nil
		want = "a whole number"
		v.SetInt(whole)
	}
	if !ok {
		d.fail("invalid_value", path, "%s must be %s, not %s", path, want, quoted(text))
	}
}
