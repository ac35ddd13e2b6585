package dialect

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// parser has what the grammars of the dialects share. After an error it sees only the end, so every rule returns at once.
type parser struct {
	typeOf    func(field string) (versioning.Type, bool)
	condition *Condition
	next      token
	rest      string
	depth     int
	err       error
}

func (p *parser) begin(source string) { p.next, p.rest = scan(source) }

func (p *parser) advance() token {
	taken := p.next
	p.begin(p.rest)
	return taken
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.begin("")
}

func (p *parser) failAt(t token) {
	if t.kind == end {
		p.fail(errors.New("ends too soon"))
	} else {
		p.fail(fmt.Errorf("has %.40q, which is not understood there", t.text))
	}
}

func (p *parser) failAtNext() { p.failAt(p.next) }

// take moves past the next token if it is one of some words or symbols, and returns which.
func (p *parser) take(texts ...string) string {
	if !slices.Contains(texts, p.next.text) {
		return ""
	}
	return p.advance().text
}

func (p *parser) need(text string) {
	if p.take(text) == "" {
		p.failAtNext()
	}
}

// name takes a word that is not reserved.
func (p *parser) name(reserved []string) string {
	if p.next.kind != word || slices.Contains(reserved, p.next.text) {
		p.failAtNext()
	}
	return p.advance().text
}

// nested applies a rule one level further in.
func (p *parser) nested(rule func() term) term {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		p.fail(fmt.Errorf("is %w of %d levels of nesting", versioning.ErrLimit, maxDepth))
		return term{}
	}
	return rule()
}

// bracketed applies a rule between round brackets.
func (p *parser) bracketed(rule func() term) term {
	p.need("(")
	inside := p.nested(rule)
	p.need(")")
	return inside
}

// chain reads operands with any of some operators between them, from left to right.
func (p *parser) chain(operand func() term, combine func(op string, a, b term) term, operators ...string) term {
	left := operand()
	for op := p.take(operators...); op != ""; op = p.take(operators...) {
		left = combine(op, left, operand())
	}
	return left
}

var plainNumeral = regexp.MustCompile(`^(0|[1-9]\d{0,17})(\.\d{1,16})?$`)

// literal takes true, false, null, a number or a text, if one is next. Dialects differ in how they quote.
func (p *parser) literal(unquote func(string) (string, bool)) (t term, found bool) {
	switch next := p.next; {
	case next.text == "true", next.text == "false":
		t = constant(next.text == "true")
	case next.text == "null":
		t = constant(nil)
	case next.kind == numeral && plainNumeral.MatchString(next.text):
		t = constant(readNumber(next.text))
	case next.kind == quoted:
		text, isUnderstood := unquote(next.text)
		if !isUnderstood {
			return term{}, false
		}
		t = constant(text)
		t.text = &text
	default:
		return term{}, false
	}
	p.advance()
	return t, true
}

// variable is the term for a field.
func (p *parser) variable(field string) term {
	t, isField := p.typeOf(field)
	switch {
	case !isField:
		p.fail(&expr.UnknownFieldError{Name: field})
	case !slices.Contains(plainTypes, t):
		p.fail(fmt.Errorf("names %q, a %s, which engines hold in different ways", field, t))
	}
	p.condition.fields = append(p.condition.fields, field)
	return term{
		field: field, isNoBoolean: t != versioning.Boolean && t != versioning.JSON,
		eval: func(doc versioning.Values) (value, error) { return read(doc[field]), nil },
	}
}

// member is the term for an entry of an object. Both dialects give null for one that is missing, and for any entry of null.
func (p *parser) member(object term, key string) term {
	if t, _ := p.typeOf(object.field); object.field != "" && t != versioning.JSON {
		p.fail(fmt.Errorf("asks for a part of %q, which has none", object.field))
	}
	return unary(object, func(v value) (value, error) {
		entries, isObject := v.(map[string]any)
		if !isObject && v != nil {
			return nil, fmt.Errorf("it asks %s for its “%s”", kindOf(v), key)
		}
		return fromJSON(entries[key]), nil
	})
}

func (p *parser) noteFlag(t term) {
	if t.field != "" {
		p.condition.flags = append(p.condition.flags, t.field)
	}
}

// noteEquality notes what a field is tested for, if a or b is one and the other a text.
func (p *parser) noteEquality(a, b term) {
	if a.field == "" {
		a, b = b, a
	}
	if a.field != "" && b.text != nil {
		p.condition.matches = append(p.condition.matches, expr.Match{Field: a.field, Text: *b.text})
	}
}
