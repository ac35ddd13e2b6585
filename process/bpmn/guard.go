package bpmn

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// guard translates x into a guard, or returns "" if it is more than names,
// literals, arithmetic, comparisons and logic.
//
// Engines convert between true and "true", or 5 and "5". So a field is
// converted to the kind that it is tested for, unless it has that type.
func (x *expression) guard(fields *fields) string {
	if len(x.text) > maxGuardBytes || (!x.juel && !x.feel && hyphenated.MatchString(x.text)) {
		return ""
	}
	t := &translator{expression: x, fields: fields}
	t.take("return")
	result := t.binary(0)
	t.take(";")
	if x.isCollection && result.kind == "" {
		result = operand{text: "size(" + result.text + ") > 0", kind: versioning.Boolean}
	}
	guard := t.as(versioning.Boolean, result).text
	if t.failed || t.next < len(x.tokens) {
		return ""
	}
	names := expr.Names{TypeOf: fields.typeOf, Table: fields.table}
	if compiled, err := expr.Compile(guard, names); err != nil || compiled.Fits(versioning.Boolean) != nil {
		return ""
	}
	return guard
}

const maxGuardBytes = 2 << 10

type translator struct {
	*expression
	fields *fields
	next   int
	failed bool
}

// operand is a translated part of an expression.
type operand struct {
	text string
	// kind is Boolean, Decimal, Text, JSON for null, or "" for a field or a path into one.
	kind versioning.Type
	// loose says that it needs brackets inside an operation that binds tighter.
	loose bool
}

func (o operand) tight() string {
	if o.loose {
		return "(" + o.text + ")"
	}
	return o.text
}

var (
	// levels are the binary operators, loosest first.
	levels   = [][]string{{"||"}, {"&&"}, {"==", "!=", "<", "<=", ">", ">="}, {"+", "-"}, {"*", "/"}}
	synonyms = map[string]string{
		"or": "||", "and": "&&", "=": "==", "===": "==", "eq": "==", "!==": "!=", "ne": "!=",
		"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "div": "/", "not": "!",
	}
	// hyphenated matches a name such as credit-score outside a string. XPath and people mean no subtraction by it.
	hyphenated = regexp.MustCompile(`^(?:[^"']|"[^"]*"|'[^']*')*\pL-\pL`)
	// counters are kept by an engine for a loop, and are in no case's fields.
	counters   = []string{"loopCounter", "nrOfInstances", "nrOfActiveInstances", "nrOfCompletedInstances"}
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// take moves past the next token if it is one of the symbols, and returns which.
func (t *translator) take(symbols ...string) string {
	next := t.at(t.next)
	if usual, found := synonyms[next.text]; found {
		next.text = usual
	}
	if next.kind != symbol || !slices.Contains(symbols, next.text) {
		return ""
	}
	t.next++
	return next.text
}

func (t *translator) need(symbol string) { t.failed = t.take(symbol) == "" || t.failed }

func (t *translator) binary(level int) operand {
	if level == len(levels) {
		return t.unary()
	}
	left := t.binary(level + 1)
	for op := t.take(levels[level]...); op != ""; op = t.take(levels[level]...) {
		left = t.combine(op, left, t.binary(level+1))
	}
	return left
}

func (t *translator) combine(op string, a, b operand) operand {
	switch op {
	case "||", "&&":
		a, b = t.as(versioning.Boolean, a), t.as(versioning.Boolean, b)
		return operand{a.tight() + " " + op + " " + b.tight(), versioning.Boolean, true}
	case "+", "-", "*", "/":
		t.failed = t.failed || (op == "/" && !t.juel && !t.feel) // Java's would drop the fraction
		a, b = t.as(versioning.Decimal, a), t.as(versioning.Decimal, b)
		return operand{a.tight() + " " + op + " " + b.tight(), versioning.Decimal, true}
	}
	if op != "==" && op != "!=" { // the order of "9" and "10" depends on whether the other side is a number
		t.failed = t.failed || (isNumeral(a) && !t.has(b, versioning.Text)) ||
			(isNumeral(b) && !t.has(a, versioning.Text))
	}
	if a.kind != "" && b.kind == "" {
		b, a = t.against(b, a)
	} else if a.kind == "" {
		a, b = t.against(a, b)
	}
	return operand{a.tight() + " " + op + " " + b.tight(), versioning.Boolean, true}
}

func isNumeral(o operand) bool {
	_, err := strconv.ParseFloat(strings.Trim(o.text, `"`), 64)
	return o.kind == versioning.Text && err == nil
}

// against prepares a field to be compared with another operand.
func (t *translator) against(field, other operand) (operand, operand) {
	switch {
	case other.kind == versioning.Boolean && !other.loose && identifier.MatchString(other.text) &&
		!t.has(field, versioning.Boolean):
		return t.as(versioning.Text, field), operand{text: strconv.Quote(other.text), kind: versioning.Text}
	case other.kind == "" && (t.has(field, versioning.Decimal) || t.has(other, versioning.Decimal)):
		return t.as(versioning.Decimal, field), t.as(versioning.Decimal, other)
	case other.kind == "", other.kind == versioning.JSON:
		return field, other
	case other.kind == versioning.Text:
		t.fields.hint(field.text, other.text)
	}
	return t.as(other.kind, field), other
}

// has reports whether o is a field whose type is of that kind.
func (t *translator) has(o operand, kind versioning.Type) bool {
	switch declared, _ := t.fields.typeOf(o.text); declared {
	case versioning.Integer:
		return kind == versioning.Decimal
	case versioning.Choice:
		return kind == versioning.Text
	default:
		return kind == declared
	}
}

func (t *translator) as(kind versioning.Type, o operand) operand {
	switch {
	case o.kind != "":
		t.failed = t.failed || o.kind != kind
		return o
	case t.has(o, kind):
		return operand{text: o.text, kind: kind}
	case kind == versioning.Boolean:
		t.failed = t.failed || t.script
		t.fields.hint(o.text, "true", "false")
		return operand{"string(" + o.text + `) == "true"`, kind, true}
	case kind == versioning.Decimal:
		return operand{text: "double(" + o.text + ")", kind: kind}
	default:
		return operand{text: "string(" + o.text + ")", kind: kind}
	}
}
