package casefile_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// watched is a → b → d → e. A timer that reads x may cut b short, and then c runs instead.
const watched = `activities: [{key: a, reads: [], writes: [x, z]}, {key: b, reads: [], writes: [y], effect: compensable},
  {key: c, reads: [], writes: [y]}, {key: d, reads: [z], writes: []}, {key: e, reads: [], writes: []}],
 gateways: [{key: "b:outcome", type: exclusive, watches: b}, {key: late, type: exclusive, event: boundary}],
 flows: [{from: start, to: a}, {from: a, to: b}, {from: b, to: "b:outcome"}, {from: "b:outcome", to: late, reads: [x]},
  {from: "b:outcome", to: d}, {from: late, to: c}, {from: c, to: d}, {from: d, to: e}]`

func TestAFailureThatWasKeptIsReplayedWithItsBoundary(t *testing.T) {
	for name, test := range map[string]struct {
		end  *engine.Event
		want casefile.HandledFailure
	}{
		"inferred": {nil, casefile.HandledFailure{Boundary: "late"}},
		"handled":  {&engine.Event{Code: "slow"}, casefile.HandledFailure{Code: "slow", Reason: "why", Boundary: "late"}},
		"named":    {&engine.Event{Boundary: "late"}, casefile.HandledFailure{Reason: "why", Boundary: "late"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := drivenBy(t, watched, "")
			s.hear("+a1 ?b1")
			if end := test.end; end != nil {
				end.Type, end.Execution, end.Handled = engine.ActivityAborted, "b1", true
				s.say(*end, "")
			}
			s.hearCommit("c1", "y=2")
			s.is("active d")
			s.hear("!d1")
			s.apply(retry)
			same(t, "the failure", *s.hear("all ?a2 ?b2").Failure, test.want)
			same(t, "c", s.hear("?c2").Action, engine.Reuse)
			same(t, "deviations", s.deviations(), nil)
		})
	}
}

func TestWorkThatATimerCutShortIsRedoneIfTheTimerChanges(t *testing.T) {
	for _, undo := range []recovery.Timing{recovery.Now, recovery.IfChanged} {
		s := drivenBy(t, watched, "")
		s.hear("+a1 ?b1 +c1")
		change := correct("x=10")
		change.Undo = undo
		same(t, "the first to be redone", s.apply(change).Redo[0].Activity, "b")
	}

	s := drivenBy(t, watched, "")
	s.hear("+a1 +b1 +d1")
	same(t, "redone if it ended in time", activities(s.apply(correct("x=10")).Redo), "")
}

func TestADecisionAtABoundaryHangsOnWhatItsEngineSaysThatItRead(t *testing.T) {
	const byMessage = `activities: [{key: a, reads: [], writes: [x]}, {key: b, reads: [], writes: []}, {key: c, reads: [], writes: []}, {key: d, reads: [], writes: []}],
 gateways: [{key: "b:outcome", type: exclusive, watches: b}, {key: heard, type: exclusive, event: boundary}],
 flows: [{from: start, to: a}, {from: a, to: b}, {from: b, to: "b:outcome"}, {from: "b:outcome", to: heard, reads_more: true},
  {from: "b:outcome", to: d}, {from: heard, to: c}]`
	for _, test := range []struct {
		reads  []string
		redone string
	}{{nil, "d"}, {[]string{}, ""}, {[]string{"x"}, "d"}} {
		s := drivenBy(t, byMessage, "")
		s.hearCommit("a1", "x=1")
		s.hearCommit("b1", "")
		s.say(engine.Event{Type: engine.DecisionMade, Gateway: "b:outcome", Flows: []string{":normal"}, Reads: test.reads}, "")
		s.hear("+d1")
		same(t, "deviations", s.deviations(), nil)
		same(t, "redone", activities(s.apply(correct("x=10")).Redo), test.redone)
	}
}

func TestAReportedBoundaryEventDoesNotConflictWithTheWorkBesideIt(t *testing.T) {
	s := drivenBy(t, `activities: [{key: a, reads: [], writes: [x]}, {key: b, reads: [], writes: [y]}, {key: c, reads: [], writes: []}, {key: d, reads: [y], writes: []}],
 gateways: [{key: fork, type: parallel}, {key: wait, type: exclusive, watches: b}],
 flows: [{from: start, to: a}, {from: a, to: fork}, {from: fork, to: b}, {from: fork, to: wait}, {from: b, to: d},
  {from: wait, to: c, reads_more: true}, {from: wait, to: end}]`, "")
	s.hearCommit("a1", "x=1")
	s.hear("?b1")
	s.say(engine.Event{Type: engine.DecisionMade, Gateway: "wait", Flows: []string{"c"}, Reads: []string{}}, "")
	s.hear("+c1")
	s.hearCommit("b1", "y=1")
	s.hear("+d1")
	same(t, "redone", activities(s.apply(correct("x=10")).Redo), "")
}

