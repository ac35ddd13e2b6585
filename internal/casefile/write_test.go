package casefile_test

import (
	"fmt"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func (s story) set(field, value string, reads ...string) {
	s.t.Helper()
	written := versioning.Values{field: must(versioning.Parse(versioning.Integer, value))(s.t)}
	ok(s.t, s.Write(&casefile.FieldsChanged{By: "a change from outside", Reads: reads}, casefile.Payload{Values: written}))
}

func TestAnOutsideWriteKeepsItsPlaceBetweenRedos(t *testing.T) {
	s := tell(t, "{key: a, reads: [x], writes: [x, y]}, {key: b, reads: [x, y], writes: [z]}", "start>a>b>end", "x=0")
	a := s.run("a", "x=1 y=1")
	s.set("x", "5")
	s.run("b", "z=1")
	s.apply(rollback(a))
	same(t, "x before the write", s.run("a", "x=2 y=2").Inputs["x"].String(), "0")
	same(t, "x after it", s.run("b", "z=2").Inputs["x"].String(), "5")
	same(t, "x in the end", s.Run.Document().Whole()["x"].String(), "5")
}

func TestAnOutsideWriteIsUndoneWithWhatItRead(t *testing.T) {
	s := tell(t, plain, "start>a>d>end", "")
	a := s.run("a", "x=1")
	s.set("y", "1", "x")
	s.set("z", "1")
	s.apply(rollback(a))
	s.set("z", "2")
	s.run("a", "x=2")
	s.run("d", "")
	same(t, "the fields", s.Run.Document().Whole().Keys(), []string{"x", "z"})
	same(t, "the later write", s.Run.Document().Whole()["z"].String(), "2")
}

const account = "{key: note, reads: [], writes: [z]}, {key: open, reads: [], writes: [x]}, {key: pay, reads: [x], writes: []}"

func TestAnOutsideWriteDuringARecoveryGoesAfterTheKeptWorkThatItBuildsOn(t *testing.T) {
	for _, deposits := range []int{0, 1} {
		s := tell(t, account, "start>note>open>pay>end", "",
			"{key: deposit, trigger: {signal: deposit}, do: [{set: {x: x + signal.sum}}]}",
			"{key: previous, trigger: {modified: x}, when: old.x > 0, do: [{set: {y: old.x}}]}")
		note := s.run("note", "z=1")
		s.run("open", fmt.Sprint("x=", 105-5*deposits))
		for range deposits {
			rules.Of(s.Case).Signal("first", "deposit", `{"sum": 5}`)
			s.fire()
		}
		s.apply(rollback(note))
		rules.Of(s.Case).Signal("second", "deposit", `{"sum": 7}`)
		s.fire()
		s.holds(fmt.Sprint("x=112", map[int]string{1: " y=100"}[deposits]))
		s.apply(retry)
		s.run("note", "z=2")
		s.fire()
		same(t, "what is paid", s.run("pay", "").Inputs["x"].String(), "112")
		s.holds("x=112 y=105 z=2")
		s.is("completed")
	}
}

func TestAnOutsideWriteStaysAboveTheRedoThatAnOlderOneOverwrote(t *testing.T) {
	s := tell(t, account, "start>open>pay>end", "")
	open := s.run("open", "x=100")
	s.set("x", "5")
	s.apply(rollback(open))
	s.set("x", "6")
	s.run("open", "x=200")
	same(t, "what is paid", s.start("pay").Inputs["x"].String(), "6")
}

func TestAnOutsideWriteStaysAboveWhatARuleSetsAgain(t *testing.T) {
	s := tell(t, account, "start>note>pay>end", "",
		"{key: r, trigger: {committed: note}, do: [{set: {x: z}}]}", "{key: count, trigger: {modified: x}, when: x == 5, do: [{notify: admin}]}")
	note := s.run("note", "z=1")
	s.fire()
	s.set("x", "5")
	s.fire()
	s.apply(rollback(note))
	s.run("note", "z=2")
	s.fire()
	s.holds("x=5 z=2")
	same(t, "how often the write was noticed", len(rules.Of(s.Case).Notifications), 1)
}

func TestARuleRetriesAndThenSets(t *testing.T) {
	s := tell(t, account, "start>open>pay>end", "", "{key: r, trigger: {aborted: pay}, do: [{recover: retry, apply: true}, {set: {x: x - 10}}]}")
	s.run("open", "x=100")
	s.fail("pay", false)
	s.fire()
	same(t, "what is paid", s.start("pay").Inputs["x"].String(), "90")
}

func TestWhatARuleSetsOnCompletionCountsOnce(t *testing.T) {
	s := tell(t, account, "start>open>note>end", "y=0",
		"{key: fee, trigger: {case: completed}, do: [{set: {x: x + 1}}]}",
		"{key: count, trigger: {modified: x}, when: old.x > 0, do: [{set: {y: y + 1}}]}")
	s.run("open", "x=100")
	note := s.run("note", "z=1")
	s.fire()
	s.holds("x=101 y=1 z=1")

	s.apply(retry) // it only dismisses
	s.fire()
	s.holds("x=101 y=1 z=1")

	same(t, "dropped for good", s.apply(rollback(note)).Dropped, nil)
	s.holds("x=100 y=0")
	s.run("note", "z=2")
	s.fire()
	s.holds("x=101 y=1 z=2")

	s.apply(correct("x=200"))
	s.fire()
	s.holds("x=201 y=1 z=2")
	s.is("completed")
}

func TestAPlanNamesTheWritesThatItDropsForGood(t *testing.T) {
	s := tell(t, account, "start>open>pay>end", "", "{key: deposit, trigger: {signal: deposit}, do: [{set: {x: x + 5}}]}")
	open := s.run("open", "x=100")
	s.signal("deposit", "")
	s.set("y", "1", "x")
	s.set("z", "1")
	plan := s.apply(rollback(open))
	same(t, "reworked", plan.Reworked, []casefile.OutsideWrite{{By: "the rule “deposit”", Fields: []string{"x"}}})
	same(t, "dropped", plan.Dropped, []casefile.OutsideWrite{{By: "a change from outside", Fields: []string{"y"}}})
}

func TestARuleLeavesAPlanThatDropsAWriteToAPerson(t *testing.T) {
	for _, deposited := range []bool{false, true} {
		s := tell(t, account, "start>open>pay>end", "",
			"{key: r, trigger: {aborted: pay}, do: [{recover: rollback, point: open, apply: true}]}")
		s.run("open", "x=100")
		if deposited {
			s.set("x", "105", "x")
		}
		s.fail("pay", false)
		s.fire()
		same(t, "plans", len(s.Plans.All), 1)
		same(t, "still open", len(s.Incidents.Open) == 1, deposited)
		if deposited {
			s.holds("x=105")
		}
	}
}

func TestAWriteFromAValueThatWasStillToBeRedoneIsWorkedOutAgain(t *testing.T) {
	for want, texts := range map[string][]string{
		"102": {"{key: deposit, trigger: {signal: deposit}, do: [{set: {x: x + z}}]}"},
		"109": {
			"{key: deposit, trigger: {signal: deposit}, do: [{set: {x: x + 7}}]}",
			"{key: fee, trigger: {committed: open}, do: [{set: {x: x + z}}]}",
		},
	} {
		s := tell(t, account, "start>note>open>pay>end", "", texts...)
		note := s.run("note", "z=1")
		s.run("open", "x=100")
		s.fire()
		s.apply(rollback(note))
		rules.Of(s.Case).Signal("first", "deposit", "")
		s.fire()
		s.run("note", "z=2")
		s.fire()
		same(t, "what is paid", s.run("pay", "").Inputs["x"].String(), want)
		s.is("completed")
	}
}

func TestAnOlderWriteIsNotBroughtPastAKeptReader(t *testing.T) {
	s := tell(t, account+", {key: last, reads: [], writes: []}", "start>open>note>pay>last>end", "")
	s.run("open", "x=100")
	note := s.run("note", "z=1")
	s.run("pay", "")
	s.set("x", "107", "x")
	s.apply(rollback(note))
	s.set("y", "107", "x")
	s.run("note", "z=2")
	s.is("active last")
}

func TestANewBranchDoesNotSeeAnOutsideWriteThatCameAfterIt(t *testing.T) {
	s := tell(t, quote+", {key: b, reads: [y], writes: [y]}, {key: d, reads: [], writes: []}",
		"start>quote>X1>b?x==1 b>X2 X1>X2>d>end", "y=0")
	first := s.run("quote", "x=0")
	s.set("y", "5")
	s.run("d", "")
	s.apply(rollback(first))
	s.run("quote", "x=1")
	same(t, "y in the branch", s.run("b", "y=1").Inputs["y"].String(), "0")
	s.holds("x=1 y=5")
}

func TestAnotherArmDoesNotBringAnOutsideWriteAheadOfARedo(t *testing.T) {
	s := tell(t, "{key: a, reads: [x], writes: [y]}, {key: b, reads: [], writes: []}",
		"start>P1>a>P2>end P1>b>P2", "x=0")
	first := s.run("a", "y=0")
	s.set("x", "5")
	s.run("b", "")
	s.apply(rollback(first))
	same(t, "x in the redo", s.run("a", "y=1").Inputs["x"].String(), "0")
	s.holds("x=5 y=1")
}

func TestAReleaseDoesNotLetANewWriteOvertakeAnOlderOne(t *testing.T) {
	s := tell(t, plain, "start>X1>a>end X1>b>end", "x=1", "{key: copy, trigger: {signal: copy}, do: [{set: {y: x}}]}")
	started := s.start("a")
	s.signal("copy", "{}")
	ok(t, s.Release(started.Number))
	s.set("x", "2")
	s.run("b", "")
	var order []string
	for _, step := range s.Run.Steps() {
		order = append(order, step.Writes().Keys()...)
	}
	same(t, "the order of the writes", order, []string{"y", "x"})
}

func TestABranchThatComesBackIsStillBeforeAnOutsideWrite(t *testing.T) {
	s := tell(t, quote+", {key: b, reads: [y], writes: [z]}, {key: d, reads: [x], writes: []}",
		"start>quote>X1>b?x==1 b>X2 X1>X2>d>end", "y=0")
	first := s.run("quote", "x=1")
	s.run("b", "z=0")
	s.set("y", "5")
	s.run("d", "")
	s.set("z", "6")
	s.apply(rollback(first))
	second := s.run("quote", "x=0")
	s.apply(rollback(second))
	s.run("quote", "x=1")
	same(t, "y in the branch", s.start("b").Inputs["y"].String(), "0")
}

func TestADecisionDoesNotTakeItsBranchAheadOfAnOutsideWrite(t *testing.T) {
	s := tell(t, "{key: a, reads: [], writes: []}, {key: b, reads: [y], writes: [z]}, {key: c, reads: [], writes: []}",
		"start>P1>a>P2>end P1>c>X1>b?x==1 b>X2 X1>X2>P2", "x=1 y=0")
	first := s.run("a", "")
	s.set("y", "5")
	s.run("c", "")
	reader := s.run("b", "z=5")
	s.apply(rollback(first))
	s.apply(rollback(reader))
	s.is("active a")
	s.run("a", "")
	same(t, "y in the branch", s.start("b").Inputs["y"].String(), "5")
}

func TestWorkInALaterRoundThatHadNotStartedSeesAnOutsideWrite(t *testing.T) {
	s := tell(t, "{key: a, reads: [], writes: []}, {key: b, reads: [y], writes: [x]}",
		"start>P1>a>P2>end P1>X1>b>X2>X1?x==1 X2>P2", "y=0")
	first := s.run("a", "")
	s.run("b", "x=1")
	s.set("y", "5")
	s.apply(rollback(first))
	s.is("active a")
	s.run("a", "")
	same(t, "y in the second round", s.start("b").Inputs["y"].String(), "5")
}

func TestALoopInAnotherArmLetsNoWorkAheadOfAnOutsideWrite(t *testing.T) {
	s := tell(t, "{key: a, reads: [], writes: []}, {key: loop, reads: [x], writes: [x]}, "+
		"{key: c, reads: [], writes: []}, {key: b, reads: [y], writes: []}",
		"start>P1>a>X1>loop>X2>X1?x==1 X2>P2>end P1>c>b>P2", "x=0 y=0")
	first := s.run("a", "")
	s.run("loop", "x=1")
	s.run("loop", "x=2")
	s.run("c", "")
	s.set("y", "5")
	s.apply(rollback(first))
	s.is("active a")
	s.run("a", "")
	same(t, "y in the other arm", s.start("b").Inputs["y"].String(), "5")
}
