package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func TestOnePassOfALoopNeverTakesOverFromAnother(t *testing.T) {
	s := tell(t, quote+","+book, "start>X1>quote>book>X2>X1?x==1 X2>end", "")
	s.run("quote", "x=1")
	first := s.run("book", "y=1")
	s.run("quote", "x=2")
	second := s.fail("book", false)
	other := must(s.Report(casefile.Report{Reason: "doubt"}))(t)
	must(s.Approve(must(s.Propose(other.Number, rollback(first)))(t).Number, casefile.Approval{}))(t)
	s.apply(retry)
	ok(t, s.Compensate(first.Number, casefile.Done, ""))
	same(t, "the first redo", s.run("book", "y=1").RedoOf.Number, first.Number)
	again := s.start("book")
	same(t, "the second redo", again.RedoOf.Number, second.Number)
	same(t, "its key", s.EffectKey(again), s.EffectKey(second))
}

func TestALaterPlanDecidesTheKeyOfARetry(t *testing.T) {
	s := tell(t, pay, "start>pay>end", "x=100")
	failed := s.fail("pay", false)
	s.apply(retry)
	s.apply(correct("x=5"))
	same(t, "the key is new", s.EffectKey(s.start("pay")) != s.EffectKey(failed), true)

	s = tell(t, "{key: a, reads: [], writes: [], spheres: [s]}, {key: pay, reads: [x], writes: [], effect: irreversible, spheres: [s]}",
		"start>a>pay>end", "x=100")
	a, timedOut := s.run("a", ""), s.fail("pay", true)
	s.apply(retry)
	s.start("pay")
	s.apply(rollback(a))
	s.run("a", "")
	same(t, "the key after an interruption", s.EffectKey(s.start("pay")), s.EffectKey(timedOut))
}

const holdAndFree = "{key: hold, reads: [], writes: [], effect: compensable}, " +
	"{key: free, reads: [], writes: [], effect: compensable, compensates: hold}"

func TestAnEffectAndItsCompensationCancelOut(t *testing.T) {
	s := tell(t, holdAndFree+","+quote, "start>quote>hold>free>end", "")
	first, held := s.run("quote", "x=1"), s.run("hold", "")
	s.fail("free", true)
	same(t, "redone by a retry of the compensation", activities(s.apply(retry).Redo), "free")
	s.run("free", "")
	_, err := s.propose(rollback(first, held.Number))
	refusedAs(t, problem.CannotKeep, err)
	s.apply(casefile.PlanRequest{Remedy: recovery.Cancel})
	s.is("cancelled")
}

func TestABareChoiceIsMadeAgainWithTheStepBeforeIt(t *testing.T) {
	s := tell(t, quote+","+pay, "start>quote>X1>pay>end X1>end", "")
	first := s.run("quote", "x=0")
	ok(t, s.Choose("X1", "end"))
	s.apply(rollback(first))
	s.run("quote", "x=1")
	s.is("active pay X1>end")
}

func TestACorrectionAfterDriftGoesToWhatTheStepRead(t *testing.T) {
	s := tell(t, "{key: a, reads: []}, {key: b, reads: [y], writes: [z]}, {key: c, reads: [], writes: [y]}", "start>a>b>c>end", "")
	a := s.run("a", "x=1")
	s.run("b", "z=1")
	s.run("c", "y=5")
	s.apply(rollback(a))
	s.run("a", "y=2")
	s.apply(correct("y=1"))
	same(t, "the redo's input", s.start("b").Inputs["y"].String(), "1")
	same(t, "the document", s.Run.Document().Whole()["y"].String(), "5")
}

func TestOnlyAPlanChangesTheKeyAfterARelease(t *testing.T) {
	s := tell(t, pay, "start>pay>end", "x=100")
	first := s.start("pay")
	ok(t, s.Release(first.Number))
	s.set("x", "105")
	second := s.start("pay")
	same(t, "the key after an outside write", s.EffectKey(second), s.EffectKey(first))

	ok(t, s.Release(second.Number))
	s.apply(correct("x=5"))
	same(t, "the key is new after a correction", s.EffectKey(s.start("pay")) != s.EffectKey(first), true)
}

func TestALateCompensationStandsInForTheOneThatWasQueued(t *testing.T) {
	s := tell(t, holdAndFree, "start>hold>free>end", "")
	held, freeing := s.run("hold", ""), s.start("free")
	s.apply(rollback(held))
	s.is("compensating")
	ok(t, s.Commit(freeing.Number, nil))
	s.is("active hold") // undoing free would bring the first hold back
}
