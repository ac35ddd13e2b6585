package casefile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func ifChanged(req casefile.PlanRequest) casefile.PlanRequest {
	req.Undo = recovery.IfChanged
	return req
}

// compensates checks which compensations are due, and does them.
func (s story) compensates(want string) {
	s.t.Helper()
	var done []string
	for len(s.Queue) > 0 {
		done = append(done, s.Queue[0].Node())
		ok(s.t, s.Compensate(s.Queue[0].Number, casefile.Done, ""))
	}
	same(s.t, "the compensations", strings.Join(done, " "), want)
}

// verdicts spells out the rows of if_changed as "book:stands".
func verdicts(plan *casefile.Plan) string {
	var rows []string
	for i, row := range plan.IfChanged {
		rows = append(rows, fmt.Sprint(row.Activity, ":", plan.Course.Judgements[i].Verdict))
	}
	return strings.Join(rows, " ")
}

const (
	form    = "{key: form, reads: [], writes: [x, y]}"
	booksX  = "{key: bx, reads: [x], writes: [], effect: compensable}"
	booksY  = "{key: by, reads: [y], writes: [z], effect: compensable}"
	paysX   = "{key: pay, reads: [x], writes: [z], effect: irreversible}"
	nothing = "{key: last, reads: [], writes: []}"
)

func all(activities ...string) string { return strings.Join(activities, ", ") }

func bookings(keys ...string) string {
	for i, key := range keys {
		keys[i] = fmt.Sprintf("{key: %s, reads: [], writes: [], effect: compensable}", key)
	}
	return all(keys...)
}

func TestAJudgementSaysWhatChangedAndCountsWhatWasSaved(t *testing.T) {
	s := tell(t, all(form, booksX, booksY, nothing), "start>form>bx>by>last>end", "")
	first := s.run("form", "x=600 y=1")
	s.run("bx", "")
	s.run("by", "z=7")
	s.run("last", "")
	plan := s.apply(ifChanged(rollback(first)))
	same(t, "verdicts", verdicts(plan), "bx:pending by:pending")
	s.holds("")

	s.run("form", "x=60 y=1")
	same(t, "verdicts", verdicts(plan), "bx:undone by:pending")
	same(t, "changes", fmt.Sprint(plan.Course.Judgements[0].Changes), "[{x 600 60}]")
	s.compensates("bx")
	same(t, "what the redo is told", s.run("bx", "").RedoOf.SentBackFor, "It read “x”, which has changed.")
	s.is("completed")
	s.holds("x=60 y=1 z=7")
	same(t, "saved", plan.Course.Saved, recovery.Saving{Executions: 2, Compensations: 1})
	same(t, "the late redo", plan.Course.LateRedos[2].Fate, casefile.Redone)
}

func TestAnInclusiveGatewayLosesOnlyTheBranchThatItNoLongerTakes(t *testing.T) {
	s := tell(t, all(form, bookings("a", "b", "c"), nothing),
		"start>form>I1>a?x>0 I1>b?y==1 I1>c?y==2 a>I2 b>I2 c>I2>last>end", "")
	first := s.run("form", "x=1 y=1")
	s.run("a", "")
	s.run("b", "")
	plan := s.apply(ifChanged(rollback(first)))
	s.run("form", "x=1 y=2")
	same(t, "verdicts", verdicts(plan), "a:stands b:undone")
	s.compensates("b")
	s.is("active c")
}

// chosen has taken the first of two branches that have no guards.
func chosen(t *testing.T, second string) (story, *casefile.Execution) {
	s := tell(t, all(form, "{key: fly, reads: [x], writes: []}", second, bookings("ride"), nothing),
		"start>form>X1>fly>seat>X2 X1>ride>X2>last>end", "")
	s.run("form", "x=1 y=1")
	fly := s.run("fly", "")
	s.run("seat", "")
	return s, fly
}

func TestAChoiceWithNoGuards(t *testing.T) {
	t.Run("stands with the execution that made it", func(t *testing.T) {
		s, _ := chosen(t, bookings("seat"))
		plan := s.apply(ifChanged(rollback(s.Executions[0])))
		s.run("form", "x=1 y=2")
		same(t, "verdicts", verdicts(plan), "fly:stands seat:stands")
		s.is("active last")
	})
	t.Run("is made again if that is undone, and may come out the same", func(t *testing.T) {
		s, _ := chosen(t, bookings("seat"))
		plan := s.apply(ifChanged(correct("x=2")))
		same(t, "redone", activities(plan.Redo), "fly")
		s.is("active fly ride")
		ok(t, s.Release(s.start("fly").Number))
		s.is("active fly ride")
		s.run("fly", "")
		same(t, "verdicts", verdicts(plan), "seat:stands")
	})
	t.Run("or otherwise", func(t *testing.T) {
		s, fly := chosen(t, bookings("seat"))
		s.apply(ifChanged(rollback(fly)))
		s.run("ride", "")
		s.compensates("seat")
		s.is("active last")
	})
	t.Run("leads away from a payment only before any work starts", func(t *testing.T) {
		s, fly := chosen(t, "{key: seat, reads: [], writes: [], effect: irreversible}")
		s.apply(ifChanged(rollback(fly)))
		s.is("active fly X1>ride")
		ok(t, s.Choose("X1", "ride"))
		s.is("halted backstitch.not_reached")
	})
}

