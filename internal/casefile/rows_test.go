package casefile_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const (
	capturesLines = "{key: capture, reads: [], writes: [lines.line, lines.qty, lines.price, limit]}"
	ordersLines   = "{key: order, for_each: lines, reads: [lines.amount], writes: [lines.po], effect: compensable}"
	postsTotal    = "{key: post, reads: [total], writes: [], effect: compensable}"
)

// invoice makes a process in which some activities follow capture, one after the other.
func invoice(t testing.TB, activities []string, ruleTexts ...string) *process.Process {
	t.Helper()
	def := must(process.Parse(fmt.Appendf(nil, `{key: k, fields: [
		{key: lines, type: table, row_key: line, columns: [{key: line, type: integer}, {key: qty, type: integer},
			{key: price, type: integer}, {key: amount, type: integer, formula: qty * price}, {key: po, type: integer}]},
		{key: total, type: integer, formula: 'sum(lines.map(l, l.amount))'},
		{key: limit, type: integer}, {key: count, type: integer}, {key: order, type: json}],
		activities: [%s], rules: [%s]}`, all(append([]string{capturesLines}, activities...)...), all(ruleTexts...))))(t)
	from := "start"
	for _, a := range def.Activities {
		def.Flows, from = append(def.Flows, process.Flow{From: from, To: a.Key}), a.Key
	}
	def.Flows = append(def.Flows, process.Flow{From: from, To: "end"})
	return compile(t, def)
}

func invoiced(t testing.TB, rows int, activities []string, ruleTexts ...string) story {
	t.Helper()
	s := story{begin(t, invoice(t, activities, ruleTexts...), nil), t}
	if _, isTest := t.(*testing.T); isTest {
		t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
	}
	s.run("capture", "limit=5 lines="+linesUpTo(rows))
	return s
}

