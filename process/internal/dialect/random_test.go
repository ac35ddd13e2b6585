package dialect

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// trial is a condition with values for its fields: as an engine holds them, and as a case does.
type trial struct {
	Source    string                     `json:"source"`
	Variables map[string]json.RawMessage `json:"variables"`
	doc       versioning.Values
}

var (
	wholes = strings.Fields(`0 0 1 1 2 3 5 -1 -7 10 100 1000 -2147483648 9007199254740993 9223372036854775807`)
	// Every one has a fraction or an exponent, so that Java holds it as a double.
	fractions = strings.Fields(`0.0 0.1 0.2 0.3 0.5 1.0 1.10 2.5 -2.5 5.0 99.99 100.00 0.30000000000000004 1.00000000000000001`)
	texts     = []string{
		`""`, `"a"`, `"a"`, `"b"`, `"A"`, `"true"`, `"TRUE"`, `"false"`, `"null"`, `"0"`, `"5"`, `"10"`, `"+5"`, `"007"`, `" 5"`,
		`"2.5"`, `"1e2"`, `"5d"`, `"NaN"`, `"-0"`, `"it's"`, `"}"`, `"é"`, `"～"`, `"😀"`, `"2027-03-01"`,
	}
	others = strings.Fields(`[] [1] [true] [null] ["a"] [1,2] {} {"a":1} 1e2 -0.0 1e400 99999999999999999999`)
)

// testFields has names that begin like keywords, and one that is a function in FEEL.
var testFields = []struct {
	key string
	typ versioning.Type
}{
	{"ok", versioning.Boolean}, {"notified", versioning.Boolean}, {"index", versioning.Integer}, {"count", versioning.Integer},
	{"price", versioning.Decimal}, {"fee", versioning.Decimal}, {"note", versioning.Text}, {"iffy", versioning.Text},
	{"x", versioning.JSON}, {"y", versioning.JSON}, {"order", versioning.JSON},
	{"due", versioning.Date},
}

func typeOf(key string) (versioning.Type, bool) {
	for _, f := range testFields {
		if f.key == key {
			return f.typ, true
		}
	}
	return "", false
}

// generator makes conditions that mostly make sense, with operands of the wrong kind mixed in.
type generator struct {
	*rand.Rand
	isJUEL bool
}

func (g generator) one(of ...string) string { return of[g.IntN(len(of))] }

// either picks a word from the list for the dialect.
func (g generator) either(juel, feel string) string {
	if g.isJUEL {
		return g.one(strings.Fields(juel)...)
	}
	return g.one(strings.Fields(feel)...)
}

func (g generator) trial(t *testing.T) trial {
	tr := trial{Source: g.test(g.IntN(4)), Variables: map[string]json.RawMessage{}, doc: versioning.Values{}}
	if g.isJUEL {
		tr.Source = g.one("${", "#{", "${ ") + tr.Source + "}"
	}
	for _, f := range testFields {
		if !strings.Contains(tr.Source, f.key) {
			continue
		}
		raw := g.value(f.typ)
		if f.key == "order" && g.IntN(8) > 0 {
			raw = `{"total":` + g.value(versioning.Decimal) + `,"to":{"city":` + g.value(versioning.JSON) + `}}`
		}
		if raw != "null" || g.isJUEL || g.IntN(2) == 0 { // to FEEL, a variable that is not set is null too
			tr.Variables[f.key] = json.RawMessage(raw)
		}
		tr.doc[f.key] = valueOf(t, f.typ, raw)
	}
	return tr
}

func valueOf(t *testing.T, typ versioning.Type, raw string) versioning.Value {
	t.Helper()
	if raw == "null" {
		return versioning.Value{}
	}
	if typ == versioning.Text {
		raw = strings.Trim(raw, `"`)
	}
	v, err := versioning.Parse(typ, raw)
	if err != nil {
		t.Fatalf("%s %v", raw, err)
	}
	return v
}

func (g generator) value(typ versioning.Type) string {
	switch {
	case g.IntN(8) == 0:
		return "null"
	case typ == versioning.Boolean:
		return g.one("true", "false")
	case typ == versioning.Integer:
		return g.one(wholes...)
	case typ == versioning.Decimal:
		return g.one(fractions...)
	case typ == versioning.Text:
		return g.one(texts...)
	default:
		return g.one(g.one("true", "false"), g.one(wholes...), g.one(fractions...), g.one(texts...), g.one(others...))
	}
}

func (g generator) test(depth int) string {
	compare := " " + g.either("== == != < <= > >= eq ne lt le gt ge", "= = != < <= > >=") + " "
	switch kind := g.IntN(10); {
	case depth == 0 && kind < 2:
		return g.operand("ok", "notified", "true", "false")
	case depth > 0 && kind < 4:
		return g.group(g.test(depth-1)) + " " + g.either("&& || and or", "and or") + " " + g.group(g.test(depth-1))
	case depth > 0 && kind == 4:
		return g.either("! not", "not") + "(" + g.test(depth-1) + ")"
	case depth > 0 && kind == 5:
		return "(" + g.test(depth-1) + ") " + g.either("== !=", "= !=") + " " + g.group(g.test(0))
	case kind == 6 && g.isJUEL:
		return g.onlyInJUEL(depth)
	case kind%2 == 0:
		return g.text() + compare + g.text()
	default:
		return g.number(depth) + compare + g.number(depth/2)
	}
}

func (g generator) onlyInJUEL(depth int) string {
	switch g.IntN(4) {
	case 0:
		return g.one("empty ", "not empty ", "!empty ") + g.anything()
	case 1:
		return g.one("!", "not ") + g.anything()
	case 2:
		return g.text() + ".equals(" + g.text() + ")"
	default:
		return g.group(g.test(depth/2)) + " ? " + g.test(depth/2) + " : " + g.test(0)
	}
}

// group often leaves brackets out, to try the precedence of operators.
func (g generator) group(source string) string { return g.one(source, "("+source+")") }

func (g generator) number(depth int) string {
	switch kind := g.IntN(8); {
	case depth > 0 && kind < 4:
		return g.group(g.number(depth-1)) + " " + g.either("+ - * / % div mod", "+ - * /") + " " + g.group(g.number(depth-1))
	case kind == 4:
		return "-" + g.operand("index", "price", "1", "0.0")
	default:
		return g.operand("index", "count", "price", "fee", "order.total", g.one("0", "1", "2", "3", "100"), g.one("0.1", "0.3", "2.5", "5.0"))
	}
}

func (g generator) text() string {
	return g.operand("note", "iffy", g.one(texts...), g.either(`'a' '' 'it\'s' '\\'`, `"a" ""`))
}

func (g generator) operand(fitting ...string) string {
	if g.IntN(6) == 0 {
		return g.anything()
	}
	return g.one(fitting...)
}

func (g generator) anything() string {
	return g.one("x", "y", "x", "y", "ok", "index", "price", "note", "null", "true", "5", g.one(texts...),
		"order", "order.to.city", "order.missing", "x.a", g.either("execution.getVariable('x') execution.getVariable('order').total", "x"))
}
