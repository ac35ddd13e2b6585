package casefile_test

import (
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const (
	quote   = "{key: quote, reads: [], writes: [x]}"
	pay     = "{key: pay, reads: [x], writes: [y], effect: irreversible}"
	book    = "{key: book, reads: [x], writes: [y], effect: compensable}"
	archive = "{key: file, reads: [y], writes: [z]}"
)

func TestAPinHoldsUntilControlPassesIt(t *testing.T) {
	s := tell(t, quote+","+pay+","+archive, "start>quote>pay>file>end", "")
	first, paid := s.run("quote", "x=1"), s.run("pay", "y=7")
	plan := s.apply(rollback(first, paid.Number))
	same(t, "accepted", plan.Keep[0].Accepted, []string{"x"})

	s.fail("quote", false)
	same(t, "a retry of the redo is feasible", s.apply(retry).Feasible, true)
	second := s.run("quote", "x=2")
	s.is("active file")

	s.fail("file", false)
	s.apply(retry)
	s.is("active file") // the accepted difference is not found again
	same(t, "undone by a new rollback", activities(must(s.propose(rollback(second)))(t).Undo), "pay quote")
}

func TestWhatCannotBePinnedOrCorrected(t *testing.T) {
	s := tell(t, quote+","+pay+","+archive, "start>quote>X1>pay?x==1 X1>end pay>file>end", "")
	first, paid := s.run("quote", "x=1"), s.run("pay", "y=7")
	failed := s.fail("file", false)
	for code, requests := range map[problem.Code][]casefile.PlanRequest{
		problem.CannotKeep:          {rollback(first, paid.Number), rollback(paid, paid.Number), rollback(paid, failed.Number), rollback(paid, 99)},
		problem.CorrectionOvertaken: {correct("x=2 y=8")},
		problem.NotWritable:         {correct("w=1"), {Remedy: recovery.Skip, Fields: values("x=1")}},
		problem.InvalidRemedy: {
			{Remedy: "undo"}, {Remedy: recovery.Rollback}, {Remedy: recovery.Rollback, Point: 99}, rollback(failed), correct(""),
			{Remedy: recovery.Retry, Point: 1}, {Remedy: recovery.Retry, Fields: values("x=1")},
		},
	} {
		for _, req := range requests {
			_, err := s.propose(req)
			refusedAs(t, code, err)
		}
	}
	s.apply(casefile.PlanRequest{Remedy: recovery.Cancel, Keep: []int{paid.Number}})
	s.is("cancelled")
	same(t, "the receipt that was kept", s.Run.Document().Whole().Keys(), []string{"y"})
	_, err := s.Report(casefile.Report{Reason: "again"})
	refusedAs(t, problem.CaseCancelled, err)
}

func TestAPlanSaysThatItDropsACorrection(t *testing.T) {
	s := tell(t, quote+","+book, "start>quote>book>end", "")
	first := s.run("quote", "x=1")
	s.apply(correct("x=2"))
	same(t, "the output on record", first.Outputs["x"].String(), "1")
	same(t, "the reason", s.apply(rollback(first)).Undo[0].Reason, "It is the rollback point. This drops the correction of “x”.")
}

func TestAReaderOfAConflictedFieldIsRedone(t *testing.T) {
	s := tell(t, quote+", {key: a, reads: [], writes: [y]}, {key: b, reads: [y], writes: [z]}, {key: c, reads: [], writes: []}",
		"start>quote>P1>a>P2 P1>b>P2>c>end", "")
	first := s.run("quote", "x=1")
	s.run("b", "z=1")
	s.run("a", "y=1")
	s.fail("c", false)
	same(t, "redone by a retry", activities(must(s.propose(retry))(t).Redo), "c")
	plan := must(s.propose(rollback(first)))(t)
	same(t, "redone by a rollback", activities(plan.Redo), "quote b c")
	same(t, "the reason", strings.Contains(plan.Redo[1].Reason, "parallel"), true)
}

func TestWhatTheProcessCompensatedIsNeitherKeptNorCompensatedTwice(t *testing.T) {
	s := tell(t, "{key: hold, reads: [], writes: [], effect: compensable}, {key: free, reads: [], writes: [], compensates: hold},"+quote,
		"start>hold>quote>X1>free?x==0 X1>end free>end", "")
	s.run("hold", "")
	first := s.run("quote", "x=0")
	s.run("free", "")
	same(t, "redone", activities(s.apply(rollback(first)).Redo), "hold quote free")
	s.is("active hold")
}

func TestEachIncidentNeedsItsOwnRemedy(t *testing.T) {
	s := tell(t, plain, "start>d>P1>a>P2 P1>b>P2>end", "")
	s.run("d", "")
	b := s.start("b")
	s.fail("a", false)
	stale := must(s.propose(retry))(t)
	must(s.Abort(b.Number, casefile.Report{Reason: "failed", Code: "second"}))(t)
	_, err := s.Approve(stale.Number, casefile.Approval{})
	same(t, "the refusal", err.Error(), "The case has changed since plan 1 was made: b aborted. Make a new plan.")
	s.apply(retry)
	s.is("halted second")
	s.apply(casefile.PlanRequest{Remedy: recovery.Skip, Fields: values("y=1")})
	s.is("active a")
}

func TestTheEffectKeyLastsAsLongAsTheRequestIsTheSame(t *testing.T) {
	s := tell(t, book, "start>book>end", "x=1")
	key := s.EffectKey(s.fail("book", false))
	s.apply(retry)
	ok(t, s.Release(s.start("book").Number))
	timedOut := s.fail("book", true)
	same(t, "the key of a retry", s.EffectKey(timedOut), key)

	s.apply(retry)
	ok(t, s.Compensate(timedOut.Number, casefile.Done, ""))
	refunded := s.EffectKey(s.fail("book", false))
	s.apply(correct("x=2"))
	if corrected := s.EffectKey(s.start("book")); refunded == key || corrected == refunded {
		t.Errorf("a new request has an old key: %s, %s, %s", key, refunded, corrected)
	}
}

func TestAnInterruptedExecutionThatEndsLate(t *testing.T) {
	interrupt := func(activity, key string) (story, int) {
		s := tell(t, quote+","+activity, "start>quote>"+key+">end", "")
		first, running := s.run("quote", "x=1"), s.start(key)
		s.apply(rollback(first))
		return s, running.Number
	}
	s, n := interrupt(pay, "pay")
	ok(t, s.Commit(n, values("y=7")))
	s.is("halted backstitch.late_commit")
	refusedAs(t, problem.NotStarted, s.Commit(n, values("y=7")))

	s, n = interrupt(book, "book")
	must(s.Abort(n, casefile.Report{Reason: "timeout", EffectUnknown: true}))(t)
	s.is("compensating")

	s, n = interrupt("{key: note, reads: [x], writes: [y]}", "note")
	refusedAs(t, problem.NotStarted, s.Commit(n, values("y=7")))
}

func TestAGuessedFieldThatIsLeftOutHidesNoEarlierWork(t *testing.T) {
	for _, guess := range []string{"x=1 y=1", "x=9 y=1"} {
		s := tell(t, quote+", {key: check, reads: [], writes: [x, y]}", "start>quote>check>end", "")
		first := s.run("quote", "x=1")
		deferred := s.fail("check", false)
		s.apply(casefile.PlanRequest{Remedy: recovery.Defer, Fields: values(guess)})
		ok(t, s.Confirm(deferred.Number, values("y=1")))
		if len(s.Incidents.Open) > 0 {
			must(s.Approve(len(s.Plans.All), casefile.Approval{}))(t)
		}
		s.holds("x=1 y=1")
		s.apply(rollback(first))
		s.run("quote", "x=2")
		s.holds("x=2 y=1")
	}
}
