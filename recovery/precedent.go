package recovery

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Situation is what is compared when one incident is likened to another.
type Situation struct {
	Activity, Code string
	Values         versioning.Values
}

// Difference is one respect in which a precedent is unlike the situation at hand.
type Difference struct {
	// Field is a field's key, or else "activity" or "code".
	Field        string
	Ours, Theirs versioning.Value
	Distance     *big.Rat // weighted
}

// Distance says how unlike two situations are, after Luo, Sheth, Kochut and Miller,
// "Exception handling in workflow systems". It is a weighted sum over the
// activity, the code and the fields in the definition's similarity. With none
// there, our situation's values weigh 1 each, and numbers differ relatively.
// The differences come largest first.
func Distance(def process.Definition, ours, theirs Situation) (*big.Rat, []Difference) {
	total, differences := new(big.Rat), []Difference{}
	add := func(field string, a, b versioning.Value, distance *big.Rat) {
		if weight, given := new(big.Rat).SetString(string(def.Similarity[field])); given {
			distance.Mul(distance, weight)
		}
		if distance.Sign() != 0 {
			total.Add(total, distance)
			differences = append(differences, Difference{field, a, b, distance})
		}
	}
	ourActivity, theirActivity := text(ours.Activity), text(theirs.Activity)
	add("activity", ourActivity, theirActivity, unlike(ourActivity, theirActivity, false))
	add("code", text(ours.Code), text(theirs.Code), climb(ours.Code, theirs.Code))

	fields := slices.DeleteFunc(sortedKeys(def.Similarity), func(key string) bool {
		return !slices.ContainsFunc(def.Fields, func(f versioning.Field) bool { return f.Key == key })
	})
	relative := len(fields) == 0
	if relative {
		fields = ours.Values.Keys()
		isOurs := func(a process.Activity) bool { return a.Key == ours.Activity }
		if i := slices.IndexFunc(def.Activities, isOurs); i >= 0 {
			fields = slices.Compact(slices.Sorted(slices.Values(slices.Concat(fields, def.Activities[i].Reads))))
		}
	}
	for _, field := range fields {
		add(field, ours.Values[field], theirs.Values[field], unlike(ours.Values[field], theirs.Values[field], relative))
	}
	slices.SortStableFunc(differences, func(a, b Difference) int { return b.Distance.Cmp(a.Distance) })
	return total, differences
}

func unlike(a, b versioning.Value, relative bool) *big.Rat {
	x, y := number(a), number(b)
	switch {
	case a.Equal(b):
		return new(big.Rat)
	case x != nil && y != nil:
		difference := new(big.Rat).Sub(x, y)
		difference.Abs(difference)
		if !relative || difference.Sign() == 0 {
			return difference.Mul(difference, difference)
		}
		return difference.Quo(difference, slices.MaxFunc([]*big.Rat{x.Abs(x), y.Abs(y)}, (*big.Rat).Cmp))
	case cmp.Or(a.Type(), b.Type()) == versioning.Choice:
		return climb(a.String(), b.String())
	default:
		return big.NewRat(1, 1)
	}
}

// climb is the longer of the ways up from two dotted names to their common ancestor.
func climb(a, b string) *big.Rat {
	isDot := func(r rune) bool { return r == '.' }
	x, y := strings.FieldsFunc(a, isDot), strings.FieldsFunc(b, isDot)
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	return big.NewRat(int64(max(len(x), len(y))), 1)
}

func number(v versioning.Value) *big.Rat {
	if v.Type() != versioning.Integer && v.Type() != versioning.Decimal {
		return nil
	}
	n, _ := new(big.Rat).SetString(v.String())
	return n
}

func text(s string) (v versioning.Value) {
	if s != "" {
		v, _ = versioning.Parse(versioning.Text, s) // a key or a code is short and valid
	}
	return v
}
