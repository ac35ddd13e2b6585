package bpmn

import (
	"slices"
	"strconv"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
)

func (t *translator) unary() operand {
	switch t.take("!", "-") {
	case "!":
		bare := !t.juel && t.is(t.next-1, "not") && !t.is(t.next, "(")
		o := t.unary()
		if bare && (t.take(levels[2]...) != "") { // Python's "not" applies to the whole comparison
			t.failed = true
		}
		if o.kind == "" && !t.has(o, versioning.Boolean) { // with no value, neither x nor !x holds
			t.failed = t.failed || t.script
			t.fields.hint(o.text, "true", "false")
			return operand{"string(" + o.text + `) == "false"`, versioning.Boolean, true}
		}
		return operand{text: "!" + t.as(versioning.Boolean, o).tight(), kind: versioning.Boolean}
	case "-":
		return operand{text: "-" + t.as(versioning.Decimal, t.unary()).tight(), kind: versioning.Decimal}
	}
	o := t.term()
	if t.is(t.next, ".") && t.at(t.next+1) == (token{word, "equals"}) {
		t.next += 2
		t.need("(")
		o = t.combine("==", o, t.binary(0))
		t.need(")")
	}
	return o
}

var (
	unescape     = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\t`, "\t")
	knownEscapes = strings.NewReplacer(`\\`, "", `\"`, "", `\'`, "", `\n`, "", `\t`, "")
)

func (t *translator) term() operand {
	switch keyword := t.take("(", "true", "false", "null"); keyword {
	case "(":
		o := t.binary(0)
		t.need(")")
		return o
	case "null":
		return operand{text: keyword, kind: versioning.JSON}
	case "true", "false":
		if t.take("(") != "" { // as XPath writes them
			t.need(")")
		}
		return operand{text: keyword, kind: versioning.Boolean}
	}
	next := t.at(t.next)
	t.next++
	switch next.kind {
	case number:
		return operand{text: next.text, kind: versioning.Decimal}
	case quoted:
		t.failed = t.failed || strings.Contains(knownEscapes.Replace(next.text), `\`)
		return operand{text: strconv.Quote(unescape.Replace(next.text)), kind: versioning.Text}
	default:
		t.failed = t.failed || next.kind != word || !identifier.MatchString(next.text) ||
			slices.Contains(counters, next.text)
		return t.path(next.text)
	}
}

// path takes the keys that follow a field, as in order.customer.name.
func (t *translator) path(text string) operand {
	for t.is(t.next, ".") && t.at(t.next+1).kind == word && !t.is(t.next+2, "(") {
		key := t.at(t.next + 1).text
		// These may be properties of a list or a date, which its JSON does not have.
		t.failed = t.failed || !identifier.MatchString(key) ||
			key == "length" || key == "empty" || key == "year" || key == "month" || key == "day"
		text += "." + key
		t.next += 2
	}
	return operand{text: text}
}
