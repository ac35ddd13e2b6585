package expr

import (
	"maps"
	"slices"
	"strings"
)

// maxRanges is how many ranges are kept for a field. One that covers them all stands for more.
const maxRanges = 32

// Range is the sort keys from one up to another, which is left out.
type Range struct{ From, To string }

// IsOneValue reports whether the range came from an equality.
func (r Range) IsOneValue() bool { return r.To == r.From+beforeAny }

// Bounds has, for some fields, the ranges in which the [SortKey] must be for an expression to be true.
// They are in order, and do not overlap. A value within them may still make the expression false.
//
//	amount > 5 && amount <= 9 && name.contains("x")    amount: above 5, up to 9
//	amount == 1 || amount == 2                         amount: 1, 2
//	amount == 1 || name == "x"                         none
type Bounds map[string][]Range

// Bounds returns what is known of the fields of a document in which x holds. The caller must not change it.
func (x *Expression) Bounds() Bounds { return x.root.ifTrue() }

func (t term) ifTrue() Bounds {
	if t.field != "" {
		return boundsOf(t, "==", constant(truth, true))
	}
	return t.bounds
}

var mirrored = strings.NewReplacer("<", ">", ">", "<")

// boundsOf is for a comparison, and gives none unless that is of a field with a literal.
func boundsOf(a term, symbol string, b term) Bounds {
	if a.field == "" {
		a, symbol, b = b, mirrored.Replace(symbol), a
	}
	if a.field == "" || !b.isLiteral || (b.literal == nil && symbol != "==") {
		return nil
	}
	ranges := []Range{rangeOf(symbol, b.literal)}
	// A text is read as a date when it meets one, as it may in a case of another version.
	switch v := b.literal.(type) {
	case instant:
		ranges = append(ranges, rangeOf(">=", ""))
	case string:
		if date := readInstant(v); date != nil {
			ranges = append(ranges, rangeOf(symbol, date))
		}
	}
	return Bounds{a.field: merged(ranges)}
}

func rangeOf(symbol string, literal any) Range {
	key := sortKey(literal)
	if symbol == "==" {
		return Range{key, key + beforeAny}
	}
	from, to := key, key+beforeAny
	if s, isText := literal.(string); isText && len(s) > keyedBytes {
		from = sortKey(s[:keyedBytes])
		to = from + afterAny
		symbol = symbol[:1] + "="
	}
	first, last := key[:1], key[:1]+afterAny
	return map[string]Range{"<": {first, from}, "<=": {first, to}, ">": {to, last}, ">=": {from, last}}[symbol]
}

func (b Bounds) and(other Bounds) Bounds {
	both := Bounds{}
	maps.Copy(both, b)
	for field, ranges := range other {
		if known, isBound := b[field]; isBound {
			ranges = shared(known, ranges)
		}
		both[field] = ranges
	}
	return both
}

func (b Bounds) or(other Bounds) Bounds {
	either := Bounds{}
	for field, ranges := range other {
		if known, isBound := b[field]; isBound {
			either[field] = merged(slices.Concat(known, ranges))
		}
	}
	return either
}

func shared(these, those []Range) []Range {
	var ranges []Range
	for _, a := range these {
		for _, b := range those {
			ranges = append(ranges, Range{max(a.From, b.From), min(a.To, b.To)})
		}
	}
	return merged(ranges)
}

// merged sorts ranges, drops the empty ones and joins those that overlap.
func merged(ranges []Range) (apart []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return strings.Compare(a.From, b.From) })
	for _, r := range ranges {
		switch last := len(apart) - 1; {
		case r.From >= r.To:
		case last >= 0 && r.From <= apart[last].To:
			apart[last].To = max(apart[last].To, r.To)
		default:
			apart = append(apart, r)
		}
	}
	if len(apart) > maxRanges {
		return []Range{{apart[0].From, apart[len(apart)-1].To}}
	}
	return apart
}
