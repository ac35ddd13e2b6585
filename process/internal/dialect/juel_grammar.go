package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
)

var (
	juelEnvelope = regexp.MustCompile(`(?s)^[$#]\{(.*)\}$`)
	juelKeywords = strings.Fields("true false null and or not eq ne lt gt le ge div mod empty instanceof")
	// juelReserved adds the names to which engines give a meaning of their own.
	juelReserved = slices.Concat(juelKeywords, strings.Fields(
		"task externalTask caseExecution variableContainer variableContext authenticatedUserId currentTenantId"))
	juelSymbols = map[string]string{
		"and": "&&", "or": "||", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "div": "/", "mod": "%",
	}
)

// juelGrammar has a method for each rule, from the loosest to the tightest.
type juelGrammar struct{ *parser }

func (p *parser) readJUEL(source string) term {
	inside := juelEnvelope.FindStringSubmatch(strings.Trim(source, spaces))
	if inside == nil {
		p.fail(errors.New("must be one ${…} with nothing around it"))
		return term{}
	}
	p.begin(inside[1])
	return juelGrammar{p}.choice()
}

func (g juelGrammar) choice() term {
	test := g.or()
	if g.take("?") == "" {
		return test
	}
	test = g.truth(test)
	yes := g.nested(g.choice)
	g.need(":")
	no := g.nested(g.choice)
	return juelChoice(test, yes, no)
}

func (g juelGrammar) or() term { return g.chain(g.and, g.operation, "||", "or") }

func (g juelGrammar) and() term { return g.chain(g.equality, g.operation, "&&", "and") }

func (g juelGrammar) equality() term { return g.chain(g.order, g.operation, "==", "!=", "eq", "ne") }

func (g juelGrammar) order() term {
	return g.chain(g.sum, g.operation, "<", "<=", ">", ">=", "lt", "le", "gt", "ge")
}

func (g juelGrammar) sum() term { return g.chain(g.product, g.operation, "+", "-") }

func (g juelGrammar) product() term {
	return g.chain(g.prefixed, g.operation, "*", "/", "%", "div", "mod")
}

func (g juelGrammar) operation(op string, a, b term) term {
	switch op = cmp.Or(juelSymbols[op], op); op {
	case "||":
		return juelChoice(g.truth(a), constant(true), g.truth(b))
	case "&&":
		return juelChoice(g.truth(a), g.truth(b), constant(false))
	case "==", "!=":
		g.noteEquality(a, b)
		return binary(op, a, b, juelCompare)
	case "<", "<=", ">", ">=":
		return binary(op, a, b, juelCompare)
	default:
		return neverBoolean(binary(op, a, b, juelCompute))
	}
}

func (g juelGrammar) prefixed() term {
	switch g.take("!", "not", "-", "empty") {
	case "":
		return g.path()
	case "-":
		return neverBoolean(unary(g.nested(g.prefixed), juelNegate))
	case "empty":
		return unary(g.nested(g.prefixed), juelEmpty)
	default:
		return juelChoice(g.truth(g.nested(g.prefixed)), constant(false), constant(true))
	}
}

func (g juelGrammar) path() term {
	isName := g.next.text != "execution"
	t := g.primary()
	if isName && t.field != "" && g.next.text == "." {
		t = needsValue(t, "a bean")
	}
	for g.take(".") != "" {
		if key := g.name(juelKeywords); key == "equals" && g.next.text == "(" {
			other := g.bracketed(g.choice)
			g.noteEquality(t, other)
			t = binary("==", t, other, javaEquals)
		} else {
			t = g.member(t, key)
		}
	}
	return t
}

func (g juelGrammar) primary() term {
	if t, found := g.literal(unquoteJUEL); found {
		return t
	}
	if g.next.text == "(" {
		return g.bracketed(g.choice)
	}
	if g.take("execution") != "" {
		return g.getVariable()
	}
	name := g.name(juelReserved)
	if g.next.text == "(" || g.isPrefix() {
		g.fail(fmt.Errorf("calls %q, which is not understood", name))
	}
	return g.variable(name)
}

// isPrefix reports whether the name just taken is that of a library, as in vars:get(x). Even after a "?", JUEL reads it so.
func (g juelGrammar) isPrefix() bool {
	function, rest := scan(g.rest)
	bracket, _ := scan(rest)
	return g.next.text == ":" && function.kind == word && bracket.text == "("
}

// getVariable reads the rest of execution.getVariable('name').
func (g juelGrammar) getVariable() term {
	g.need(".")
	g.need("getVariable")
	name := g.bracketed(g.primary)
	if name.text == nil {
		g.fail(errors.New("works out the name of a variable"))
		return term{}
	}
	return g.variable(*name.text)
}

// truth coerces a term to true or false.
func (g juelGrammar) truth(t term) term {
	g.noteFlag(t)
	return unary(t, juelTruth)
}

// juelChoice evaluates only one of yes and no. Its test is from [juelGrammar.truth].
func juelChoice(test, yes, no term) term {
	return term{isNoBoolean: yes.isNoBoolean && no.isNoBoolean, eval: func(doc versioning.Values) (value, error) {
		switch holds, err := test.eval(doc); {
		case err != nil:
			return nil, err
		case holds == true:
			return yes.eval(doc)
		default:
			return no.eval(doc)
		}
	}}
}

// unquoteJUEL knows the only two escapes that every JUEL does: a backslash, and the text's own quote.
func unquoteJUEL(literal string) (string, bool) {
	quote, inside := literal[:1], literal[1:len(literal)-1]
	rest := strings.NewReplacer(`\\`, "", `\`+quote, "").Replace(inside)
	return strings.NewReplacer(`\\`, `\`, `\`+quote, quote).Replace(inside), !strings.Contains(rest, `\`)
}
