package recovery

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// sentence formats a reason. One that begins with "the" gets its capital; a
// name keeps the case that its author gave it.
func sentence(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	if rest, found := strings.CutPrefix(text, "the "); found {
		return "The " + rest
	}
	return text
}

// name names a step in a sentence.
func (s *Step) name() string {
	switch s.Kind {
	case Origin:
		return "the start of the case"
	case Decision:
		return fmt.Sprintf("the decision “%s”", s.Title)
	default:
		return s.Title
	}
}

// label names a field in a sentence.
func (t Trace) label(key string) string {
	field, _ := t.Schema.Field(key)
	return "“" + field.Title() + "”"
}

func (t Trace) labels(keys []string) []string {
	labels := make([]string, len(keys))
	for i, key := range keys {
		labels[i] = t.label(key)
	}
	return labels
}

// InWords joins names as a sentence does: a, b and c.
func InWords(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
