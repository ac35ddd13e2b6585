// Package spell finds the word that someone probably meant.
package spell

import (
	"fmt"
	"strings"
)

// Hint returns the end of a sentence that suggests the known word nearest to
// word, or "" if none is near. Of two equally near words the first wins.
func Hint(word string, known []string) string {
	word = strings.ToLower(word)
	for edits := range min(3, (len(word)+1)/3) + 1 {
		for _, candidate := range known {
			if within(word, strings.ToLower(candidate), edits) {
				return suggest(candidate)
			}
		}
	}
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		if min(len(word), len(lower)) >= 3 && (strings.HasPrefix(lower, word) || strings.HasPrefix(word, lower)) {
			return suggest(candidate)
		}
	}
	return ""
}

func suggest(word string) string { return fmt.Sprintf("; did you mean %q?", word) }

// within reports whether so many insertions, deletions, replacements or swaps turn a into b.
func within(a, b string, edits int) bool {
	if max(len(a)-len(b), len(b)-len(a)) > edits {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return true
	}
	if edits == 0 {
		return false
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(a[1:], b[1:], edits-1) || within(a[1:], b, edits-1) || within(a, b[1:], edits-1) ||
		(swapped && within(a[2:], b[2:], edits-1))
}
