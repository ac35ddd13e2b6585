package process_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func queried(t *testing.T) *process.Process {
	t.Helper()
	p, err := process.Compile(process.Definition{
		Key: "queried", Activities: []process.Activity{{Key: "a"}},
		Fields: []versioning.Field{
			{Key: "amount", Type: versioning.Decimal}, {Key: "name", Type: versioning.Text},
			{Key: "due", Type: versioning.Date}, {Key: "paid", Type: versioning.Boolean}, {Key: "any", Type: versioning.JSON},
			{Key: "currency", Type: versioning.Choice, Options: []string{"USD", "EUR"}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAWrongQueryHasItsPosition(t *testing.T) {
	p := queried(t)
	for source, want := range map[string]string{
		`amount = 1`:                  `It cannot be read from character 8 ("= 1"); write ==.`,
		`name == "é" && amuont > 1.5`: `It names "amuont", which is not a field; did you mean "amount"? See character 16.`,
		`paid && amount > "1"`:        `It compares a number with text. See character 16.`,
		`amount >`:                    `It ends before it is complete. See character 9.`,
		`amount`:                      `It gives a number, but must give true or false. See character 1.`,
	} {
		_, err := p.Query(source, versioning.Boolean)
		if fault, ok := errors.AsType[*process.QueryError](err); !ok {
			t.Errorf("%s: got %v", source, err)
		} else if got := fault.Sentence("It"); got != want {
			t.Errorf("%s: got %s", source, got)
		}
	}
}

func TestTheNarrowestFieldOfAQuery(t *testing.T) {
	p := queried(t)
	for source, want := range map[string]string{
		`paid && amount > 1 && currency == "USD" && name == "x"`: "name",
		`paid && amount > 1 && currency in ["USD"]`:              "currency",
		`!paid && 1 < amount`:                                    "amount",
		`!paid && name.contains("x")`:                            "paid",
		`amount == 1 || (amount == 2 && paid)`:                   "amount",
		`amount == 1 || paid`:                                    "",
		`!(amount == 1) && name != "x" && amount + 1 > 2`:        "",
	} {
		if q, err := p.Query(source, versioning.Boolean); err != nil || q.Narrowest != want {
			t.Errorf("%s: got %+v, %v", source, q, err)
		}
	}
}

// A field may have another type in the version of a case, so every value meets every comparison.
func TestRangesHaveEveryValueForWhichAQueryHolds(t *testing.T) {
	long := strings.Repeat("x", 100)
	numbers := []string{"-100", "-10.5", "-10", "-1.25", "-1.2", "-0.001", "0", "0.00", "0.001", "1.2", "1.20", "1.25", "10", "9007199254740993"}
	texts := []string{"", "a", "a\x00", "ab", "é", "2027-03-01", long, long + "a", long + "b", "y"}
	instants := []string{"0001-01-01T00:00:00Z", "2027-03-01T00:00:00Z", "2027-03-01T01:00:00+01:00", "2027-03-01T00:00:00.5Z"}
	values, literals := []versioning.Value{{}}, slices.Concat(numbers, []string{"true", "false", "null"})
	for typ, written := range map[versioning.Type][]string{
		versioning.Decimal: numbers, versioning.Text: texts, versioning.DateTime: instants,
		versioning.Date: {"1969-12-31", "2027-03-01"}, versioning.Boolean: {"true", "false"}, versioning.JSON: {"1.2", `"a"`, "[1]"},
	} {
		for _, text := range written {
			v, err := versioning.Parse(typ, text)
			if err != nil {
				t.Fatal(err)
			}
			values = append(values, v)
		}
	}
	for _, text := range slices.Concat(texts, instants) {
		literals = append(literals, strconv.Quote(text))
	}

	p, held := queried(t), 0
	for _, field := range []string{"amount", "name", "due", "paid", "any"} {
		for i, literal := range literals {
			for _, form := range []string{
				"F == A", "F < A", "F <= A", "F > A", "F >= A", "A < F", "A >= F", "F in [A, B]", "F > A && F <= B", "F < A || F == B",
			} {
				source := strings.NewReplacer("F", field, "A", literal, "B", literals[(i+2)%len(literals)]).Replace(form)
				q, err := p.Query(source, versioning.Boolean)
				if err != nil || q.Narrowest == "" {
					continue
				}
				for _, v := range values {
					key, holds := process.SortKey(v), q.Holds(versioning.Values{field: v})
					inRange := slices.ContainsFunc(q.Ranges, func(r process.KeyRange) bool { return r.From <= key && key < r.To })
					isExact := field == "amount" && v.Type() == versioning.Decimal
					if holds != inRange && (holds || isExact) {
						t.Errorf("%s is %t of the %s %q, and its ranges say %t", source, holds, v.Type(), v, inRange)
					}
					if holds {
						held++
					}
				}
			}
		}
	}
	if held < 1000 {
		t.Errorf("the queries held only %d times", held)
	}
}

func TestALongListIsOneRange(t *testing.T) {
	var amounts []string
	for n := range 500 {
		amounts = append(amounts, fmt.Sprint(n))
	}
	q, err := queried(t).Query("amount in ["+strings.Join(amounts, ",")+"]", versioning.Boolean)
	if err != nil || len(q.Ranges) > 32 {
		t.Fatalf("got %+v, %v", q, err)
	}
}

func TestALiteralEqualsItsValue(t *testing.T) {
	p := queried(t)
	for field, texts := range map[string][]string{
		"amount": {"-1.50", "9007199254740993"}, "due": {"2027-03-01"}, "paid": {"false"},
		"name": {`" || true || "`, "a\\\n\x00\x7f\u00a0é😀 // 1"}, "any": {"null", "-1e3", "true", `"\ud83d\ude00\/"`},
	} {
		for _, text := range texts {
			declared, _ := p.Schema().Field(field)
			v, errValue := declared.Parse(text)
			literal, _ := process.Literal(v)
			q, err := p.Query(field+" == "+literal, versioning.Boolean)
			if err != nil || errValue != nil || !q.Holds(versioning.Values{field: v}) || q.Narrowest != field {
				t.Errorf("%q is written as %s: %v, %v", text, literal, err, errValue)
			}
		}
	}
}
