package dialect

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// number is worked out twice, because an engine may hold it as a decimal or in floating point.
// A comparison has an answer only if both ways give it.
type number struct {
	decimal *apd.Decimal
	float   float64
	// isLong says that Java holds it as a whole number.
	isLong bool
	// written is the text of a decimal field, which is how an engine may have been given it.
	written string
}

// decimal128 has FEEL's precision. Its range is narrower, to lie well inside that of a float.
var decimal128 = apd.Context{
	Precision: 34, Rounding: apd.RoundHalfEven, MaxExponent: 200, MinExponent: -200, Traps: apd.DefaultTraps,
}

const (
	maxNumberBytes = 40
	tooLong        = opaque("a number that is too long")
)

var (
	errRounding = errors.New("its answer depends on how the engine rounds")
	errRange    = errors.New("it computes a number that is out of range")
	errZero     = errors.New("it divides by zero")
)

// readNumber reads a numeral of JSON.
func readNumber(text string) value {
	if len(text) > maxNumberBytes {
		return tooLong
	}
	decimal, flags, err := decimal128.NewFromString(text)
	if err != nil || flags.Inexact() {
		return tooLong
	}
	float, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return tooLong
	}
	n := number{decimal: decimal, float: float}
	if strings.ContainsAny(text, ".eE") {
		return n
	}
	whole, err := decimal.Int64()
	if err != nil {
		return tooLong
	}
	return long(whole)
}

// readDecimal reads the value of a decimal field, which is no long even if it has no fraction.
func readDecimal(text string) value {
	v := readNumber(text)
	if n, isNumber := v.(number); isNumber {
		n.isLong, n.written = false, text
		return n
	}
	return v
}

func long(n int64) number { return number{decimal: apd.New(n, 0), float: float64(n), isLong: true} }

// compute applies + - * / or %. The result is not a long.
func compute(op string, a, b number) (number, error) {
	if (op == "/" || op == "%") && (b.decimal.IsZero() || b.float == 0) {
		return number{}, errZero
	}
	n := number{decimal: new(apd.Decimal)}
	var apply func(result, a, b *apd.Decimal) (apd.Condition, error)
	switch op {
	case "+":
		apply, n.float = decimal128.Add, a.float+b.float
	case "-":
		apply, n.float = decimal128.Sub, a.float-b.float
	case "*":
		apply, n.float = decimal128.Mul, a.float*b.float
	case "/":
		apply, n.float = decimal128.Quo, a.float/b.float
	default:
		apply, n.float = decimal128.Rem, math.Mod(a.float, b.float)
	}
	if _, err := apply(n.decimal, a.decimal, b.decimal); err != nil || math.IsInf(n.float, 0) {
		return number{}, errRange
	}
	return n, nil
}

func (n number) negated() number {
	return number{decimal: new(apd.Decimal).Neg(n.decimal), float: -n.float}
}

func compareNumbers(op string, a, b number) (bool, error) {
	holds := satisfies(op, a.decimal.Cmp(b.decimal))
	if holds != satisfies(op, cmp.Compare(a.float, b.float)) {
		return false, errRounding
	}
	return holds, nil
}
