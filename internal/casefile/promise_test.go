package casefile_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/processtest"
)

// TestPromise breaks random processes and recovers them, over and over and with
// every remedy. In the end nothing may tell the case from a clean run.
func TestPromise(t *testing.T) { twin{}.besiege(t) }

func TestPromiseWithRulesThatSetFields(t *testing.T) {
	twin{Options: processtest.Options{Rules: true}}.besiege(t)
}

func TestPromiseWithNoFlows(t *testing.T) {
	twin{Options: processtest.Options{NoFlows: true, Irreversible: true}, pins: true}.besiege(t)
}

func TestPromiseWithEffectsThatAreHardToUndo(t *testing.T) {
	twin{Options: processtest.Options{Irreversible: true, Compensates: true}, pins: true}.besiege(t)
}

func TestPromiseWithRaces(t *testing.T) {
	twin{Options: processtest.Options{Races: true, Irreversible: true, Rules: true}}.besiege(t)
}

func TestPromiseWithOutsideWrites(t *testing.T) {
	twin{Options: processtest.Options{Outside: true, Rules: true}}.besiege(t)
}

func TestPromiseWithOutsideWritesAtAnyTime(t *testing.T) {
	twin{Options: processtest.Options{Outside: true, Rules: true}, writesAtAnyTime: true}.besiege(t)
}

func TestPromiseUnderAnEngine(t *testing.T) {
	twin{Options: processtest.Options{Irreversible: true, Compensates: true}, pins: true, engine: restarts}.besiege(t)
}

func TestPromiseUnderAnEngineWithRules(t *testing.T) {
	twin{Options: processtest.Options{Rules: true, Outside: true}, engine: restarts}.besiege(t)
}

func TestPromiseUnderAnEngineThatResumesFromThePoint(t *testing.T) {
	twin{Options: processtest.Options{Rules: true, Irreversible: true}, engine: movesBack}.besiege(t)
}

func TestPromiseUnderAnEngineThatReportsItsDecisions(t *testing.T) {
	twin{Options: processtest.Options{Irreversible: true}, pins: true, engine: restarts, reportsDecisions: true}.besiege(t)
}

func TestPromiseUnderAnEngineThatOnlyReports(t *testing.T) {
	twin{Options: processtest.Options{Rules: true}, engine: onlyReports}.besiege(t)
}

func TestPromiseWithOneForm(t *testing.T) {
	twin{Options: processtest.Options{OneForm: true, Irreversible: true, Rules: true}, pins: true}.besiege(t)
}

func TestPromiseWithOneFormAndOutsideWrites(t *testing.T) {
	twin{Options: processtest.Options{OneForm: true, Rules: true, Outside: true}}.besiege(t)
}

func TestPromiseWithOneFormUnderAnEngine(t *testing.T) {
	twin{Options: processtest.Options{OneForm: true, Irreversible: true, Rules: true}, engine: restarts}.besiege(t)
}

// twin is one variant of [TestPromise].
type twin struct {
	processtest.Options
	// reportsDecisions is for an engine that restarts.
	reportsDecisions bool
	// pins lets the operator keep work that a plan would redo.
	pins bool
	// writesAtAnyTime frees writes from outside of their stations. No clean run is then known.
	writesAtAnyTime bool
	// engine is empty if the server drives the case.
	engine engineKind
}

func (tw twin) besiege(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		s := newSiege(t, tw, seen)
		defer s.logIfFailed()
		if tw.engine == "" {
			s.workAsClerks()
		} else {
			s.workAsEngine()
		}
		s.checkOutcome()
		if s.happens(4) { // it takes as long as the siege
			checkEventsFoldBack(t, s.c, s.events())
		}
	})
	for _, what := range tw.mustSee() {
		if seen[what] == 0 && !t.Failed() {
			t.Errorf("this never happened: %s", what)
		}
	}
	t.Log(seen)
}

// mustSee lists what a twin is there to try. It fails if no siege came to one of them.
func (tw twin) mustSee() []string {
	list := []string{
		"rollback", "retry", "correct", "skip", "cancel", "correction to the same value",
		"stale plan", "plan approved later", "refold", "caller with a server's code", "redo that failed",
	}
	add := func(applies bool, more ...string) {
		if applies {
			list = append(list, more...)
		}
	}
	asks := tw.engine != onlyReports
	add(asks, "defer", "right guess", "wrong guess")
	add(asks, "stood at the approval", "stood later", "redone with other inputs")
	add(tw.OneForm, "undone later: it was built on another", "undone later: its branch changed")
	add(asks, "plan that leaves work set aside", "plan that undoes what was set aside")
	add(tw.OneForm && tw.Irreversible, "irreversible work set aside, and then backstitch.inputs_changed")
	add(tw.OneForm && tw.Irreversible, "irreversible work set aside, and then backstitch.not_reached")
	add(tw.OneForm && tw.pins, "difference accepted")
	add(tw.OneForm && tw.engine != "", "engine waits in mid-run")
	add(asks && !tw.NoFlows, "late commit") // without flows, few tasks run at once
	add(!tw.NoFlows, "redo that is not needed")
	add(tw.Rules, "rules set again")
	add(tw.Irreversible, "irreversible effect given up")
	add(tw.Irreversible && !tw.NoFlows, "barred by a guess")
	add(tw.Compensates, "effect released by the process", "release redone")
	add(tw.pins, "pin with other inputs")
	add(tw.Races, "reader of a race redone")
	add(tw.Outside, "signal reworked", "timer reworked", "other case reworked", "write dropped", "endless rules")
	add(tw.Outside && !tw.OneForm, "timer that had counted")
	add(tw.writesAtAnyTime, "write ahead of control")
	add(tw.engine != "", "foreign id", "unknown id")
	add(tw.engine != "" && asks, "reuse", "confirmed by the engine")
	add(tw.engine == movesBack, "work left behind the point")
	add(tw.reportsDecisions, "decision reported")
	add(tw.engine == onlyReports, "effect repeated", "plan overtaken by a decision alone")
	return list
}
