package bpmn

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxKeyBytes leaves room for a number after a key, within a definition's limit of 200.
const maxKeyBytes = 190

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// toKey returns text as it is if a key may be that, and else the nearest that one may be.
func toKey(text string) string {
	if len(text) > maxKeyBytes {
		text = strings.ToValidUTF8(text[:maxKeyBytes], "")
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text))
}

// keySet counts how often each key has been asked for.
type keySet map[string]int

// claim returns key, with a number after it if it is taken.
func (s keySet) claim(key string) string {
	free := key
	for s[free] > 0 {
		s[key]++
		free = key + "_" + strconv.Itoa(s[key])
	}
	s[free] = 1
	return free
}

// distinct returns names without repeats, in the order in which they first come.
func distinct(names []string) []string {
	met := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := met[name]
		met[name] = true
		return repeated
	})
}
