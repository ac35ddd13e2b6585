package contrast_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/contrast"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func value(t versioning.Type, text any) versioning.Value {
	v, err := versioning.Parse(t, fmt.Sprint(text))
	if err != nil {
		panic(err)
	}
	return v
}

func oneOf(r *rand.Rand, options ...string) string { return options[r.IntN(len(options))] }

// noise is an execution with all kinds of inputs, none of which has to do with any other.
func noise(r *rand.Rand, n int) contrast.Execution {
	e := contrast.Execution{
		Case: strconv.Itoa(n), Version: 1 + r.IntN(3), EndedAt: time.Unix(int64(n+r.IntN(10)), 0),
		Inputs: versioning.Values{
			"currency": value(versioning.Choice, oneOf(r, "CHF", "EUR", "USD", "GBP", "JPY")),
			"vendor":   value(versioning.Text, r.IntN(40)),
			"amount":   value(versioning.Decimal, fmt.Sprintf("%d.%02d", r.IntN(1000), r.IntN(100))),
			"number":   value(versioning.Integer, n),
			"urgent":   value(versioning.Boolean, r.IntN(4) == 0),
			"due":      value(versioning.Date, fmt.Sprintf("2027-03-%02d", 1+r.IntN(30))),
			"order":    value(versioning.JSON, fmt.Sprintf(`{"to": {"land": %q}, "kg": %d}`, oneOf(r, "DE", "FR", "IT", "NO"), r.IntN(50))),
			"iban":     {},
		},
		Authors: map[string]string{"amount": oneOf(r, "anna", "ben", "cleo", "dan")},
	}
	e.Authors["vendor"] = e.Authors["amount"]
	if r.IntN(5) > 0 {
		e.Inputs["iban"] = value(versioning.Text, r.Int())
	}
	for i := range 5 {
		e.Inputs[fmt.Sprint("x", i)] = value(versioning.Integer, r.IntN(3+i*i*i*i))
	}
	return e
}

func population(seed, size int, fails func(*rand.Rand, contrast.Execution) bool) (all []contrast.Execution) {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	for n := range size {
		e := noise(r, n)
		e.Failed = fails(r, e)
		all = append(all, e)
	}
	return all
}

func atRandom(share float64) func(*rand.Rand, contrast.Execution) bool {
	return func(r *rand.Rand, _ contrast.Execution) bool { return r.Float64() < share }
}

