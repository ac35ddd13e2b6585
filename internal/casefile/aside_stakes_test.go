package casefile_test

import (
	"fmt"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func pays(key string) string {
	return fmt.Sprintf("{key: %s, reads: [], writes: [], effect: irreversible}", key)
}

func idle(key string) string { return fmt.Sprintf("{key: %s, reads: [], writes: []}", key) }

// waitingEngine is a story under an engine that has said if_changed. Its a is the form.
func waitingEngine(t *testing.T, activities, flows string) story {
	s := drivenThrough(t, all("{key: a, reads: [], writes: [x, y]}", activities), flows)
	must(engine.Of(s.Case).Receive(engine.Event{Type: engine.CaseStarted, IfChanged: true}, nil, ""))(t)
	return s
}

func TestAPaymentIsStrandedAfterAGatewayWasStuck(t *testing.T) {
	s := tell(t, all(form, pays("card"), pays("wire"), nothing), "start>form>X1>card?x==1 X1>wire?x==2 card>X2 wire>X2>last>end", "")
	first := s.run("form", "x=1")
	s.run("card", "")
	s.apply(ifChanged(rollback(first)))
	s.run("form", "x=3")
	s.is("halted backstitch.no_flow")
	same(t, "feasible", must(s.propose(correct("x=2")))(t).Feasible, false)
}

func TestAnEngineLeavesAPaymentBehindAgainstTheGuards(t *testing.T) {
	s := waitingEngine(t, all(pays("b"), pays("c"), idle("d")), "start>a>X1>b?x==1 X1>c?x==2 b>X2 c>X2>d>end")
	first := s.hearCommit("a1", "x=5")
	s.hear("?b1")
	s.hearCommit("b1", "")
	s.apply(ifChanged(rollback(first)))
	s.hear("all ?a2")
	s.hearCommit("a2", "x=2")
	same(t, "the second payment", s.hear("?c1").Action, engine.Wait)
}

func TestAnEngineLeavesAPaymentBehindAtAChoice(t *testing.T) {
	s := waitingEngine(t, all(pays("b"), pays("c"), idle("d"), idle("e")), "start>a>X1>e>b>X2 X1>c>X2>d>end")
	first := s.hearCommit("a1", "x=5")
	s.hearCommit("e1", "")
	s.hearCommit("b1", "")
	s.apply(ifChanged(rollback(first)))
	s.hear("from_point ?a2")
	s.hearCommit("a2", "x=5")
	same(t, "the second payment", s.hear("?c1").Action, engine.Wait)
}

func TestANestedChoiceLeadsAwayFromAPayment(t *testing.T) {
	s := tell(t, all(form, idle("fly"), pays("card"), pays("wire"), idle("walk"), nothing),
		"start>form>X1>X3>fly>card>X4 X3>wire>X4>X2 X1>walk>X2>last>end", "")
	s.run("form", "x=1")
	fly := s.run("fly", "")
	s.run("card", "")
	s.apply(ifChanged(rollback(fly)))
	s.is("active fly X1>X3 X1>walk")
	ok(t, s.Choose("X1", "X3"))
	s.is("active fly X3>wire")
	ok(t, s.Choose("X3", "wire"))
	s.is("halted backstitch.not_reached")
}

func TestAGuardBehindAChoiceLeadsAwayFromAPayment(t *testing.T) {
	s := tell(t, all(form, pays("card"), pays("wire"), idle("walk"), nothing),
		"start>form>X1>X3>card?x==1 X3>wire?x==2 card>X4 wire>X4>X2 X1>walk>X2>last>end", "")
	first := s.run("form", "x=1")
	s.run("card", "")
	s.apply(ifChanged(rollback(first)))
	s.run("form", "x=2")
	if wire, err := s.Start("wire"); err == nil {
		t.Errorf("wire is %s while the case is %s", wire.State, s.Status())
	}
}

func TestASlipCancelsNoBookingBehindADecision(t *testing.T) {
	for _, test := range []struct{ name, activities, flows, booking string }{
		{"by a guard", all(form, paysX, bookings("book"), nothing), "start>form>pay>X1>book?x<1000 X1>X2 book>X2>last>end", "book"},
		{"by a choice", all(form, paysX, booksX, idle("walk"), nothing), "start>form>pay>X1>bx>X2 X1>walk>X2>last>end", "bx"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := tell(t, test.activities, test.flows, "")
			first := s.run("form", "x=600")
			s.run("pay", "z=1")
			s.run(test.booking, "")
			s.apply(ifChanged(rollback(first)))
			s.run("form", "x=6000")
			s.is("halted backstitch.inputs_changed")
			s.compensates("")
		})
	}
}

