package dialect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	feelKeywords = strings.Fields("true false null and or not if then else for in return some every satisfies " +
		"between instance of function external")
	// feelFunctions are those with a name of one word.
	feelFunctions = strings.Fields("abs after all any append before ceiling coincides concatenate contains context count " +
		"date decimal duration during even exp finishes flatten floor includes is log matches max mean median meets min " +
		"mode modulo now number odd overlaps product remove replace reverse sort split sqrt starts stddev string " +
		"sublist substring sum time today union")
	// hyphen matches what follows a word if the two may be one name, such as credit-score.
	hyphen = regexp.MustCompile(`^-\w`)
)

// feelGrammar has a method for each rule, from the loosest to the tightest.
type feelGrammar struct{ *parser }

func (p *parser) readFEEL(source string) term {
	p.begin(strings.TrimPrefix(strings.TrimLeft(source, spaces), "="))
	return feelGrammar{p}.or()
}

func (g feelGrammar) or() term { return g.chain(g.and, g.logic, "or") }

func (g feelGrammar) and() term { return g.chain(g.comparison, g.logic, "and") }

func (g feelGrammar) logic(op string, a, b term) term {
	g.noteFlag(a)
	g.noteFlag(b)
	return binary(op, a, b, feelLogic)
}

// comparison is no chain: engines differ on a < b = c.
func (g feelGrammar) comparison() term {
	left := g.sum()
	op := g.take("=", "!=", "<", "<=", ">", ">=")
	if op == "" {
		return left
	}
	right := g.sum()
	if op == "=" || op == "!=" {
		g.noteEquality(left, right)
	}
	return binary(op, left, right, feelCompare)
}

func (g feelGrammar) sum() term { return g.chain(g.product, feelArithmetic, "+", "-") }

func (g feelGrammar) product() term { return g.chain(g.negation, feelArithmetic, "*", "/") }

func feelArithmetic(op string, a, b term) term { return neverBoolean(binary(op, a, b, feelCompute)) }

func (g feelGrammar) negation() term {
	if g.take("-") != "" {
		return neverBoolean(unary(g.primary(), feelNegate))
	}
	return g.primary()
}

func (g feelGrammar) primary() term {
	if t, found := g.literal(unquoteFEEL); found {
		return t
	}
	if g.next.text == "(" {
		return g.bracketed(g.or)
	}
	if g.take("not") != "" {
		operand := g.bracketed(g.or)
		g.noteFlag(operand)
		return unary(operand, feelNot)
	}
	name := g.wholeName()
	if g.next.text == "(" {
		g.fail(fmt.Errorf("calls %q, which is not understood", name))
	}
	t := g.variable(name)
	if slices.Contains(feelFunctions, name) {
		t = needsValue(t, "a function")
	}
	for g.take(".") != "" {
		t = g.member(t, g.wholeName())
	}
	return t
}

func (g feelGrammar) wholeName() string {
	if hyphen.MatchString(g.rest) {
		g.fail(fmt.Errorf("has a hyphen after %.40q, which may be part of a name", g.next.text))
	}
	return g.name(feelKeywords)
}

// unquoteFEEL knows no escapes, since engines differ on them.
func unquoteFEEL(literal string) (string, bool) {
	return literal[1 : len(literal)-1], literal[0] == '"' && !strings.ContainsAny(literal, "\\\r\n")
}
