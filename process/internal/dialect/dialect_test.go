package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// dialectOf tells the tests' sources apart by how they begin.
func dialectOf(source string) string {
	if strings.HasPrefix(source, "=") {
		return FEEL
	}
	return JUEL
}

func TestAnswers(t *testing.T) {
	for _, test := range []struct{ source, variables, want string }{
		{`${!ok}`, `{}`, "true"},
		{`${!execution.getVariable('x')}`, `{}`, "true"},
		{`${ok == 'true'}`, `{"ok": true}`, "true"},
		{`${x != false}`, `{"x": "no"}`, "false"},
		{`${x > y}`, `{"x": "5000", "y": 1000}`, "true"},
		{`${x > y}`, `{"x": "9", "y": "10"}`, "true"},
		{`${!(index > 5) and !(index <= 5)}`, `{}`, "true"},
		{`${index + 1 == 1}`, `{}`, "true"},
		{`${index / 2 == 2.5}`, `{"index": 5}`, "true"},
		{`${index == 9007199254740993}`, `{"index": 9007199254740992}`, "false"},
		{`${empty note and empty x and empty y and not empty index}`, `{"x": [], "y": {}, "index": 0}`, "true"},
		{`${price > 100 and price != ''}`, `{"price": 100.50}`, "true"},
		{`${x != null and x.a > 1}`, `{}`, "false"},
		{`${'a'.equals(note)}`, `{}`, "false"},
		{`${note < '2027-03-01'}`, `{"note": "2027-02-01"}`, "true"},
		{`= x = null and order.total = null`, `{}`, "true"},
		{`= x > 5 or ok`, `{"ok": true}`, "true"},
		{`= price * 3 > 100`, `{"price": 33.34}`, "true"},
		{`= not(note = "a")`, `{}`, "true"},

		{`${ok}`, `{}`, "it gives null, not true or false"},
		{`${x}`, `{"x": "true"}`, "it gives text, not true or false"},
		{`${x > 1}`, `{"x": "1.5"}`, "it needs a whole number, and has text that is not one"},
		{`${price + 0.2 == 0.3}`, `{"price": 0.1}`, "its answer depends on how the engine rounds"},
		{`${price > '100'}`, `{"price": 99.5}`, "it compares a decimal with text, and an engine may hold the decimal as text too"},
		{`${index * 2 > 0}`, `{"index": 9223372036854775807}`, "it computes a number that is out of range"},
		{`${x < y}`, `{"x": "2027-03-01T09:00:00+01:00", "y": "a"}`, "it compares what may be a date with text"},
		{`${x > 1}`, `{"x": 1e999999}`, "it compares a number that is too long with a number"},
		{`${order.total > 1}`, `{}`, "“order” has no value, so an engine may take it for a bean"},
		{`${order.total > 1}`, `{"order": [1]}`, "it asks a list for its “total”"},
		{`= not(ok)`, `{}`, "it gives null, not true or false"},
		{`= x != 5`, `{"x": "5"}`, "it gives null, not true or false"},
		{`= x > 5`, `{"x": "6"}`, "it compares text with a number"},
		{`= 1 / index > 5`, `{"index": 0}`, "it divides by zero"},
		{`= count = null`, `{}`, "“count” has no value, so an engine may take it for a function"},
	} {
		c, err := Compile(dialectOf(test.source), test.source, typeOf)
		if err != nil {
			t.Fatalf("%s %v", test.source, err)
		}
		var variables map[string]json.RawMessage
		if err := json.Unmarshal([]byte(test.variables), &variables); err != nil {
			t.Fatal(err)
		}
		doc := versioning.Values{}
		for key, raw := range variables {
			typ, _ := typeOf(key)
			doc[key] = valueOf(t, typ, string(raw))
		}
		holds, err := c.Test(doc)
		got := fmt.Sprint(holds)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s with %s: got %q, want %q", test.source, test.variables, got, test.want)
		}
	}
}

func TestWhatIsNotWhollyUnderstoodIsRefused(t *testing.T) {
	for _, source := range []string{
		`ok`, `${}`, `${ok`, `${ok} or ${x}`, `is ${ok}`, `${ok == True}`, `${x = 1}`, `${x === 1}`, `${x > 1e3}`, `${x > 010}`,
		`${x == 'a\n'}`, `${x == "it\'s"}`, `${x == 'a}`, `${x[0]}`, `${x.isLate()}`, `${x.empty}`, `${x(1)}`, `${task.x}`,
		`${vars:get(x)}`, `${ok ? x:y(1)}`, `${execution.hasVariable('x')}`, `${execution.getVariable(x)}`,
		`${execution.getVariableLocal('x')}`, `${index.total > 1}`, `${due == null}`, `${note}`, `${index + 1}`, `${größe > 1}`,
		`=`, `== ok`, `= x == 1`, `= x = 'a'`, `= x = "a\n"`, `= !ok`, `= not ok`, `= ok && ok`, `= x < 1 = ok`, `= x-y > 1`, `= x y = 1`,
		`= ok // why`, `= count(x) > 1`, `= x in [1..2]`, `= x between 1 and 2`, `= some y in x satisfies y`, `= "a"`, `= x ** 2 > 1`,
	} {
		if _, err := Compile(dialectOf(source), source, typeOf); err == nil {
			t.Errorf("%s is accepted", source)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, source := range []string{
		"${" + strings.Repeat("(", 2000) + "ok" + strings.Repeat(")", 2000) + "}",
		"${" + strings.Repeat("!", 33) + "ok}",
		"${" + strings.Repeat("ok ? ok : ", 33) + "ok}",
		"=" + strings.Repeat("not(", 33) + "ok" + strings.Repeat(")", 33),
		"=" + strings.Repeat("ok or ", 700) + "ok",
	} {
		if _, err := Compile(dialectOf(source), source, typeOf); !errors.Is(err, versioning.ErrLimit) {
			t.Errorf("%.20s…: got %v", source, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`${!empty x.a ? -y % 2 ge '1' : execution.getVariable("note").equals('a')}`, `{"a": 1}`)
	f.Add(`= not(x.a / -y > 1.5) or x = "a"`, `0.5`)
	f.Fuzz(func(t *testing.T, source, raw string) {
		c, err := Compile(dialectOf(source), source, typeOf)
		if err != nil {
			return
		}
		v, _ := versioning.Parse(versioning.JSON, raw) // or else null
		doc := versioning.Values{"x": v, "y": v, "order": v}
		holds, err := c.Test(doc)
		if fromNamed, _ := c.Test(doc.Only(c.Fields())); holds != fromNamed || (holds && err != nil) {
			t.Errorf("it gives %t and %v, and %t from the fields that it names", holds, err, fromNamed)
		}
	})
}
