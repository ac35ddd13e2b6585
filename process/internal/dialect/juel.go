package dialect

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// This file has JUEL's operators, which coerce their operands.

func juelTruth(v value) (value, error) {
	switch v := v.(type) {
	case nil:
		return false, nil
	case bool:
		return v, nil
	case string:
		return strings.EqualFold(v, "true"), nil
	default:
		return nil, fmt.Errorf("it takes %s for true or false", kindOf(v))
	}
}

func juelEmpty(v value) (value, error) {
	switch v := v.(type) {
	case []any:
		return len(v) == 0, nil
	case map[string]any:
		return len(v) == 0, nil
	default:
		return v == nil || v == "", nil
	}
}

func juelCompare(op string, a, b value) (value, error) {
	isEquality := op == "==" || op == "!="
	switch {
	case a == nil && b == nil:
		return satisfies(op, 0), nil
	case a == nil || b == nil:
		return op == "!=", nil
	case !isPlain(a) || !isPlain(b):
		return nil, cannotCompare(a, b)
	case is[number](a) || is[number](b):
		return juelCompareAsNumbers(op, a, b)
	case isEquality && (is[bool](a) || is[bool](b)):
		x, errA := juelTruth(a)
		y, errB := juelTruth(b)
		return (x == y) == (op == "=="), errors.Join(errA, errB)
	default: // a boolean is ordered as its name is
		return satisfies(op, compareTexts(fmt.Sprint(a), fmt.Sprint(b))), nil
	}
}

func juelCompareAsNumbers(op string, a, b value) (value, error) {
	asLongs := !isDouble(a) && !isDouble(b)
	x, y, err := juelNumbers(a, b, asLongs)
	switch {
	case err != nil:
		return nil, err
	case asLongs:
		return satisfies(op, x.decimal.Cmp(y.decimal)), nil
	case (op == "==" || op == "!=") && x.float == y.float && math.Signbit(x.float) != math.Signbit(y.float):
		return nil, errRounding // to Java, -0.0 is not equal to 0.0
	}
	holds, err := compareNumbers(op, x, y)
	if err != nil {
		return nil, err
	}
	textA, isTextA := asWritten(a)
	textB, isTextB := asWritten(b)
	if isTextA && isTextB && (is[string](a) || is[string](b)) && holds != satisfies(op, compareTexts(textA, textB)) {
		return nil, errors.New("it compares a decimal with text, and an engine may hold the decimal as text too")
	}
	return holds, nil
}

// asWritten returns a text, or that of a decimal field.
func asWritten(v value) (string, bool) {
	if n, isNumber := v.(number); isNumber {
		return n.written, n.written != ""
	}
	text, isText := v.(string)
	return text, isText
}

func juelCompute(op string, a, b value) (value, error) {
	if a == nil && b == nil {
		return long(0), nil
	}
	asLongs := op != "/" && !hasFraction(a) && !hasFraction(b)
	x, y, err := juelNumbers(a, b, asLongs)
	if err != nil {
		return nil, err
	}
	n, err := compute(op, x, y)
	if err != nil || !asLongs {
		return n, err
	}
	return toLong(n)
}

func juelNegate(v value) (value, error) {
	n, err := juelNumber(v, !hasFraction(v))
	switch {
	case err != nil:
		return nil, err
	case !n.isLong:
		return n.negated(), nil
	case n.float == math.MinInt32: // it stays negative if the engine holds it as an int
		return nil, errRange
	default:
		return toLong(n.negated())
	}
}

// toLong refuses a result with which Java would wrap round.
func toLong(n number) (value, error) {
	whole, err := n.decimal.Int64()
	if err != nil {
		return nil, errRange
	}
	return long(whole), nil
}

func isDouble(v value) bool {
	n, isNumber := v.(number)
	return isNumber && !n.isLong
}

// hasFraction reports whether v makes arithmetic use doubles. Text can do that, though it cannot in a comparison.
func hasFraction(v value) bool {
	text, _ := v.(string)
	return isDouble(v) || strings.ContainsAny(text, ".eE")
}

func juelNumbers(a, b value, asLongs bool) (x, y number, err error) {
	if x, err = juelNumber(a, asLongs); err != nil {
		return x, y, err
	}
	y, err = juelNumber(b, asLongs)
	return x, y, err
}

// javaDouble is the plain part of what Java reads as a double.
var javaDouble = regexp.MustCompile(`^[+-]?\d+(\.\d+)?([eE][+-]?\d{1,3})?$`)

func juelNumber(v value, asLong bool) (number, error) {
	if v == nil || v == "" {
		return long(0), nil
	}
	text, isText := v.(string)
	switch {
	case isText && asLong:
		whole, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return number{}, errors.New("it needs a whole number, and has text that is not one")
		}
		return long(whole), nil
	case isText && javaDouble.MatchString(text):
		v = readDecimal(text)
	}
	n, isNumber := v.(number)
	if !isNumber {
		return number{}, fmt.Errorf("it needs a number, and has %s", kindOf(v))
	}
	return n, nil
}

// javaEquals is the method equals of a text, which coerces nothing.
func javaEquals(_ string, a, b value) (value, error) {
	if !is[string](a) || (b != nil && !is[string](b)) {
		return nil, cannotCompare(a, b)
	}
	return a == b, nil
}
