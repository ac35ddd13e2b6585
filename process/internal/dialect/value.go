package dialect

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// value is nil, a bool, a string, a [number] or an [opaque], or a list or an object as encoding/json gives it.
type value = any

// opaque is a value that engines hold in different ways, so that it can be compared only with null. It says what the value is.
type opaque string

// plainTypes are those of the fields that a condition may name.
var plainTypes = []versioning.Type{
	versioning.Text, versioning.Choice, versioning.Boolean, versioning.Integer, versioning.Decimal, versioning.JSON,
}

func read(v versioning.Value) value {
	switch v.Type() {
	case "":
		return nil
	case versioning.Text, versioning.Choice:
		return v.String()
	case versioning.Boolean:
		return v.String() == "true"
	case versioning.Integer:
		return readNumber(v.String())
	case versioning.Decimal:
		return readDecimal(v.String())
	default:
		decoder := json.NewDecoder(strings.NewReader(v.String()))
		decoder.UseNumber()
		var tree any
		if decoder.Decode(&tree) != nil {
			return opaque("a value that is not JSON")
		}
		return fromJSON(tree)
	}
}

var datelike = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:$|[Tt ]\d\d:)`)

func fromJSON(tree any) value {
	switch tree := tree.(type) {
	case json.Number:
		return readNumber(tree.String())
	case string:
		if datelike.MatchString(tree) { // an engine's dates arrive as text, and do not compare as text does
			return opaque("what may be a date")
		}
	}
	return tree
}

func kindOf(v value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "text"
	case number:
		return "a number"
	case opaque:
		return string(v)
	case []any:
		return "a list"
	default:
		return "an object"
	}
}

func is[T any](v value) bool {
	_, isOne := v.(T)
	return isOne
}

// isPlain reports whether v is null, a boolean, a text or a number.
func isPlain(v value) bool { return v == nil || is[bool](v) || is[string](v) || is[number](v) }

func cannotCompare(a, b value) error {
	return fmt.Errorf("it compares %s with %s", kindOf(a), kindOf(b))
}

// compareTexts orders as Java and JavaScript do, which is not by code point.
func compareTexts(a, b string) int {
	return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
}

// satisfies reports whether a comparison holds of two values in that order.
func satisfies(op string, order int) bool {
	switch op {
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "!=":
		return order != 0
	default:
		return order == 0
	}
}
