package expr

import (
	"strings"

	"cel.dev/cel-go/common/operators"
)

// operator compiles a call if it is one of CEL's operators.
func (c *compiler) operator(name string, args []term) (term, bool) {
	symbol := strings.Trim(name, "_@")
	switch name {
	case operators.LogicalAnd, operators.LogicalOr:
		c.need(truth, symbol, args...)
		return logic(name == operators.LogicalOr, args[0], args[1]), true
	case operators.LogicalNot:
		c.need(truth, symbol, args...)
		ifFalse := boundsOf(args[0], "==", constant(truth, false))
		return term{kind: truth, bounds: ifFalse, eval: func(s *state) any { return not(args[0].eval(s)) }}, true
	case operators.Conditional:
		return c.conditional(args[0], args[1], args[2]), true
	case operators.Equals, operators.NotEquals:
		return c.equality(name == operators.Equals, args[0], args[1]), true
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		return c.ordering(symbol, args[0], args[1]), true
	case operators.In:
		return c.membership(args[0], args[1]), true
	case operators.Index:
		return c.index(args[0], args[1]), true
	case operators.Negate:
		c.need(number, symbol, args...)
		return c.arithmetic(symbol, constant(number, zero), args[0]), true
	case operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo:
		return c.arithmetic(symbol, args[0], args[1]), true
	}
	return term{}, false
}

// logic is || if decisive is true and && if it is false: one decisive operand
// settles the result even if the other is null.
func logic(decisive bool, a, b term) term {
	combine := Bounds.and
	if decisive {
		combine = Bounds.or
	}
	return term{kind: truth, bounds: combine(a.ifTrue(), b.ifTrue()), eval: func(s *state) any {
		x := a.eval(s)
		if x == decisive {
			return decisive
		}
		y := b.eval(s)
		if y == decisive || (x == !decisive && y == !decisive) {
			return y
		}
		return nil
	}}
}

func not(v any) any {
	if b, ok := v.(bool); ok {
		return !b
	}
	return nil
}

func (c *compiler) conditional(condition, then, otherwise term) term {
	c.need(truth, "the condition of ? :", condition)
	then, otherwise = align(then, otherwise)
	if !then.kind.admits(otherwise.kind) {
		return c.fail("gives %s on one side of ? : and %s on the other", then.kind, otherwise.kind)
	}
	result := then.kind
	if result == dynamic {
		result = otherwise.kind
	}
	return term{kind: result, eval: func(s *state) any {
		switch condition.eval(s) {
		case true:
			return then.eval(s)
		case false:
			return otherwise.eval(s)
		}
		return nil
	}}
}

// align reads a literal as a date if the term beside it is one.
func align(a, b term) (term, term) {
	if a.kind == moment || b.kind == moment {
		return a.asMoment(), b.asMoment()
	}
	return a, b
}
