package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// drivenThrough is a story under an engine, with no start values.
func drivenThrough(t *testing.T, activities, flows string, rules ...string) story {
	s := story{follow(t, sketch(t, activities, flows, rules...)), t}
	t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
	return s
}

// hearCommit takes an id such as "b1", whose first letter is the activity.
func (s story) hearCommit(id, outputs string) *casefile.Execution {
	s.t.Helper()
	event := engine.Event{Type: engine.ActivityCommitted, Activity: id[:1], Execution: id}
	return must(engine.Of(s.Case).Receive(event, values(outputs), ""))(s.t)[0].Execution
}

func TestAnEngineIsSentToTheKeptWorkBeyondAGateway(t *testing.T) {
	s := drivenThrough(t, plain, "start>a>X1>b?x==5 b>X2 X1>X2>c>d>end")
	s.hear("+a1 +c1")
	s.apply(correct("x=2"))
	same(t, "where to restart", s.Resumption().RestartAt, []string{"c"})
}

func TestAnEngineIsSentBeyondAJoinThatItsArmsAreYetToComeTo(t *testing.T) {
	s := drivenThrough(t, plain, "start>a>P1>X1>b?x==5 b>X2 X1>X2>P2 P1>X3>c?x==5 c>X4 X3>X4>P2>d>end")
	s.hear("+a1")
	s.apply(correct("x=2"))
	same(t, "where to restart", s.Resumption().RestartAt, []string{"d"})
}

func TestAnEngineThatMovesBackIsNotHandedARoundThatItLeftBehind(t *testing.T) {
	s := drivenThrough(t, "{key: a, reads: [], writes: [z]}, {key: b, reads: [], writes: [x, y]}, "+
		"{key: d, reads: [], writes: []}", "start>d>X1>a>b>X2>X1?x==1 X2>end")
	first := s.hearCommit("d1", "")
	s.hearCommit("a1", "z=1")
	s.hearCommit("b1", "x=1 y=1")
	second := s.hearCommit("a2", "z=2")
	s.hearCommit("b2", "x=2 y=2")
	s.apply(rollback(first))
	s.hear("from_point ?d2 +d2")
	s.apply(rollback(second))
	s.hear("from_point ?a3")
	s.hearCommit("a3", "z=2")
	same(t, "y of the second round", s.hear("?b3").Values["y"].String(), "2")
}

func TestAnEngineMayRunTheArmOfAnOutsideWriteFirst(t *testing.T) {
	s := drivenThrough(t, "{key: a, reads: [], writes: [x]}, {key: b, reads: [x], writes: []}, "+
		"{key: c, reads: [x, y], writes: []}", "start>a>P1>b>P2>end P1>c>P2",
		"{key: r, trigger: {signal: go}, do: [{set: {y: x + 1}}]}")
	s.hearCommit("a1", "x=1")
	s.hearCommit("b1", "")
	s.signal("go", "{}")
	s.hearCommit("c1", "")
	s.apply(correct("x=5"))
	same(t, "y", s.hear("all ?a2 ?c2").Values["y"].String(), "6")
	s.hearCommit("c2", "")
	s.hearCommit("b2", "")
	s.is("active")
}

func TestARepeatWithTheSameResultOverwritesNoLaterWork(t *testing.T) {
	s := drivenThrough(t, "{key: a, reads: [], writes: [x], effect: compensable}, {key: b, reads: [], writes: [x]}, "+
		"{key: c, reads: [], writes: []}", "start>a>b>c>end")
	s.hearCommit("a1", "x=1")
	s.hearCommit("b1", "x=2")
	s.hear("!c1")
	s.apply(retry)
	s.hear("all")
	s.hearCommit("a2", "x=1")
	s.hearCommit("b2", "x=2")
	s.is("halted backstitch.repeated")
	s.holds("x=2")
}

func TestKeptWorkIsHandedOverAgainOnceItsRepeatIsUndone(t *testing.T) {
	s := driven(t)
	s.hear("+a1 +b1 !c1")
	s.apply(retry)
	s.hear("all ?a2")
	repeat := s.hearCommit("b2", "y=2")
	s.apply(retry)
	s.apply(rollback(repeat))
	same(t, "b", s.hear("-b2 all ?a3 ?b3").Action, engine.Reuse)
}

func TestARedoThatFailedOnceHoldsUpNoOutsideWrite(t *testing.T) {
	s := drivenThrough(t, "{key: a, reads: [y], writes: [x]}, {key: b, reads: [x], writes: []}, "+
		"{key: c, reads: [y], writes: []}", "start>a>P1>b>P2>end P1>c>P2")
	first := s.hearCommit("a1", "x=1")
	s.hearCommit("b1", "")
	s.set("y", "5")
	s.hearCommit("c1", "")
	s.apply(rollback(first))
	s.hear("all ?a2 !a2")
	s.apply(retry)
	s.hear("all ?a3 +a3")
	same(t, "c", s.hear("?c2").Action, engine.Reuse)
	s.is("active b")
}

func TestIrreversibleWorkWithNoDeclaredReadsWaitsForAnyGuess(t *testing.T) {
	s := drivenThrough(t, "{key: a, reads: [], writes: [x]}, {key: p, writes: [y], effect: irreversible}",
		"start>X1>a>p>X2>X1?y==1 X2>end")
	s.hearCommit("a1", "x=1")
	readNothing := engine.Event{Type: engine.ActivityCommitted, Activity: "p", Execution: "p1", Reads: []string{}}
	must(engine.Of(s.Case).Receive(readNothing, values("y=1"), ""))(t)
	s.hear("!a2")
	s.apply(casefile.PlanRequest{Remedy: recovery.Defer, Fields: values("x=2")})
	same(t, "p", s.hear("from_point ?p2").Action, engine.Wait)
}
