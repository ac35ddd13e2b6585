package casefile_test

import (
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

const packing = "{key: pack, reads: [], writes: [x, y], effect: compensable}, {key: weigh, reads: [], writes: [x]}"

func TestATaskReadsTheStartValueOfAFieldThatItWrites(t *testing.T) {
	s := tell(t, packing, "start>pack>weigh>end", "x=3 z=9")
	first := s.start("pack")
	same(t, "what it shows", strings.Join(first.Inputs.Keys(), " "), "x")

	plan := s.apply(correct("x=4"))
	same(t, "redone by a correction", activities(plan.Redo), "pack")
	second := s.run("pack", "x=5")
	same(t, "what the redo shows", second.Inputs["x"].String(), "4")
	same(t, "what a later writer shows", len(s.start("weigh").Inputs), 0)
}

func TestAStartValueThatWasLeftStandingIsCorrectedWithItsTask(t *testing.T) {
	s := tell(t, packing, "start>pack>weigh>end", "x=3")
	s.run("pack", "y=1")
	same(t, "redone", activities(s.apply(correct("x=4")).Redo), "pack")
}

func TestAStoredStartThatShowedNoStartValueKeepsItsReadsAndItsKey(t *testing.T) {
	s := tell(t, "{key: a, reads: [], writes: []}, {key: pay, reads: [], writes: [x], effect: irreversible}",
		"start>a>pay>end", "x=3")
	a := s.run("a", "")
	s.Emit(&casefile.ActivityStarted{About: casefile.About{Execution: 2, Activity: "pay"}, Effect: 2}, casefile.Payload{})
	stored := must(s.Abort(2, casefile.Report{Reason: "down"}))(t)
	same(t, "what it read", len(stored.Step.Inputs), 0)

	s.apply(rollback(a))
	s.run("a", "")
	again := s.start("pay")
	same(t, "what the next shows", again.Inputs["x"].String(), "3")
	same(t, "its key", s.EffectKey(again), s.EffectKey(s.Executions[1]))
}
