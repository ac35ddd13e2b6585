package versioning

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func parsed(t *testing.T, typ Type, text string) Value {
	t.Helper()
	v, err := Parse(typ, text)
	if err != nil {
		t.Fatalf("%s %q: %v", typ, text, err)
	}
	return v
}

func TestDecodeAndMarshal(t *testing.T) {
	for _, test := range []struct {
		typ       Type
		raw, want string
	}{
		{Text, `"é\n"`, `"é\n"`}, {Text, `""`, `""`}, {Text, `null`, `null`}, {Text, `"null"`, `"null"`},
		{Integer, `9223372036854775807`, `9223372036854775807`}, {Integer, `"-12"`, `-12`}, {Integer, `"+007"`, `7`},
		{Integer, `5.0`, `5`}, {Integer, `1e3`, `1000`}, {Integer, `-0.0`, `0`}, {Integer, `100.00`, `100`},
		{Decimal, `100.00`, `"100.00"`}, {Decimal, `0.1234567890123456789012`, `"0.1234567890123456789012"`},
		{Decimal, `".5"`, `"0.5"`}, {Decimal, `"5."`, `"5"`}, {Decimal, `1.5E-3`, `"0.0015"`}, {Decimal, `-0.00`, `"0.00"`},
		{Decimal, `0e5`, `"0"`}, {Boolean, ` false `, `false`}, {Date, `"2028-02-29"`, `"2028-02-29"`},
		{DateTime, `"2027-03-01T09:30:00.5+08:00"`, `"2027-03-01T09:30:00.5+08:00"`},
		{JSON, `{"b": 1.10, "a": [9007199254740993]}`, `{"b":1.10,"a":[9007199254740993]}`},
		{JSON, `"` + strings.Repeat("[", 99) + `"`, `"` + strings.Repeat("[", 99) + `"`},
	} {
		v, err := decode(test.typ, []byte(test.raw))
		if err != nil {
			t.Errorf("%s %s: %v", test.typ, test.raw, err)
		}
		got, err := json.Marshal(v)
		if err != nil || string(got) != test.want {
			t.Errorf("%s %s: got %s (%v), want %s", test.typ, test.raw, got, err, test.want)
		}
		if again, err := decode(test.typ, got); err != nil || again != v {
			t.Errorf("%s %s reads back as %v (%v)", test.typ, got, again, err)
		}
	}
}

func TestDecodeRefusals(t *testing.T) {
	for _, test := range []struct {
		typ       Type
		raw, want string
	}{
		{Text, `12`, "a JSON string"}, {Text, "\"\xff\"", "UTF-8"}, {Text, `"` + strings.Repeat("a", 1<<20+1) + `"`, "limit of 1 MB"},
		{Integer, `1.5`, "whole number"}, {Integer, `9223372036854775808`, "64 bits"}, {Integer, `1e5000`, "64 bits"},
		{Integer, `true`, "whole number"}, {Decimal, `"1,5"`, "a number"}, {Decimal, `"NaN"`, "a number"}, {Decimal, `""`, "a number"},
		{Decimal, `1e1000`, "limit of 1,000"}, {Decimal, `1e-1001`, "limit of 1,000"}, {Decimal, `1e99999999999`, "limit of 1,000"},
		{Boolean, `"true"`, "without quotes"}, {Boolean, `1`, "true or false"},
		{Date, `"2027-02-29"`, "a date"}, {Date, `"01/02/2027"`, "a date"},
		{DateTime, `"2027-03-01T09:30:00"`, "zone"}, {DateTime, `"2027-03-01T9:30:00Z"`, "zone"},
		{DateTime, `"2027-03-01T09:30:00,5Z"`, "zone"}, {DateTime, `"2027-03-01T09:30:00+24:60"`, "zone"},
		{JSON, `{`, "must be JSON"}, {JSON, strings.Repeat("[", 65) + strings.Repeat("]", 65), "limit of 64"},
		{"money", `"1"`, "unknown type"},
	} {
		_, err := decode(test.typ, []byte(test.raw))
		if err == nil || !strings.Contains(err.Error(), test.want) || errors.Is(err, ErrLimit) != strings.HasPrefix(test.want, "limit") {
			t.Errorf("%s %.40s: got %v, want %q", test.typ, test.raw, err, test.want)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, test := range []struct {
		typ  Type
		a, b string
		want bool
	}{
		{Decimal, "1300", "1300.00", true}, {Decimal, "1300", "13", false}, {Decimal, "0.0", "0", true},
		{Text, "1.0", "1", false}, {DateTime, "2027-03-01T08:00:00+08:00", "2027-03-01T00:00:00Z", true},
		{JSON, `{"a":1,"b":2}`, `{"b":2,"a":1}`, true}, {JSON, `[1,2]`, `[2,1]`, false},
		{JSON, `9007199254740993`, `9007199254740992`, false}, {JSON, `null`, `0`, false},
	} {
		if got := parsed(t, test.typ, test.a).Equal(parsed(t, test.typ, test.b)); got != test.want {
			t.Errorf("%s equals %s: %v", test.a, test.b, got)
		}
	}
}

func TestChoiceTakesOnlyItsOptions(t *testing.T) {
	f := Field{Type: Choice, Options: []string{"a", "b"}}
	for raw, ok := range map[string]bool{`"a"`: true, `null`: true, `"A"`: false, `""`: false} {
		if _, err := f.Decode([]byte(raw)); (err == nil) != ok {
			t.Errorf("%s: %v", raw, err)
		}
	}
}

func TestUnquoteAgreesWithTheDecoder(t *testing.T) {
	for _, raw := range []string{`""`, `"`, `"a"`, `"größer"`, `"a\"b"`, `"a"b"`, `"a\"`, `"\u00e4"`, "\"a\tb\"", "\"\x7f\"", ` "a" `, `"a`, `a"`, `5`, ``} {
		var want string
		refused := json.Unmarshal([]byte(raw), &want) != nil
		if got, err := unquote([]byte(raw)); got != want || (err != nil) != refused {
			t.Errorf("%s: got %q, %v", raw, got, err)
		}
	}
}

func TestQuoteAgreesWithTheEncoder(t *testing.T) {
	for c := range rune(0x2030) {
		text := "a" + string(c)
		want, _ := json.Marshal(text)
		if got, err := quote(text); err != nil || string(got) != string(want) {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}
