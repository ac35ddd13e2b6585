package casefile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
)

const (
	// unique is true of [manyIDs], but runs past its cost before it gets there.
	unique   = "ids.all(a, ids.exists_one(b, a == b))"
	noAnswer = " has no sure answer: it is over the limit of 1,000,000 steps for the cost of an expression."
)

func manyIDs() string {
	ids := make([]int, 1000)
	for i := range ids {
		ids[i] = i
	}
	text, _ := json.Marshal(ids)
	return "ids=" + string(text)
}

// withIDs tells of a process in which a writes ids, and b follows. The parts are added to the field ok, to b and to the definition.
func withIDs(t *testing.T, toOK, toB, rest string) story {
	t.Helper()
	if !strings.HasPrefix(rest, "flows") {
		rest = "flows: [{from: start, to: a}, {from: a, to: b}, {from: b, to: end}], rules: [" + rest + "]"
	}
	def := must(process.Parse(fmt.Appendf(nil, `{key: k,
		fields: [{key: ids, type: json}, {key: ok, type: boolean, %s},
			{key: lines, type: table, row_key: line, columns: [{key: line, type: integer}]}],
		activities: [{key: a, reads: [], writes: [ids, lines]}, {key: b, reads: [], writes: [], %s}], %s}`, toOK, toB, rest)))(t)
	s := story{begin(t, compile(t, def), nil), t}
	t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
	return s
}

// hasFired checks the errors of the case's firings, with "fired" for one that had none.
func (s story) hasFired(want ...string) {
	s.t.Helper()
	var got []string
	for _, f := range rules.Of(s.Case).Firings {
		if f.Error == "" {
			f.Error = "fired"
		}
		got = append(got, f.Error)
	}
	same(s.t, "the firings", strings.Join(got, "\n"), strings.Join(want, "\n"))
}

func TestAnExpressionThatRunsPastItsCostIsNotTakenForNull(t *testing.T) {
	s := withIDs(t, "", "", "flows: [{from: start, to: a}, {from: a, to: b, when: '"+unique+"'}, {from: a, to: end, default: true}, {from: b, to: end}]")
	s.run("a", manyIDs())
	s.is("halted backstitch.no_flow")

	s = withIDs(t, "formula: '"+unique+"'", "", "")
	refusedAs(t, problem.LimitExceeded, s.Commit(s.start("a").Number, values(manyIDs())))

	s = withIDs(t, "", "", "{key: r, trigger: {committed: a}, do: [{set: {ok: '"+unique+"'}}]}")
	s.run("a", manyIDs())
	s.hasFired(unique + " is over the limit of 1,000,000 steps for an expression.")
}

func TestARuleWhoseConditionHasNoAnswerFailsUntilThatIsCorrected(t *testing.T) {
	for condition, idsThatFire := range map[string]string{"when": "ids=[1,2]", "unless": "ids=[1,1]"} {
		for _, action := range []string{"{set: {ok: 'true'}}", "{notify: operator}"} {
			t.Run(condition+action, func(t *testing.T) {
				s := withIDs(t, "", "", fmt.Sprintf("{key: r, trigger: {committed: a}, %s: '%s', do: [%s]}", condition, unique, action))
				s.run("a", manyIDs())
				s.fire()
				s.hasFired(unique + noAnswer)
				same(t, "ok has no value", s.Run.Document().Whole()["ok"].IsNull(), true)

				s.apply(correct(idsThatFire))
				s.fire()
				s.hasFired(unique+noAnswer, "fired")
			})
		}
	}
}

func TestARuleDoesNotFailIfItsOtherConditionBarsIt(t *testing.T) {
	for _, conditions := range []string{"when: 'false', unless: '%s'", "when: '%s', unless: 'true'"} {
		s := withIDs(t, "", "", fmt.Sprintf("{key: r, trigger: {committed: a}, "+conditions+", do: [{notify: operator}]}", unique))
		s.run("a", manyIDs())
		s.fire()
		s.hasFired()
	}
}