// paid has a payment that was set aside, and whose amount has turned out to differ.
func paid(t *testing.T) story {
	s := tell(t, all(form, paysX, booksX, nothing), "start>form>pay>bx>last>end", "")
	first := s.run("form", "x=600")
	s.run("pay", "z=1")
	s.run("bx", "")
	plan := s.apply(ifChanged(rollback(first)))
	same(t, "feasible, and at stake", []bool{plan.Feasible, plan.IfChanged[0].Irreversible}, []bool{true, true})
	s.run("form", "x=6000")
	s.is("halted backstitch.inputs_changed")
	s.holds("x=6000 z=1")
	same(t, "the reason", s.Incidents.Open[0].Reason, "pay cannot be undone, but what it read has changed: “x” from 600 to 6000.")
	same(t, "verdicts", verdicts(plan), "pay:stands bx:pending")
	return s
}

func TestASlipAfterAPaymentCostsNothing(t *testing.T) {
	s := paid(t)
	plan := s.apply(correct("x=600"))
	same(t, "kept", activities(plan.Keep), "form pay bx")
	s.compensates("")
	s.is("active last")
}

func TestADifferenceThatWasAcceptedIsNotAskedAboutAgain(t *testing.T) {
	s := paid(t)
	same(t, "what accepting it undoes", activities(s.apply(retry).Undo), "bx")
	s.compensates("bx")
	s.apply(ifChanged(rollback(s.Standing("form")[0])))
	s.run("form", "x=6000")
	s.is("active bx")
}

func TestADifferenceThatWasNotAcceptedIsAskedAboutAgain(t *testing.T) {
	s := paid(t)
	s.apply(rollback(s.Standing("form")[0]))
	s.run("form", "x=6000")
	s.is("halted backstitch.inputs_changed")
}

func TestALaterPlanThatUndoesNow(t *testing.T) {
	s := tell(t, all(form, paysX, booksX), "start>form>pay>bx>end", "")
	first := s.run("form", "x=1")
	pay := s.run("pay", "z=1")
	s.run("bx", "")
	s.apply(ifChanged(rollback(first)))
	s.fail("form", false)
	same(t, "what a plain retry leaves set aside", activities(must(s.propose(retry))(t).IfChanged), "pay bx")

	now := casefile.PlanRequest{Remedy: recovery.Retry, Undo: recovery.Now}
	same(t, "feasible", must(s.propose(now))(t).Feasible, false)
	now.Keep = []int{pay.Number}
	same(t, "undone", activities(s.apply(now).Undo), "bx")
	s.compensates("bx")
	s.run("form", "x=2")
	s.is("active bx")
	s.holds("x=2 z=1")
}

func TestAPinUnderADecisionHoldsWhileThatStands(t *testing.T) {
	s := tell(t, all(paysX, nothing), "start>X1>pay?x>10 X1>last pay>last>end", "x=600")
	pay := s.run("pay", "z=1")
	_, err := s.propose(ifChanged(correct("x=6", pay.Number)))
	refusedAs(t, problem.CannotKeep, err)
	same(t, "feasible", s.apply(ifChanged(correct("x=60", pay.Number))).Feasible, true)
	s.is("active last")
}

func TestAFormulaThatComesOutTheSameIsTheSameInput(t *testing.T) {
	def := must(process.Parse([]byte(`
key: k
fields: [{key: a, type: decimal}, {key: b, type: decimal}, {key: total, type: decimal, formula: a + b}, {key: meta, type: json}]
activities: [{key: form, reads: [], writes: [a, b, meta]}, {key: pay, reads: [total, meta], writes: [], effect: irreversible}]
flows: [{from: start, to: form}, {from: form, to: pay}, {from: pay, to: end}]`)))(t)
	s := story{begin(t, compile(t, def), nil), t}
	first := s.run("form", `a=1 b=2 meta={"n":[1],"m":20}`)
	s.run("pay", "")
	s.apply(ifChanged(rollback(first)))
	s.run("form", `a=2.50 b=0.5 meta={"m":2e1,"n":[1.0]}`)
	s.is("completed")
}