func TestASlipCancelsNoBookingUnderAnEngine(t *testing.T) {
	s := waitingEngine(t, all("{key: b, reads: [x], writes: [], effect: irreversible}", bookings("c"), idle("d")),
		"start>a>b>X1>c?x<1000 X1>d?x>=1000 c>X2 d>X2>end")
	first := s.hearCommit("a1", "x=600")
	s.hearCommit("b1", "")
	s.hearCommit("c1", "")
	s.apply(ifChanged(rollback(first)))
	s.hear("all ?a2")
	s.hearCommit("a2", "x=6000")
	same(t, "the answer", s.hear("?b2").Action, engine.Wait)
	s.compensates("")
}

func TestAPreviewDoesNotCallAChangedPaymentTheSame(t *testing.T) {
	s := tell(t, all(form, paysX, "{key: tax, reads: [x], writes: [], effect: irreversible}", nothing), "start>form>pay>tax>last>end", "")
	first := s.run("form", "x=600")
	s.run("pay", "z=1")
	s.run("tax", "")
	s.apply(ifChanged(rollback(first)))
	s.run("form", "x=60")
	plan := s.apply(retry)
	s.is("halted backstitch.inputs_changed")
	for _, row := range plan.Keep {
		if row.Activity == "tax" {
			t.Errorf("tax is kept: %s", row.Reason)
		}
	}
}

func TestAPaymentThatBothBranchesComeTo(t *testing.T) {
	s := tell(t, all(form, idle("auto"), idle("boss"), pays("pay"), idle("mail")),
		"start>form>X1>auto?x==1 X1>boss?x==2 X1>end?x==3 auto>X2 boss>X2>pay>mail>end", "")
	first := s.run("form", "x=1")
	s.run("auto", "")
	s.run("pay", "")
	s.apply(ifChanged(rollback(first)))
	s.run("form", "x=2")
	s.is("halted backstitch.not_reached")
	same(t, "the advice", s.Advise(s.Incidents.Open[0], nil, nil)[0].Remedy, recovery.Retry)
	s.apply(retry)
	s.run("boss", "")
	s.is("active mail")
}

func TestAdviceWhileAPaymentIsSetAside(t *testing.T) {
	s := tell(t, all(form, paysX, nothing), "start>form>pay>last>end", "")
	first := s.run("form", "x=600")
	s.run("pay", "z=1")
	s.apply(ifChanged(rollback(first)))
	in := must(s.Abort(s.start("form").Number, casefile.Report{Reason: "down", Code: "http.503"}))(t)
	same(t, "a retry is feasible", must(s.propose(retry))(t).Feasible, true)
	same(t, "pieces of advice", len(s.Advise(in, nil, nil)), 1)
}

func TestASlipAfterTheLastStepThatWasSetAside(t *testing.T) {
	s := tell(t, all(form, paysX, nothing), "start>form>pay>last>end", "")
	first := s.run("form", "x=600")
	s.run("pay", "z=1")
	s.apply(ifChanged(rollback(first)))
	s.run("form", "x=6000")
	plan := must(s.propose(correct("x=600")))(t)
	same(t, "redone", activities(plan.Redo), "")
}

func TestAnEngineThatReplaysNothing(t *testing.T) {
	s := waitingEngine(t, "{key: b, reads: [x], writes: [z], effect: compensable}", "start>a>b>end")
	first := s.hearCommit("a1", "x=1")
	s.hearCommit("b1", "z=1")
	s.apply(ifChanged(rollback(first)))
	same(t, "redo", activities(s.Resumption().Redo), "a")
	_, err := engine.Of(s.Case).Receive(engine.Event{Type: engine.CaseResumed, Replays: engine.ReplaysNone}, nil, "")
	refusedAs(t, problem.InvalidRequest, err)
}

func TestModifiedDoesNotFireForOutputsThatReturn(t *testing.T) {
	s := tell(t, all(form, booksY, nothing), "start>form>by>last>end", "",
		"{key: m, trigger: {modified: z}, do: [{notify: operator}]}")
	first := s.run("form", "x=1 y=1")
	s.run("by", "z=1")
	s.fire()
	s.apply(ifChanged(rollback(first)))
	s.fire()
	s.run("form", "x=2 y=1")
	s.fire()
	same(t, "notifications", len(rules.Of(s.Case).Notifications), 1)
}

func TestBuiltOnThroughARule(t *testing.T) {
	s := tell(t, all("{key: form, reads: [], writes: [x]}", "{key: res, reads: [x], writes: [z], effect: compensable}",
		"{key: tick, reads: [y], writes: [], effect: compensable}", nothing), "start>form>res>tick>last>end", "",
		"{key: m, trigger: {committed: res}, do: [{set: {y: z}}]}")
	first := s.run("form", "x=1")
	s.run("res", "z=1")
	s.run("tick", "")
	s.apply(ifChanged(rollback(first)))
	s.run("form", "x=2")
	s.compensates("tick res")
}
