package dialect

import (
	"fmt"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// term is a part of a condition.
type term struct {
	eval func(doc versioning.Values) (value, error)
	// field is set if the term is just that field, and text if it is just that text.
	field string
	text  *string
	// isNoBoolean says that it can never be true or false.
	isNoBoolean bool
}

func constant(v value) term {
	return term{isNoBoolean: !is[bool](v), eval: func(versioning.Values) (value, error) { return v, nil }}
}

func unary(operand term, apply func(value) (value, error)) term {
	return term{eval: func(doc versioning.Values) (value, error) {
		v, err := operand.eval(doc)
		if err != nil {
			return nil, err
		}
		return apply(v)
	}}
}

// binary is the term for an operator that always evaluates both sides.
func binary(op string, left, right term, apply func(op string, a, b value) (value, error)) term {
	return term{eval: func(doc versioning.Values) (value, error) {
		a, err := left.eval(doc)
		if err != nil {
			return nil, err
		}
		b, err := right.eval(doc)
		if err != nil {
			return nil, err
		}
		return apply(op, a, b)
	}}
}

func neverBoolean(t term) term {
	t.isNoBoolean = true
	return t
}

// needsValue is for a variable whose name an engine takes for something else if it has no value.
func needsValue(variable term, otherwise string) term {
	checked := variable
	checked.eval = func(doc versioning.Values) (value, error) {
		if doc[variable.field].IsNull() {
			return nil, fmt.Errorf("“%s” has no value, so an engine may take it for %s", variable.field, otherwise)
		}
		return variable.eval(doc)
	}
	return checked
}