func TestTheRulesOfAStepWaitWhileItIsSetAside(t *testing.T) {
	s := tell(t, all(form, booksX, booksY, nothing), "start>form>bx>by>last>end", "",
		"{key: x_now, trigger: {committed: bx}, do: [{notify: operator}]}",
		"{key: x_later, trigger: {after: 1h, since: {committed: bx}}, do: [{notify: operator}]}",
		"{key: y_now, trigger: {committed: by}, do: [{notify: operator}]}",
		"{key: y_later, trigger: {after: 1h, since: {committed: by}}, do: [{notify: operator}]}")
	notified := func(want string) {
		t.Helper()
		s.wait(2 * time.Hour)
		s.wait(0)
		var keys []string
		for _, n := range rules.Of(s.Case).Notifications {
			keys = append(keys, n.Rule)
		}
		same(t, "the notifications", strings.Join(keys, " "), want)
	}
	first := s.run("form", "x=1 y=1")
	s.run("bx", "")
	s.run("by", "z=1")
	s.apply(ifChanged(rollback(first)))
	notified("")
	s.run("form", "x=1 y=2")
	notified("x_now x_later")
}

func TestADeadlineDoesNotComeAgainForAStepThatStands(t *testing.T) {
	def := must(process.Parse([]byte(`
key: k
fields: [{key: x, type: integer}, {key: due, type: datetime}]
activities: [{key: form, reads: [], writes: [x]}, {key: plan, reads: [x], writes: [due]}, {key: last, reads: [], writes: []}]
flows: [{from: start, to: form}, {from: form, to: plan}, {from: plan, to: last}, {from: last, to: end}]
rules: [{key: late, trigger: {at: due}, do: [{notify: operator}]}]`)))(t)
	s := story{begin(t, compile(t, def), nil), t}
	s.run("form", "x=1")
	s.run("plan", `due="2027-03-01T13:00:00Z"`)
	for range 2 {
		s.apply(ifChanged(rollback(s.Standing("form")[0])))
		before := len(rules.Of(s.Case).Notifications)
		s.wait(2 * time.Hour)
		same(t, "the notifications while it is set aside", len(rules.Of(s.Case).Notifications), before)
		s.run("form", "x=1")
		s.wait(0)
		same(t, "the notifications", len(rules.Of(s.Case).Notifications), 1)
	}
}

func TestAGuessThatProvesWrongWhileItIsSetAside(t *testing.T) {
	s := tell(t, all(form, booksY, "{key: use, reads: [z], writes: [], effect: compensable}"), "start>form>by>use>end", "")
	first := s.run("form", "x=1 y=1")
	guess := s.fail("by", false)
	s.apply(casefile.PlanRequest{Remedy: recovery.Defer, Fields: values("z=1")})
	s.run("use", "")
	s.apply(ifChanged(rollback(first)))
	ok(t, s.Confirm(guess.Number, values("z=2")))
	must(s.Approve(len(s.Plans.All), casefile.Approval{}))(t)
	s.run("form", "x=2 y=1")
	s.holds("x=2 y=1 z=2")
	s.compensates("use")
}

func TestACorrectionOfAFieldThatIsWithheldIsRefused(t *testing.T) {
	s := tell(t, all(form, booksY), "start>form>by>end", "")
	first := s.run("form", "y=1")
	s.run("by", "z=1")
	s.apply(ifChanged(rollback(first)))
	_, err := s.propose(correct("z=2"))
	refusedAs(t, problem.CorrectionOvertaken, err)
}

func TestAnEngineThatEndsWhileWorkIsSetAside(t *testing.T) {
	resumed := func(t *testing.T) story {
		s := driven(t)
		must(engine.Of(s.Case).Receive(engine.Event{Type: engine.CaseStarted, IfChanged: true}, nil, ""))(t)
		s.hear("?a1 +a1 ?b1 +b1")
		s.apply(ifChanged(rollback(s.Executions[0])))
		s.hear("all")
		return s
	}
	t.Run("completes once that is compensated", func(t *testing.T) {
		s := resumed(t)
		must(engine.Of(s.Case).Receive(engine.Event{Type: engine.CaseCompleted}, nil, ""))(t)
		same(t, "completed", s.Ending.Completed, false)
		s.compensates("b")
		s.is("completed")
	})
	t.Run("undoes nothing by cancelling", func(t *testing.T) {
		s := resumed(t)
		must(engine.Of(s.Case).Receive(engine.Event{Type: engine.CaseCancelled}, nil, ""))(t)
		s.is("cancelled")
		s.holds("y=1")
	})
	t.Run("is not asked for what it has compensated itself", func(t *testing.T) {
		s := resumed(t)
		s.hear("-b1 ?a2 +a2")
		same(t, "b", s.hear("?b2").Action, engine.Run)
		s.compensates("")
	})
}
