package casefile_test

import (
	"math/big"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const plain = "{key: a, reads: [], writes: [x]}, {key: b, reads: [], writes: [y]}, {key: c, reads: [], writes: [z]}, {key: d, reads: [], writes: []}"

func TestStartingAnActivityDecidesASplitWithNoGuards(t *testing.T) {
	s := tell(t, plain, "start>X1>a>X2 X1>X3>b>X2 X3>c>X2>d>end", "")
	s.is("active a b c")
	ok(t, s.Release(s.start("b").Number))
	s.is("active a b c")
	b := s.run("b", "y=1")
	s.is("active d")
	s.run("d", "")
	same(t, "kept", activities(s.apply(rollback(b)).Keep), "d")
	s.is("active a b c")
	s.run("a", "x=1")
	s.is("completed")
}

func TestABranchWithNoFirstActivityIsABareChoice(t *testing.T) {
	s := tell(t, plain, "start>a>X1>b>a X1>X2>end X2>end", "")
	s.run("a", "")
	s.is("active b X1>X2")
	refusedAs(t, problem.NotReady, s.Choose("X1", "b"))
	ok(t, s.Choose("X1", "X2"))
	s.is("completed") // nobody is asked at X2, where no branch has any work
}

func TestAnInclusiveJoinInALoopWaitsForItsOwnRound(t *testing.T) {
	s := tell(t, plain, "start>X0>P1>a>X1>I1?x==1 X1>I2 P1>b>X2>I1?y==1 X2>I2 I1>c>I2>X3>X0?z==1 X3>d>end", "")
	for _, z := range []string{"z=1", "z=0"} {
		s.run("a", "x=1")
		s.is("active b") // b could come round to a's flow, but first it can come to its own
		s.run("b", "y=1")
		s.run("c", z)
	}
	s.is("active d")
}

func TestWhatFollowsAnInclusiveJoinDependsOnTheArmsThatCame(t *testing.T) {
	s := tell(t, plain, "start>a>P1>X1>I1?x==1 X1>I2 P1>X2>I1?x>0 X2>I2 I1>c>I2>end", "")
	a := s.run("a", "x=1")
	s.run("c", "z=1")
	same(t, "undone", activities(s.apply(rollback(a)).Undo), "c a")
	s.run("a", "x=0")
	s.is("completed")
}

func TestAGatewayWithNoFlowToTakeOpensAnIncident(t *testing.T) {
	s := tell(t, plain, "start>a>X1>b?x==1 X1>c?x==2 b>end c>end", "")
	s.run("a", "x=3")
	s.is("halted backstitch.no_flow")
	diagnosis := s.Diagnose(s.Incidents.Open[0], big.NewRat(1, 1))
	same(t, "the bad field", diagnosis.BadFields, []recovery.BadField{{Field: "x", Reason: "The decision “X1” read it."}})
	same(t, "the candidate", diagnosis.Candidates[0].Execution.Place.Node, "a")
	_, err := s.propose(casefile.PlanRequest{Remedy: recovery.Skip})
	refusedAs(t, problem.InvalidRemedy, err)
	s.apply(retry)
	s.is("halted backstitch.no_flow")
	s.apply(correct("x=2"))
	s.is("active c")
}

func TestACaseNeverSpinsOrWaitsInSilence(t *testing.T) {
	s := tell(t, plain, "start>X1>X2 X1>a?x==0 a>X2>X1?y==1 X2>end", "x=1 y=1")
	s.is("halted backstitch.endless_loop")
	s.apply(correct("y=0"))
	s.is("completed")

	s = tell(t, plain, "start>X1>a>P1 X1>b>P1>end", "")
	s.run("a", "")
	s.is("halted backstitch.deadlock")
}

func TestAnUndeclaredWriteCastsDoubtOnAKeptReader(t *testing.T) {
	s := tell(t, "{key: a, reads: []}, {key: b, reads: [y], writes: [z]}", "start>a>b>end", "")
	a := s.run("a", "x=1")
	b := s.run("b", "z=1")
	same(t, "kept", activities(s.apply(rollback(a)).Keep), "b")
	s.run("a", "x=1 y=2")
	s.is("halted backstitch.inputs_changed")
	s.apply(rollback(b))
	same(t, "the redo's input", s.start("b").Inputs["y"].String(), "2")
}
