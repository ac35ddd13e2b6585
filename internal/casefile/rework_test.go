package casefile_test

import (
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
)

const (
	bill      = "{key: enter, reads: [], writes: [x]}, {key: pay, reads: [y], writes: [], effect: compensable}"
	surcharge = "{key: surcharge, trigger: {signal: surcharge}, do: [{set: {y: x + signal.extra}}, {notify: admin}]}"
)

func TestWhatASignalSetIsWorkedOutAgainEachTime(t *testing.T) {
	s := tell(t, bill, "start>enter>pay>end", "", surcharge)
	enter := s.run("enter", "x=10")
	s.signal("surcharge", `{"extra": 5}`)
	s.holds("x=10 y=15")

	s.apply(correct("x=20"))
	s.holds("x=20 y=25")

	s.apply(rollback(enter))
	s.holds("")
	s.run("enter", "x=30")
	same(t, "what is paid", s.start("pay").Inputs["y"].String(), "35")
	s.fire()
	same(t, "notifications", len(rules.Of(s.Case).Notifications), 1)
}

func TestAReaderOfAReworkedWriteIsRedone(t *testing.T) {
	s := tell(t, bill, "start>enter>pay>end", "", surcharge)
	s.run("enter", "x=10")
	s.signal("surcharge", `{"extra": 5}`)
	pay := s.run("pay", "")

	same(t, "redone", activities(s.apply(correct("x=20")).Redo), "pay")
	ok(t, s.Compensate(pay.Number, casefile.Done, ""))
	same(t, "what is paid", s.run("pay", "").Inputs["y"].String(), "25")
	s.is("completed")
}

func TestAReworkedWriteTriesItsConditionAgain(t *testing.T) {
	s := tell(t, bill, "start>enter>pay>end", "", "{key: r, trigger: {signal: go}, when: x > 5, do: [{set: {y: x}}]}")
	s.run("enter", "x=10")
	s.signal("go", "")
	s.apply(correct("x=1"))
	s.holds("x=1")
	s.apply(correct("x=7"))
	s.holds("x=7 y=7")
}

func TestRulesFollowAReworkedWrite(t *testing.T) {
	s := tell(t, bill, "start>enter>pay>end", "", surcharge, "{key: double, trigger: {modified: y}, do: [{set: {z: y * 2}}]}")
	s.run("enter", "x=10")
	s.signal("surcharge", `{"extra": 5}`)
	s.apply(correct("x=20"))
	s.holds("x=20 y=25 z=50")
}

func TestAReworkedWriteOutlastsTheBranchThatItCameIn(t *testing.T) {
	s := tell(t, bill+", {key: check, reads: [], writes: []}, {key: sign, reads: [], writes: []}",
		"start>enter>Xa Xa>check?x==10 Xa>Xb check>sign>Xb>pay>end", "", surcharge)
	s.run("enter", "x=10")
	s.run("check", "")
	s.signal("surcharge", `{"extra": 5}`)
	s.apply(correct("x=1"))
	same(t, "what is paid", s.start("pay").Inputs["y"].String(), "6")
}

func TestAParallelArmWaitsForAReworkedWrite(t *testing.T) {
	s := tell(t, bill+", {key: last, reads: [], writes: []}", "start>Pa>enter>Pb Pa>pay>Pb>last>end", "", surcharge)
	enter := s.run("enter", "x=10")
	s.signal("surcharge", `{"extra": 5}`)
	pay := s.run("pay", "")
	s.apply(rollback(enter))
	ok(t, s.Compensate(pay.Number, casefile.Done, ""))
	s.is("active enter")
	s.run("enter", "x=20")
	same(t, "what is paid", s.start("pay").Inputs["y"].String(), "25")
}