func TestWorkBehindABoundaryStandsIfThatIsTakenAgain(t *testing.T) {
	s := drivenBy(t, `activities: [{key: a, reads: [], writes: [x]}, {key: b, reads: [x], writes: []}, {key: l, reads: [], writes: []}, {key: d, reads: [], writes: []}],
 gateways: [{key: "a:outcome", type: exclusive, watches: a}, {key: "b:outcome", type: exclusive, watches: b}, {key: late, type: exclusive, event: boundary}],
 flows: [{from: start, to: a}, {from: a, to: "a:outcome"}, {from: "a:outcome", to: late}, {from: "a:outcome", to: b}, {from: b, to: "b:outcome"},
  {from: "b:outcome", to: late}, {from: "b:outcome", to: end}, {from: late, to: l}, {from: l, to: d}]`, "")
	first := s.hearCommit("a1", "x=1")
	s.say(engine.Event{Type: engine.ActivityAborted, Execution: "b1", Handled: true, Boundary: "late"}, "")
	s.hear("+l1 !d1")
	s.apply(casefile.PlanRequest{Remedy: recovery.Rollback, Point: first.Number, Undo: recovery.IfChanged})
	s.hear("all ?a2 +a2 ?b2")
	s.say(engine.Event{Type: engine.ActivityAborted, Execution: "b2", Handled: true, Boundary: "late"}, "")
	same(t, "l", s.hear("?l2").Action, engine.Reuse)
	s.hear("?d2 +d2")
	s.say(engine.Event{Type: engine.CaseCompleted}, "")
	s.is("completed")
}

func TestAnInstanceMayFailOfAFailureThatSeemedHandled(t *testing.T) {
	for _, remedy := range []recovery.Remedy{recovery.Retry, recovery.Skip} {
		s := driven(t)
		s.hear("+a1 ?b1")
		failed := s.say(engine.Event{Type: engine.ActivityAborted, Execution: "b1", Code: "declined", Handled: true}, "").Execution
		s.is("active c")
		in := s.say(engine.Event{Type: engine.CaseFailed, Execution: "b1"}, "").Incident
		same(t, "the incident", fmt.Sprint(in.Code, " ", in.IsAbort()), "declined true")

		s.apply(casefile.PlanRequest{Remedy: remedy})
		again := s.hear("all ?a2 ?b2")
		same(t, "b", again.Action == engine.Run, remedy == recovery.Retry)
		same(t, "its failure", again.Failure, nil)
		same(t, "its effect key", s.EffectKey(again.Execution), s.EffectKey(failed))
	}
}

func TestADelaySinceAnAbortDiesOnceTheProcessGoesOn(t *testing.T) {
	for _, between := range []string{"a", "c"} { // only a start of c sets another timer
		t.Run(between, func(t *testing.T) {
			s := drivenBy(t, watched+`, rules: [
			  {key: chase, trigger: {after: 2h, since: {aborted: b}}, do: [{notify: operator}]},
			  {key: other, trigger: {after: 9h, since: {started: `+between+`}}, do: [{notify: operator}]}]`, "")
			s.hear("+a1 ?b1 !b1")
			s.wait(time.Hour)
			s.say(engine.Event{Type: engine.ActivityAborted, Execution: "b1", Handled: true}, "")
			s.hear("?c1")
			s.say(engine.Event{Type: engine.CaseFailed, Execution: "b1"}, "")

			s.wait(time.Hour)
			same(t, "the firings two hours after the first abort", len(rules.Of(s.Case).Firings), 0)
			s.wait(time.Hour)
			same(t, "the firings two hours after the second", len(rules.Of(s.Case).Firings), 1)
		})
	}
}

func TestAnInstanceThatHasFailedRunsAgainAfterAnyPlan(t *testing.T) {
	s := driven(t)
	s.hear("+a1 +b1")
	first := s.say(engine.Event{Type: engine.CaseFailed, Code: "bug"}, "").Incident
	same(t, "the incident of a second report", s.say(engine.Event{Type: engine.CaseFailed}, "").Incident, first)
	s.apply(retry)
	same(t, "ready to resume", s.IsReadyToResume(), true)
	same(t, "b", s.hear("all ?a2 ?b2").Action, engine.Reuse)
}

func TestAnInstanceThatFailsInAnActivityMayHaveActed(t *testing.T) {
	s := driven(t)
	s.hear("+a1 ?b1")
	s.say(engine.Event{Type: engine.CaseFailed, Execution: "b1"}, "")
	same(t, "compensated", s.apply(retry).Undo[0].Compensate, true)
}

func TestACommitAfterAHandledFailureCountsAsAnEffect(t *testing.T) {
	s := driven(t)
	s.hear("+a1 ?b1")
	s.say(engine.Event{Type: engine.ActivityAborted, Execution: "b1", Handled: true}, "")
	s.hear("+b1")
	s.holds("x=1")
	s.apply(casefile.PlanRequest{Remedy: recovery.Cancel})
	same(t, "compensations", len(s.Queue), 1)
}