// linesUpTo returns rows whose quantity is their number.
func linesUpTo(last int) string {
	var rows []string
	for line := 1; line <= last; line++ {
		rows = append(rows, fmt.Sprintf(`{"line":%d,"qty":%d,"price":1}`, line, line))
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func (s story) startRow(activity string, line int) *casefile.Execution {
	s.t.Helper()
	return must(s.StartFor(activity, fmt.Sprint(line)))(s.t)
}

func (s story) order(lines ...int) {
	s.t.Helper()
	for _, line := range lines {
		e := s.startRow("order", line)
		ok(s.t, s.Commit(e.Number, values(fmt.Sprintf("lines[%d].po=%d", line, e.Number))))
	}
}

// offersRows checks the rows that can start, as "order 1, order 2".
func (s story) offersRows(want string) {
	s.t.Helper()
	var rows []string
	for _, offer := range s.Run.Items().OnOffer() {
		added, _ := offer.Since(enact.RowsOnOffer{})
		for _, row := range added {
			rows = append(rows, offer.Activity+" "+row.Item)
		}
	}
	same(s.t, "the rows on offer", strings.Join(rows, ", "), want)
}

func work(rows []casefile.PlanRow) string {
	var words []string
	for _, row := range rows {
		words = append(words, row.Activity+row.Item)
	}
	return strings.Join(words, " ")
}

func TestACorrectionCostsTheRowsThatItNames(t *testing.T) {
	for fields, want := range map[string][2]string{
		"lines[2].qty=9":                        {"post order2", "order 2"},
		"lines[02].qty=9":                       {"post order2", "order 2"},
		"lines[2]=null":                         {"post order2", ""},
		`lines[4]={"qty":1,"price":1}`:          {"post", "order 4"},
		"lines.line=[3,2,1]":                    {"post", ""},
		"lines[2].qty=2":                        {"", ""},
		"lines=" + linesUpTo(3):                 {"", ""},
		`lines=[{"line":1},{"line":3,"qty":7}]`: {"post order3 order2", "order 3"},
	} {
		t.Run(fields, func(t *testing.T) {
			s := invoiced(t, 3, []string{ordersLines, postsTotal})
			s.order(1, 2, 3)
			s.run("post", "")
			same(t, "undone", work(s.apply(correct(fields)).Undo), want[0])
			s.offersRows(want[1])
		})
	}
}

func TestAFormulaDependsOnlyOnTheColumnsThatItNames(t *testing.T) {
	s := invoiced(t, 2, []string{ordersLines, postsTotal, "{key: file, reads: [lines.po], writes: []}"})
	s.order(1, 2)
	s.run("post", "")
	s.run("file", "")
	same(t, "redone", work(s.apply(correct("lines[1].po=99")).Redo), "file")
}

func TestSequentialRowsComeInTheTablesOrder(t *testing.T) {
	s := invoiced(t, 3, []string{strings.Replace(ordersLines, "lines,", "lines, sequential: true,", 1)})
	s.offersRows("order 1")
	_, err := s.StartFor("order", "2")
	refusedAs(t, problem.NotReady, err)
	s.order(1)
	s.apply(ifChanged(correct("lines.line=[3,1,2]")))
	s.order(3)
	s.offersRows("order 2")
}

func TestARowThatWasLeftOutComesWhenItsConditionHolds(t *testing.T) {
	s := invoiced(t, 3, []string{
		strings.Replace(ordersLines, "lines,", "lines, where: row.qty > 2,", 1),
		"{key: file, for_each: lines, reads: [lines.po], writes: []}",
	})
	s.order(3)
	for line := 1; line <= 3; line++ {
		ok(t, s.Commit(s.startRow("file", line).Number, nil))
	}
	same(t, "redone", work(s.apply(correct("lines[1].qty=5")).Redo), "file1")
	s.offersRows("order 1")
}

func TestATableWithNoRowsIsPassedAtOnce(t *testing.T) {
	s := invoiced(t, 0, []string{ordersLines, postsTotal})
	s.is("active post")
	same(t, "the total", s.Run.Document().Whole()["total"].String(), "0")
}

func TestAPaymentForARowThatIsGoneIsPutToAPerson(t *testing.T) {
	s := invoiced(t, 2, []string{strings.Replace(ordersLines, "compensable", "irreversible", 1), postsTotal})
	s.order(1, 2)
	s.apply(ifChanged(rollback(s.Executions[0])))
	s.run("capture", "limit=5 lines="+linesUpTo(1))
	s.is("halted backstitch.not_reached")
	same(t, "its row", s.Incidents.Open[0].Step.Title(), "order line 2")
}

func TestAFailedRowKeepsItsOwnEffectKey(t *testing.T) {
	s := invoiced(t, 2, []string{ordersLines})
	first, second := s.startRow("order", 1), s.startRow("order", 2)
	in := must(s.Abort(first.Number, casefile.Report{Reason: "down", Suspects: []string{"lines.qty"}}))(t)
	same(t, "the suspects", in.Suspects, []string{"lines[1].qty"})
	ok(t, s.Commit(second.Number, nil))
	s.apply(retry)
	same(t, "the key", s.EffectKey(s.startRow("order", 1)), s.EffectKey(first))
}

func TestBadFieldsAreFoundByCell(t *testing.T) {
	s := invoiced(t, 3, []string{ordersLines, postsTotal})
	s.order(1, 2, 3)
	in := must(s.Report(casefile.Report{Reason: "typo", Suspects: []string{"lines[2].qty"}}))(t)
	diagnosis := s.Diagnose(in, big.NewRat(1, 1))
	var bad []string
	for _, b := range diagnosis.BadFields {
		bad = append(bad, b.Field)
	}
	same(t, "the bad fields", bad, []string{"lines[2].qty", "lines[2].amount", "total", "lines[2].po"})
	same(t, "what a correction redoes", diagnosis.Alternatives[1].RedoCount, 1)
	same(t, "the advice", s.Advise(in, diagnosis.Candidates, nil)[0].Fields, []string{"lines[2].qty"})
}

func TestAGuessAboutOneRowHoldsUpNoOther(t *testing.T) {
	s := invoiced(t, 2, []string{
		"{key: order, for_each: lines, reads: [], writes: [lines.po], provisional: {lines.po: 0}}",
		"{key: pay, for_each: lines, reads: [lines.po], writes: [], effect: irreversible}",
	})
	s.order(2)
	guessed := s.startRow("order", 1)
	must(s.Abort(guessed.Number, casefile.Report{Reason: "down"}))(t)
	s.apply(casefile.PlanRequest{Remedy: recovery.Defer})
	s.offersRows("pay 2")
	_, err := s.StartFor("pay", "1")
	refusedAs(t, problem.NotReady, err)

	ok(t, s.Confirm(guessed.Number, values(`lines=[{"line":1,"po":7}]`)))
	must(s.Approve(len(s.Plans.All), casefile.Approval{}))(t)
	s.offersRows("pay 1, pay 2")
	same(t, "what is paid for", s.startRow("pay", 1).Inputs["lines[1].po"].String(), "7")
}

func TestRulesSeeTablesAndActOnTheRowThatTriggeredThem(t *testing.T) {
	s := invoiced(t, 3, []string{ordersLines, postsTotal},
		"{key: count, trigger: {modified: lines.po}, do: [{set: {count: 'size(lines.filter(l, has(l.po)))'}}]}",
		"{key: late, trigger: {after: 1h, since: {started: order}}, do: [{abort: order}]}")
	s.order(1)
	s.startRow("order", 3)
	s.As(casefile.Stamp{Actor: "clerk", OccurredAt: noon.Add(time.Hour / 2), RecordedAt: noon.Add(time.Hour / 2)})
	s.startRow("order", 2)
	s.As(casefile.Stamp{Actor: "timer", OccurredAt: noon.Add(time.Hour), RecordedAt: noon.Add(time.Hour)})
	rules.Of(s.Case).RingTimers()
	s.fire()
	same(t, "what was late", s.Incidents.Open[0].Step.Title(), "order line 3")
	same(t, "the count", s.Run.Document().Whole()["count"].String(), "1")
	s.apply(correct("lines[1]=null"))
	s.compensates("order order")
	s.order(3)
	same(t, "the count", s.Run.Document().Whole()["count"].String(), "1")
}

func TestASignalBetweenTwoRowsIsWorkedOutAgainBetweenThem(t *testing.T) {
	s := invoiced(t, 2, []string{"{key: order, for_each: lines, reads: [lines.qty, count], writes: [lines.po]}", postsTotal},
		"{key: r, trigger: {signal: go}, do: [{set: {count: limit + 1}}]}")
	s.order(1)
	s.signal("go", "null")
	s.order(2)
	s.apply(correct("limit=7 lines[1].qty=4"))
	s.offersRows("order 1")
	s.order(1)
	same(t, "what the second row sees", s.startRow("order", 2).Inputs["count"].String(), "8")
}

func TestOnlyThePartOfAJSONFieldThatWasReadIsCompared(t *testing.T) {
	s := invoiced(t, 0, []string{
		"{key: take, reads: [], writes: [order]}", "{key: bill, reads: [order.customer.id], writes: [], effect: compensable}",
	})
	s.run("take", `order={"customer":{"id":1,"name":"A"},"note":"x"}`)
	bill := s.run("bill", "")
	same(t, "its inputs", nested(s.Process, bill.Inputs), `{"order":{"customer":{"id":1}}}`)
	same(t, "undone", work(s.apply(ifChanged(correct(`order={"customer":{"id":1.0,"name":"B"}}`))).Undo), "")
	same(t, "undone", work(s.apply(ifChanged(correct(`order={"customer":{"id":2}}`))).Undo), "bill")
}

// instances is a case under an engine whose pay is multi-instance.
type instances struct {
	story
	runs int
}

func payouts(t testing.TB, pay string, ifChanged bool) *instances {
	t.Helper()
	s := &instances{story: story{follow(t, invoice(t, []string{pay, "{key: report, reads: [], writes: []}"})), t}}
	s.send(engine.Event{Type: engine.CaseStarted, IfChanged: ifChanged}, "")
	s.do("capture", "", "", "limit=1")
	return s
}

func (s *instances) send(event engine.Event, outputs string) engine.Reply {
	s.t.Helper()
	return must(engine.Of(s.Case).Receive(event, values(outputs), "failed"))(s.t)[0]
}

// do asks before an activity, and commits it if it is to run.
func (s *instances) do(activity, item, arguments, outputs string) engine.Reply {
	s.t.Helper()
	s.runs++
	event := engine.Event{
		Type: engine.ActivityStarted, Activity: activity, Item: item, Arguments: arguments, Execution: fmt.Sprint(s.runs),
	}
	reply := s.send(event, "")
	if event.Type = engine.ActivityCommitted; reply.Action == engine.Run {
		s.send(event, outputs)
	}
	return reply
}

// restart redoes the report, and has the engine run from the beginning.
func (s *instances) restart() {
	s.t.Helper()
	s.apply(rollback(s.do("report", "", "", "").Execution))
	s.send(engine.Event{Type: engine.CaseResumed, Replays: engine.ReplaysAll}, "")
	s.do("capture", "", "", "")
}

func TestKeptWorkThatIsAskedForWithOtherArguments(t *testing.T) {
	for _, test := range []struct {
		effect    string
		ifChanged bool
		answer    engine.Action
		status    string
	}{
		{"none", false, engine.Run, "active"},
		{"compensable", true, engine.Wait, "compensating"},
		{"compensable", false, engine.Wait, "halted backstitch.inputs_changed"},
		{"irreversible", true, engine.Wait, "halted backstitch.inputs_changed"},
	} {
		t.Run(fmt.Sprint(test.effect, test.ifChanged), func(t *testing.T) {
			s := payouts(t, "{key: pay, multi_instance: true, writes: [count], effect: "+test.effect+"}", test.ifChanged)
			t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
			s.do("pay", "a", `{"sum": 1}`, "count=1")
			s.do("pay", "b", `{"sum": 2}`, "count=2")
			s.restart()
			same(t, "the same, spelt otherwise", s.do("pay", "b", `{"sum": 2.0}`, "").Values["count"].String(), "2")
			same(t, "the answer", s.do("pay", "a", `{"sum": 9}`, "count=3").Action, test.answer)
			s.is(test.status)
			if len(s.Incidents.Open) > 0 {
				s.apply(retry)
				same(t, "once the difference is accepted", s.do("pay", "a", `{"sum": 9}`, "").Action, engine.Reuse)
			}
		})
	}
}

func TestInstancesWithNoItemAndNoEffectAreRedoneWhole(t *testing.T) {
	s := payouts(t, "{key: pay, multi_instance: true, reads: [], writes: []}", false)
	t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
	for range 3 {
		s.do("pay", "", "", "")
	}
	s.restart()
	for range 3 {
		same(t, "the answer", s.do("pay", "", "", "").Action, engine.Run)
	}
	same(t, "the executions that stand", len(s.Standing("pay")), 3)
}

func TestAnActivityBecomesMultiInstanceWithItsFirstItem(t *testing.T) {
	s := payouts(t, "{key: pay, reads: [], writes: [], effect: compensable}", false)
	s.do("pay", "a", "", "")
	same(t, "deviations", s.do("pay", "b", "", "").Deviations, nil)
	_, err := engine.Of(s.Case).Receive(engine.Event{Type: engine.ActivityStarted, Activity: "pay"}, nil, "")
	refusedAs(t, problem.ItemRequired, err)
	same(t, "deviations", s.do("report", "", "", "").Deviations, nil)
}

func TestAnEngineMayReportTheCellsThatItRead(t *testing.T) {
	s := payouts(t, "{key: pay, writes: []}", false)
	s.send(engine.Event{Type: engine.FieldsChanged}, "lines="+linesUpTo(3))
	paid := s.send(engine.Event{Type: engine.ActivityCommitted, Activity: "pay", Reads: []string{"lines[2].amount"}}, "").Execution
	same(t, "its inputs", nested(s.Process, paid.Inputs), `{"lines":[{"amount":2,"line":2}]}`)
	same(t, "redone", work(must(s.propose(correct("lines[1].qty=9")))(t).Redo), "")
	same(t, "redone", work(must(s.propose(correct("lines[2].qty=9")))(t).Redo), "pay")
}

// BenchmarkRows times ways of going through a table of so many rows, without a store.
func BenchmarkRows(b *testing.B) {
	ordered := func(b *testing.B, rows int, order string, ruleTexts ...string) story {
		s := invoiced(b, rows, []string{order, postsTotal}, ruleTexts...)
		for line := 1; line <= rows; line++ {
			s.order(line)
		}
		return s
	}
	shapes := []struct {
		name string
		run  func(b *testing.B, rows int)
	}{
		{"one by one", func(b *testing.B, rows int) { ordered(b, rows, ordersLines) }},
		{"each reads the total", func(b *testing.B, rows int) {
			s := ordered(b, rows, strings.Replace(ordersLines, "lines.amount", "total", 1))
			s.apply(ifChanged(correct("lines[1].qty=2 lines[2].qty=1")))
			s.is("active post")
		}},
		{"with a rule on each", func(b *testing.B, rows int) {
			ordered(b, rows, ordersLines, "{key: r, trigger: {committed: order}, do: [{set: {count: 'sum(count, 1)'}}]}")
		}},
		{"all started first", func(b *testing.B, rows int) {
			s := invoiced(b, rows, []string{ordersLines})
			for line := 1; line <= rows; line++ {
				s.startRow("order", line)
			}
			for _, e := range s.Executions[1:] {
				ok(b, s.Commit(e.Number, nil))
			}
		}},
		{"all fail, each with a timer", func(b *testing.B, rows int) {
			s := invoiced(b, rows, []string{ordersLines}, "{key: r, trigger: {after: 2h, since: {started: order}}, do: [{notify: operator}]}")
			for line := 1; line <= rows; line++ {
				s.startRow("order", line)
			}
			for _, e := range s.Executions[1:] {
				must(s.Abort(e.Number, casefile.Report{Reason: "no"}))(b)
			}
		}},
		{"all redone", func(b *testing.B, rows int) {
			s := ordered(b, rows, ordersLines)
			s.apply(ifChanged(rollback(s.Executions[0])))
			s.run("capture", "limit=5 lines="+strings.ReplaceAll(linesUpTo(rows), `"price":1`, `"price":2`))
			for len(s.Queue) > 0 {
				ok(b, s.Compensate(s.Queue[0].Number, casefile.Done, ""))
			}
			for line := 1; line <= rows; line++ {
				s.order(line)
			}
		}},
		{"diagnosed", func(b *testing.B, rows int) {
			s := ordered(b, rows, ordersLines)
			in := must(s.Report(casefile.Report{Reason: "doubt", Suspects: []string{"total"}}))(b)
			s.Advise(in, s.Diagnose(in, big.NewRat(1, 1)).Candidates, nil)
		}},
		{"replayed by an engine", func(b *testing.B, rows int) {
			s := payouts(b, "{key: pay, multi_instance: true, reads: [], writes: [count], effect: compensable}", true)
			for range 2 {
				for line := 1; line <= rows; line++ {
					s.do("pay", fmt.Sprint(line), "1", "count=1")
				}
				s.apply(correct(fmt.Sprint("limit=", s.runs)))
				s.send(engine.Event{Type: engine.CaseResumed, Replays: engine.ReplaysAll}, "")
			}
		}},
	}
	for _, shape := range shapes {
		for _, rows := range []int{1000, versioning.MaxRows} {
			b.Run(fmt.Sprint(shape.name, "/", rows), func(b *testing.B) {
				for b.Loop() {
					shape.run(b, rows)
				}
			})
		}
	}
}