func TestWhatAnotherCaseSetIsWorkedOutAgain(t *testing.T) {
	const share = "{key: share, trigger: {signal: share}, for: {definition: k, where: other.x > 5}, " +
		"do: [{set: {y: other.x + z}}]}"
	from, to := tell(t, bill, "start>enter>pay>end", "z=7", share), tell(t, bill, "start>enter>pay>end", "z=1", share)
	to.run("enter", "x=10")
	rules.Of(from.Case).Signal("first", "share", "")
	ok(t, rules.Of(to.Case).Receive(rules.Of(from.Case).NextOrder()))
	to.holds("x=10 y=17 z=1")

	plan := to.apply(correct("x=20"))
	same(t, "dropped", plan.Dropped, nil)
	to.holds("x=20 y=27 z=1")
	to.apply(correct("x=1"))
	to.holds("x=1 z=1")
}

func TestAReworkThatFailsSetsNothingAndIsListed(t *testing.T) {
	s := tell(t, bill, "start>enter>pay>end", "", "{key: half, trigger: {signal: go}, do: [{set: {y: x / 2}}]}")
	s.run("enter", "x=10")
	s.signal("go", "")
	s.apply(correct("x=11"))
	s.holds("x=11")
	firings := rules.Of(s.Case).Firings
	same(t, "the last firing failed", firings[len(firings)-1].Error != "", true)
}

func TestACorrectionCanMakeATimerOrASignalFire(t *testing.T) {
	for _, trigger := range []string{"signal: go", "after: 1h, since: {committed: enter}", "at: '2027-03-01T13:00:00Z'"} {
		s := tell(t, bill, "start>enter>pay>end", "", "{key: r, trigger: {"+trigger+"}, when: x > 5, do: [{set: {y: x}}]}")
		s.run("enter", "x=1")
		s.signal("go", "")
		s.wait(time.Hour)
		pay := s.run("pay", "")
		same(t, "versions", len(s.Versions.All), 2)

		plan := s.apply(correct("x=7"))
		same(t, "redone", activities(plan.Redo), "pay")
		same(t, "reworked", plan.Reworked, []casefile.OutsideWrite{{By: "the rule “r”", Fields: []string{"y"}}})
		ok(t, s.Compensate(pay.Number, casefile.Done, ""))
		same(t, "what is paid", s.start("pay").Inputs["y"].String(), "7")
	}
}

func TestASignalDuringARecoveryWaitsForTheRedoOfWhatItReads(t *testing.T) {
	for _, isUnderWay := range []bool{false, true} {
		s := tell(t, bill, "start>enter>pay>end", "", surcharge)
		s.apply(rollback(s.run("enter", "x=10")))
		if isUnderWay {
			s.start("enter")
		}
		s.signal("surcharge", `{"extra": 5}`)
		if !isUnderWay {
			s.start("enter")
		}
		ok(t, s.Commit(2, values("x=20")))
		same(t, "what is paid", s.start("pay").Inputs["y"].String(), "25")
	}
}

func TestASignalsRuleThatFailedOnABadValueIsTriedAgain(t *testing.T) {
	s := tell(t, bill, "start>enter>pay>end", "", "{key: half, trigger: {signal: go}, do: [{set: {y: x / 2}}]}")
	s.run("enter", "x=3")
	s.signal("go", "")
	s.apply(correct("x=4"))
	s.holds("x=4 y=2")
}

func TestAnotherCasesWriteWaitsForTheRedoInACaseWithNoRules(t *testing.T) {
	from := tell(t, bill, "start>enter>pay>end", "z=7",
		"{key: share, trigger: {signal: share}, for: {definition: k}, do: [{set: {y: other.x + z}}]}")
	to := tell(t, bill, "start>enter>pay>end", "")
	to.apply(rollback(to.run("enter", "x=10")))
	rules.Of(from.Case).Signal("first", "share", "")
	ok(t, rules.Of(to.Case).Receive(rules.Of(from.Case).NextOrder()))
	to.run("enter", "x=20")
	to.is("active pay")
	to.holds("x=20 y=27")
}