func TestASignalsRuleWhoseConditionHasNoAnswerFails(t *testing.T) {
	for _, action := range []string{"{set: {ok: 'true'}}", "{notify: operator}"} {
		s := withIDs(t, "", "", "{key: r, trigger: {signal: go}, when: '"+unique+"', do: ["+action+"]}")
		s.run("a", manyIDs())
		same(t, "the signal comes to the case", rules.WouldTrigger(s.Process, s.Run.Document().Whole(), "go", "{}"), true)
		s.signal("go", "{}")
		s.hasFired(unique + noAnswer)
	}
}

func TestAWriteThatIsWorkedOutAgainFailsIfItsConditionHasNoAnswer(t *testing.T) {
	s := withIDs(t, "", "", "{key: r, trigger: {signal: go}, when: '"+unique+"', do: [{set: {ok: 'true'}}]}")
	s.run("a", "ids=[1]")
	s.signal("go", "{}")
	s.apply(correct(manyIDs()))
	s.hasFired("fired", unique+noAnswer)
}

func TestWhatARuleGaveIsWithdrawnIfItsConditionHasNoAnswer(t *testing.T) {
	s := withIDs(t, "", "", "{key: r, trigger: {committed: a}, when: '"+unique+"', do: [{start_case: k}]}")
	n := neighboursOf(s)
	n.process = withIDs(t, "", "", "").Process
	s.run("a", "ids=[1]")
	n.work()
	s.apply(correct(manyIDs()))
	n.work()
	story{n.all[0], t}.is("halted backstitch.source_gone")
	s.hasFired("fired", unique+noAnswer)
}

func TestACaseRefusesARuleThatMayOrMayNotBeForIt(t *testing.T) {
	where := strings.ReplaceAll(unique, "ids", "other.ids")
	s := withIDs(t, "", "", "{key: r, trigger: {committed: a}, for: {definition: k, where: '"+where+"'}, do: [{notify: operator}]}")
	other := withIDs(t, "", "", "")
	other.run("a", manyIDs())
	s.run("a", "")
	order := rules.Of(s.Case).NextOrder()
	same(t, "the rule goes to the case", order.IsFor(other.Run.Document().Whole()), true)
	refusedAs(t, problem.LimitExceeded, rules.Of(other.Case).Receive(order))
}

func TestATimerWhoseTimeHasNoAnswerFailsOnce(t *testing.T) {
	const at = unique + ` ? timestamp("2030-01-01T00:00:00Z") : timestamp("2031-01-01T00:00:00Z")`
	s := withIDs(t, "", "", "{key: r, trigger: {at: '"+at+"'}, do: [{notify: operator}]}")
	s.run("a", manyIDs())
	s.start("b")
	s.hasFired(at + noAnswer)
}

func TestAPersonDecidesOnRowsWhoseConditionHasNoAnswer(t *testing.T) {
	for wanted, remedy := range map[string]casefile.PlanRequest{"b 2, b 3": retry, "": correct("ids=[1,1]")} {
		s := withIDs(t, "", "for_each: lines, where: 'row.line > 1 && "+unique+"'", "")
		s.run("a", manyIDs()+" lines="+`[{"line":1},{"line":2},{"line":3}]`)
		s.is("halted backstitch.unsure_rows")
		same(t, "the reason", s.Incidents.Open[0].Reason,
			"The condition of “b” costs too much to work out for row 2 and 1 more. Dismissing this counts it as true.")
		same(t, "the suspects", strings.Join(s.Incidents.Open[0].Suspects, " "), "ids lines[2].line")
		_, err := s.StartFor("b", "2")
		refusedAs(t, problem.NotReady, err)

		s.apply(remedy)
		same(t, "the open incidents", len(s.Incidents.Open), 0)
		s.offersRows(wanted)
	}
}