// name leaves out a range's limits, but says which it has.
func name(d contrast.Difference) string {
	words := slices.Concat([]string{string(d.Kind), d.Field}, d.Part, []string{d.Value.String()})
	if !d.Min.IsNull() {
		words = append(words, "min")
	}
	if !d.Max.IsNull() {
		words = append(words, "max")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func names(found []contrast.Difference) (all []string) {
	for _, d := range found {
		all = append(all, name(d))
	}
	return all
}

func amountOf(e contrast.Execution) float64 {
	amount, _ := strconv.ParseFloat(e.Inputs["amount"].String(), 64)
	return amount
}

var causes = map[string]func(contrast.Execution) bool{
	"value currency CHF":     func(e contrast.Execution) bool { return e.Inputs["currency"].String() == "CHF" },
	"value urgent true":      func(e contrast.Execution) bool { return e.Inputs["urgent"].String() == "true" },
	"value order to land NO": func(e contrast.Execution) bool { return strings.Contains(e.Inputs["order"].String(), "NO") },
	"empty iban":             func(e contrast.Execution) bool { return e.Inputs["iban"].IsNull() },
	"present iban":           func(e contrast.Execution) bool { return !e.Inputs["iban"].IsNull() },
	"range amount min":       func(e contrast.Execution) bool { return amountOf(e) > 800 },
	"range amount max":       func(e contrast.Execution) bool { return amountOf(e) < 200 },
	"range amount min max":   func(e contrast.Execution) bool { return amountOf(e) > 400 && amountOf(e) < 600 },
	"range due max":          func(e contrast.Execution) bool { return e.Inputs["due"].String() < "2027-03-08" },
	"author amount cleo":     func(e contrast.Execution) bool { return e.Authors["amount"] == "cleo" },
	"version 3":              func(e contrast.Execution) bool { return e.Version == 3 },
}

// A cause makes only four in five fail, and one in thirty fails without it.
func TestAPlantedCauseIsFoundAndNothingElse(t *testing.T) {
	const runs = 20
	for want, hasCause := range causes {
		first, alone := 0, 0
		for seed := range runs {
			found := names(contrast.Find(population(seed, 200, func(r *rand.Rand, e contrast.Execution) bool {
				return (hasCause(e) && r.IntN(5) > 0) || r.IntN(30) == 0
			})))
			if len(found) > 0 && found[0] == want {
				first++
			}
			if len(found) == 1 {
				alone++
			}
		}
		if first < runs-1 || alone < runs-1 {
			t.Errorf("%s: first in %d and alone in %d runs of %d", want, first, alone, runs)
		}
	}
}

func TestNoiseShowsNothing(t *testing.T) {
	const runs = 40
	for _, size := range []int{20, 100, 300} {
		for _, share := range []float64{0.05, 0.3, 0.8} {
			alarms := 0
			for seed := range runs {
				if len(contrast.Find(population(seed, size, atRandom(share)))) > 0 {
					alarms++
				}
			}
			if t.Logf("%d cases, %v failing: %d alarms in %d runs", size, share, alarms, runs); alarms > runs/20 {
				t.Fail()
			}
		}
	}
}

func TestAnOutageIsNotBlamedOnTheNumbersThatItCaught(t *testing.T) {
	found := contrast.Find(population(1, 200, func(_ *rand.Rand, e contrast.Execution) bool {
		return e.EndedAt.Unix() < 30 || e.EndedAt.Unix() > 180
	}))
	if len(found) > 0 {
		t.Errorf("got %q", names(found))
	}
}

func TestTheExecutionsOfOneCaseCountOnce(t *testing.T) {
	for seed := range 20 {
		once := population(seed, 40, atRandom(0.2))
		if found := contrast.Find(slices.Repeat(once, 30)); len(found) > 0 {
			t.Errorf("seed %d: 30 rounds of the same noise show %q", seed, names(found))
		}
	}

	var rows []contrast.Execution
	for n := range 30 {
		for _, unit := range []string{"kg", "m", "lb"} {
			if failed := unit == "lb"; !failed || n < 10 {
				rows = append(rows, contrast.Execution{
					Case: strconv.Itoa(n), Failed: failed, Inputs: versioning.Values{"unit": value(versioning.Text, unit)},
				})
			}
		}
	}
	wantOnly(t, rows, "value unit lb", contrast.Count{Failed: 10}, contrast.Count{Failed: 10, Committed: 20})
}

func wantOnly(t *testing.T, all []contrast.Execution, want string, among, of contrast.Count) contrast.Difference {
	t.Helper()
	found := contrast.Find(all)
	if len(found) != 1 || name(found[0]) != want || found[0].Among != among || found[0].Of != of {
		t.Fatalf("got %+v, want %s in %v of %v", found, want, among, of)
	}
	return found[0]
}

// sides makes a case for each value of the field x.
func sides(failed, committed []versioning.Value) (all []contrast.Execution) {
	for n, v := range slices.Concat(failed, committed) {
		all = append(all, contrast.Execution{Case: strconv.Itoa(n), Failed: n < len(failed), Inputs: versioning.Values{"x": v}})
	}
	return all
}

func times(n int, t versioning.Type, texts ...string) (values []versioning.Value) {
	for _, text := range slices.Repeat(texts, n) {
		values = append(values, value(t, text))
	}
	return values
}

func TestValuesAreComparedByWhatTheyMean(t *testing.T) {
	of := contrast.Count{Failed: 12, Committed: 12}
	wantOnly(t, sides(times(6, versioning.Decimal, "1.5", "1.50"), times(12, versioning.Decimal, "2")),
		"value x 1.5", contrast.Count{Failed: 12}, of)

	// A float would take these four for one.
	const e20 = "10000000000000000000"
	d := wantOnly(t, sides(times(6, versioning.Decimal, e20+"3", e20+"4"), times(6, versioning.Decimal, e20+"1", e20+"2")),
		"range x min", contrast.Count{Failed: 12}, of)
	if d.Min.String() != e20+"3" {
		t.Errorf("the range begins at %s", d.Min)
	}
}

func TestTwoValuesOfAFieldMayBothBeCauses(t *testing.T) {
	found := names(contrast.Find(sides(times(10, versioning.Text, "CHF", "CHF", "JPY"), times(30, versioning.Text, "EUR", "USD"))))
	if !slices.Equal(found, []string{"value x CHF", "value x JPY"}) {
		t.Errorf("got %q", found)
	}
}

func TestWhatWasNotReadIsNotEmpty(t *testing.T) {
	all := sides(times(20, versioning.Text, "a"), times(20, versioning.Text, "a"))
	for i := range 20 {
		all[i].Version, all[i].Inputs = 2, nil
	}
	wantOnly(t, all, "version 2", contrast.Count{Failed: 20}, contrast.Count{Failed: 20, Committed: 20})
}

func TestTooLittleShowsNothing(t *testing.T) {
	chf, eur := value(versioning.Text, "CHF"), value(versioning.Text, "EUR")
	some := func(n int, v versioning.Value) []versioning.Value { return slices.Repeat([]versioning.Value{v}, n) }
	for what, all := range map[string][]contrast.Execution{
		"no executions":       nil,
		"two failures":        sides(some(2, chf), some(400, eur)),
		"three of each":       sides(some(3, chf), some(3, eur)),
		"no commits":          sides(append(some(20, chf), eur), nil),
		"a sure but tiny gap": sides(append(some(15, chf), some(185, eur)...), some(400, eur)),
		"digests":             sides(some(20, versioning.Digest([]byte("1"))), some(20, versioning.Value{})),
	} {
		if found := contrast.Find(all); len(found) > 0 {
			t.Errorf("%s: got %q", what, names(found))
		}
	}
}

// BenchmarkFind compares as many cases as a sample has.
func BenchmarkFind(b *testing.B) {
	all := population(1, 600, func(_ *rand.Rand, e contrast.Execution) bool { return amountOf(e) > 667 })
	for b.Loop() {
		contrast.Find(all)
	}
}
