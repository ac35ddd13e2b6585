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
	"github.com/backstitch-bpm/backstitch/recovery"
)

// story is one case, told a step at a time.
type story struct {
	*casefile.Case
	t testing.TB
}

// sketch makes a process with the integer fields x, y and z. A gateway's type is
// its first letter in upper case: X, P or I. A flow is "a>b", or "a>b?guard".
func sketch(t testing.TB, activities, flows string, ruleTexts ...string) *process.Process {
	t.Helper()
	def := must(process.Parse(fmt.Appendf(nil,
		"{key: k, fields: [{key: x, type: integer}, {key: y, type: integer}, {key: z, type: integer}], activities: [%s], rules: [%s]}",
		activities, strings.Join(ruleTexts, ", "))))(t)
	types, declared := map[byte]process.GatewayType{'X': process.Exclusive, 'P': process.Parallel, 'I': process.Inclusive}, map[string]bool{}
	for text := range strings.FieldsSeq(flows) {
		chain, guard, _ := strings.Cut(text, "?")
		nodes := strings.Split(chain, ">")
		for i, key := range nodes {
			if typ := types[key[0]]; typ != "" && !declared[key] {
				declared[key], def.Gateways = true, append(def.Gateways, process.Gateway{Key: key, Type: typ})
			}
			if i > 0 {
				def.Flows = append(def.Flows, process.Flow{From: nodes[i-1], To: key})
			}
		}
		def.Flows[len(def.Flows)-1].When = guard
	}
	return must(process.Compile(def))(t)
}

func tell(t testing.TB, activities, flows, start string, rules ...string) story {
	t.Helper()
	s := story{begin(t, sketch(t, activities, flows, rules...), values(start)), t}
	t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
	return s
}

// values reads "x=1 y=2".
func values(text string) casefile.Input {
	input := casefile.Input{}
	for pair := range strings.FieldsSeq(text) {
		field, v, _ := strings.Cut(pair, "=")
		input[field] = json.RawMessage(v)
	}
	return input
}

func (s story) start(activity string) *casefile.Execution {
	s.t.Helper()
	return must(s.Start(activity))(s.t)
}

func (s story) run(activity, outputs string) *casefile.Execution {
	s.t.Helper()
	e := s.start(activity)
	ok(s.t, s.Commit(e.Number, values(outputs)))
	return e
}

func (s story) fail(activity string, effectUnknown bool) *casefile.Execution {
	s.t.Helper()
	e := s.start(activity)
	must(s.Abort(e.Number, casefile.Report{Reason: "failed", EffectUnknown: effectUnknown}))(s.t)
	return e
}

// fire fires the rules that are waiting, and those that they trigger.
func (s story) fire() {
	s.t.Helper()
	for order := rules.Of(s.Case).NextOrder(); order != nil; order = rules.Of(s.Case).NextOrder() {
		ok(s.t, rules.Of(s.Case).Fire(order, false))
	}
}

// signal sends a signal with data in JSON, and fires what it triggers.
func (s story) signal(name, data string) {
	s.t.Helper()
	rules.Of(s.Case).Signal(fmt.Sprint("signal ", s.Log.Seq()), name, data)
	s.fire()
}

// holds checks the whole document against "x=1 y=2".
func (s story) holds(want string) {
	s.t.Helper()
	var pairs []string
	doc := s.Run.Document().Whole()
	for _, field := range doc.Keys() {
		pairs = append(pairs, field+"="+doc[field].String())
	}
	same(s.t, "the document", strings.Join(pairs, " "), want)
}

// propose plans for the oldest open incident, having reported one if there is none.
func (s story) propose(req casefile.PlanRequest) (*casefile.Plan, error) {
	s.t.Helper()
	if len(s.Incidents.Open) == 0 {
		must(s.Report(casefile.Report{Reason: "doubt"}))(s.t)
	}
	return s.Propose(s.Incidents.Open[0].Number, req)
}

func (s story) apply(req casefile.PlanRequest) *casefile.Plan {
	s.t.Helper()
	plan := must(s.propose(req))(s.t)
	return must(s.Approve(plan.Number, casefile.Approval{Note: "seen", AcceptIrreversible: true}))(s.t)
}

func rollback(point *casefile.Execution, keep ...int) casefile.PlanRequest {
	return casefile.PlanRequest{Remedy: recovery.Rollback, Point: point.Number, Keep: keep}
}

func correct(fields string, keep ...int) casefile.PlanRequest {
	return casefile.PlanRequest{Remedy: recovery.Correct, Fields: values(fields), Keep: keep}
}

var retry = casefile.PlanRequest{Remedy: recovery.Retry}

// is checks the status, followed by the ready activities, bare choices and codes of open incidents.
func (s story) is(want string) {
	s.t.Helper()
	words := []string{string(s.Status())}
	offers, choices := s.Offers()
	for _, offer := range offers {
		words = append(words, offer.Activity)
	}
	for _, choice := range choices {
		words = append(words, choice.Gateway+">"+choice.To)
	}
	for _, in := range s.Incidents.Open {
		words = append(words, in.Code)
	}
	same(s.t, "the case", strings.TrimSpace(strings.Join(words, " ")), want)
}

func activities(rows []casefile.PlanRow) string {
	var keys []string
	for _, row := range rows {
		keys = append(keys, row.Activity)
	}
	return strings.Join(keys, " ")
}

func refusedAs(t testing.TB, code problem.Code, err error) {
	t.Helper()
	if !problem.Is(err, code) {
		t.Fatalf("got %v, want the refusal %s", err, code)
	}
}
