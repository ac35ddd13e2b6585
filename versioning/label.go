package versioning

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// placeholder matches ${…} and #{…}, which engines replace in a name or a description.
	placeholder = regexp.MustCompile(`[$#]\{(?:"[^"]*"|'[^']*'|[^}])*\}`)
	fieldPath   = regexp.MustCompile(`^[\pL_][\pL\pN_]*(?:\.[\pL_][\pL\pN_]*)*$`)
)

// FillLabel replaces each placeholder of a label, such as ${order.total}, with what valueAt has
// for its path. Where that is empty, or valueAt is nil, it does as [PlainLabel] does.
func FillLabel(label string, valueAt func(path []string) string) string {
	if !strings.Contains(label, "{") {
		return label
	}
	return placeholder.ReplaceAllStringFunc(label, func(found string) string {
		inside := strings.TrimSpace(found[len("${") : len(found)-len("}")])
		if !fieldPath.MatchString(inside) {
			return "[" + inside + "]"
		}
		if valueAt != nil {
			if value := valueAt(strings.Split(inside, ".")); value != "" {
				return value
			}
		}
		return "[" + inWords(inside) + "]"
	})
}

// PlainLabel words the placeholders of a label for which no values are at hand:
// "Call ${customerName}" becomes "Call [customer name]".
func PlainLabel(label string) string { return FillLabel(label, nil) }

// inWords splits a name at dots and underscores, and where a capital follows a small letter.
func inWords(name string) string {
	var words strings.Builder
	letters := []rune(strings.NewReplacer(".", " ", "_", " ").Replace(name))
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(letters[i-1]) {
			words.WriteRune(' ')
			if i+1 < len(letters) && unicode.IsLower(letters[i+1]) {
				r = unicode.ToLower(r)
			}
		}
		words.WriteRune(r)
	}
	return words.String()
}
