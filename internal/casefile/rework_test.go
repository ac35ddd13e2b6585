package casefile_test

import (
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/process"
)

const (
	bill      = "{key: enter, reads: [], writes: [x]}, {key: pay, reads: [y], writes: [], effect: compensable}"
	surcharge = "{key: surcharge, trigger: {signal: surcharge}, do: [{set: {y: x + signal.extra}}, {notify: admin}]}"
)

// wait lets time pass, and rings the timers that are due by then.
func (s story) wait(d time.Duration) {
	s.t.Helper()
	now := s.Log.Stamp.RecordedAt.Add(d)
	s.As(casefile.Stamp{Actor: "clerk", OccurredAt: now, RecordedAt: now})
	rules.Of(s.Case).RingTimers()
	s.fire()
}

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

func TestWhatATimerSetIsWorkedOutAgainAndCountsOnce(t *testing.T) {
	s := tell(t, bill, "start>enter>pay>end", "y=100",
		"{key: fee, trigger: {after: 1h, since: {committed: enter}}, do: [{set: {y: y + x}}]}")
	enter := s.run("enter", "x=10")
	s.wait(time.Hour)
	s.holds("x=10 y=110")

	s.apply(correct("x=20"))
	s.holds("x=20 y=120")

	s.apply(rollback(enter))
	s.run("enter", "x=30")
	s.holds("x=30 y=130")
	s.wait(time.Hour)
	s.holds("x=30 y=130")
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

func TestADelayThatSetNothingCountsWhenItRunsAgain(t *testing.T) {
	s := tell(t, bill+", {key: note, reads: [], writes: [z]}", "start>enter>note>pay>end", "y=100",
		"{key: fee, trigger: {after: 1h, since: {committed: enter}}, when: x + z > 5, do: [{set: {y: y + 1}}]}")
	enter := s.run("enter", "x=1")
	s.wait(time.Hour)
	s.apply(rollback(enter))
	s.run("enter", "x=1")
	s.run("note", "z=9")
	s.wait(time.Hour)
	s.holds("x=1 y=101 z=9")
	s.apply(correct("x=2"))
	s.holds("x=2 y=101 z=9")
}

func TestAFeeAtADeadlineFollowsTheDeadline(t *testing.T) {
	def := must(process.Parse([]byte(`
key: k
fields: [{key: due, type: datetime}, {key: fee, type: integer}]
activities: [{key: enter, reads: [], writes: [due]}, {key: pay, reads: [fee], writes: []}]
flows: [{from: start, to: enter}, {from: enter, to: pay}, {from: pay, to: end}]
rules: [{key: late, trigger: {at: due}, do: [{set: {fee: fee + 10}}]}]`)))(t)
	s := story{begin(t, compile(t, def), values("fee=0")), t}
	t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
	const atOne, atThree = `due="2027-03-01T13:00:00Z"`, `due="2027-03-01T15:00:00Z"`
	feeAfter := func(d time.Duration, want string) {
		t.Helper()
		s.wait(d)
		same(t, "the fee", s.Run.Document()["fee"].String(), want)
	}

	enter := s.run("enter", atOne)
	feeAfter(time.Hour, "10")

	s.apply(rollback(enter))
	s.run("enter", atOne)
	same(t, "the fee before the timer rings again", s.Run.Document()["fee"].String(), "10")
	feeAfter(0, "10")

	s.apply(correct(atThree))
	feeAfter(time.Hour, "0")
	feeAfter(time.Hour, "10")

	s.apply(correct(atOne))
	feeAfter(0, "10")
}

func TestADelaySinceAChangeCountsOnceWhenTheChangeIsCorrected(t *testing.T) {
	for _, since := range []string{"x", "z"} {
		s := tell(t, bill, "start>enter>pay>end", "y=100", "{key: copy, trigger: {committed: enter}, do: [{set: {z: x}}]}",
			"{key: fee, trigger: {after: 1h, since: {modified: "+since+"}}, do: [{set: {y: y + z}}]}")
		s.run("enter", "x=10")
		s.wait(time.Hour)
		s.apply(correct("x=20"))
		s.wait(time.Hour)
		s.holds("x=20 y=120 z=20")
	}
}
