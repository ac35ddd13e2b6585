package process

import "reflect"

// Unmarshal reads YAML or JSON into the struct that v points to, by its JSON
// tags and with the care that [Parse] takes. It returns the line of each path.
// Its error is [Findings].
func Unmarshal(data []byte, v any) (lines map[string]int, err error) {
	root, err := readTree(data)
	if err != nil {
		return nil, err
	}
	d := &decoder{findingList: findingList{lines: map[string]int{"": root.Line}}}
	d.decode(root, reflect.ValueOf(v).Elem(), "")
	if len(d.errors) > 0 {
		return nil, d.sorted()
	}
	return d.lines, nil
}
