package dialect

import "fmt"

// This file has FEEL's operators, which coerce nothing. Where operands do not fit, the result is null.

// feelLogic is "and" or "or". An engine may evaluate both sides, and fail on one that does not matter.
func feelLogic(op string, a, b value) (value, error) {
	switch settles := op == "or"; {
	case a == settles || b == settles:
		return settles, nil
	case is[bool](a) && is[bool](b):
		return !settles, nil
	default:
		return nil, nil
	}
}

func feelNot(v value) (value, error) {
	if holds, isBoolean := v.(bool); isBoolean {
		return !holds, nil
	}
	if !isPlain(v) {
		return nil, fmt.Errorf("it takes %s for true or false", kindOf(v))
	}
	return nil, nil
}

func feelCompare(op string, a, b value) (value, error) {
	isEquality := op == "=" || op == "!="
	x, isNumberA := a.(number)
	y, isNumberB := b.(number)
	switch {
	case a == tooLong || b == tooLong: // it may be null to an engine
		return nil, cannotCompare(a, b)
	case isEquality && (a == nil || b == nil):
		return (a == nil && b == nil) == (op == "="), nil
	case isNumberA && isNumberB:
		return compareNumbers(op, x, y)
	case is[string](a) && is[string](b):
		return satisfies(op, compareTexts(fmt.Sprint(a), fmt.Sprint(b))), nil
	case isEquality && is[bool](a) && is[bool](b):
		return (a == b) == (op == "="), nil
	case isEquality && isPlain(a) && isPlain(b), isOrderedOrNull(a) && isOrderedOrNull(b) && (a == nil || b == nil):
		return nil, nil
	default: // engines differ on lists and objects, and on the order of unlike values
		return nil, cannotCompare(a, b)
	}
}

func isOrderedOrNull(v value) bool { return v == nil || is[number](v) || is[string](v) }

func feelCompute(op string, a, b value) (value, error) {
	x, isNumberA := a.(number)
	y, isNumberB := b.(number)
	switch {
	case isNumberA && isNumberB:
		return compute(op, x, y)
	case isPlain(a) && isPlain(b) && (a == nil || b == nil):
		return nil, nil
	default:
		return nil, fmt.Errorf("it computes with %s and %s", kindOf(a), kindOf(b))
	}
}

func feelNegate(v value) (value, error) {
	n, isNumber := v.(number)
	if !isNumber {
		return nil, fmt.Errorf("it needs a number, and has %s", kindOf(v))
	}
	return n.negated(), nil
}
