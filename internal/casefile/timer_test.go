package casefile_test

import (
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/process"
)

// wait lets time pass, and rings the timers that are due by then.
func (s story) wait(d time.Duration) {
	s.t.Helper()
	now := s.Log.Stamp.RecordedAt.Add(d)
	s.As(casefile.Stamp{Actor: "clerk", OccurredAt: now, RecordedAt: now})
	rules.Of(s.Case).RingTimers()
	s.fire()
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
		same(t, "the fee", s.Run.Document().Whole()["fee"].String(), want)
	}

	enter := s.run("enter", atOne)
	feeAfter(time.Hour, "10")

	s.apply(rollback(enter))
	s.run("enter", atOne)
	same(t, "the fee before the timer rings again", s.Run.Document().Whole()["fee"].String(), "10")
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

const detour = bill + ", {key: check, reads: [], writes: [z]}, {key: sign, reads: [], writes: []}"

func TestATimersWriteGoesWithTheBranchThatStartedItsClock(t *testing.T) {
	for _, since := range []string{"committed: check", "started: sign", "modified: z"} {
		for _, fee := range []string{"50", "x * 50"} {
			s := tell(t, detour, "start>enter>Xa Xa>check?x==1 Xa>Xb check>sign>Xb>pay>end", "",
				"{key: fee, trigger: {after: 1h, since: {"+since+"}}, do: [{set: {y: "+fee+"}}]}")
			enter := s.run("enter", "x=1")
			s.run("check", "z=1")
			s.start("sign")
			s.wait(time.Hour)
			s.holds("x=1 y=50 z=1")

			s.apply(rollback(enter))
			s.run("enter", "x=1")
			s.run("check", "z=1")
			s.start("sign")
			s.wait(time.Hour)
			s.holds("x=1 y=50 z=1")

			s.apply(correct("x=2"))
			s.holds("x=2")
		}
	}
}

func TestATimersWriteGoesWithItsRoundOfALoop(t *testing.T) {
	s := tell(t, bill+", {key: rest, reads: [], writes: []}", "start>Xa>enter>rest>Xb>Xa?x==1 Xb>pay>end", "y=0",
		"{key: sum, trigger: {after: 1h, since: {committed: enter}}, do: [{set: {y: y + x}}]}")
	round := func(x string) *casefile.Execution {
		e := s.run("enter", x)
		s.wait(time.Hour)
		s.run("rest", "")
		return e
	}
	first := round("x=1")
	round("x=2")
	s.holds("x=2 y=3")
	s.apply(rollback(first))
	s.run("enter", "x=100")
	s.wait(time.Hour)
	s.holds("x=100 y=100")
}

func TestADelaySinceAChangeThatIsCorrectedAwaySetsNothing(t *testing.T) {
	s := tell(t, bill, "start>enter>pay>end", "x=1", "{key: fee, trigger: {after: 1h, since: {modified: x}}, do: [{set: {y: 5}}]}")
	s.run("enter", "x=2")
	s.wait(time.Hour)
	s.apply(correct("x=1"))
	s.wait(time.Hour)
	s.holds("x=1")
	s.apply(correct("x=3"))
	s.wait(time.Hour)
	s.holds("x=3 y=5")
}

func TestADelayThatACorrectionStartedBelongsToTheCorrectedStep(t *testing.T) {
	for _, beforeTheRollback := range []time.Duration{0, time.Hour} {
		s := tell(t, bill, "start>enter>pay>end", "x=1 y=0",
			"{key: sum, trigger: {after: 1h, since: {modified: x}}, do: [{set: {y: y + x}}]}")
		enter := s.run("enter", "x=1")
		s.apply(correct("x=10"))
		s.wait(beforeTheRollback)
		s.apply(rollback(enter))
		s.run("enter", "x=20")
		s.wait(time.Hour)
		s.holds("x=20 y=20")
	}
}

func TestADelayedRuleSeesTheCorrectedOldValue(t *testing.T) {
	s := tell(t, bill+", {key: raise, reads: [], writes: [x]}", "start>enter>raise>pay>end", "",
		"{key: gap, trigger: {after: 1h, since: {committed: raise}}, do: [{set: {y: x - old.x}}]}")
	enter := s.run("enter", "x=10")
	s.run("raise", "x=15")
	s.wait(time.Hour)
	s.holds("x=15 y=5")
	s.apply(rollback(enter))
	s.run("enter", "x=12")
	s.holds("x=15 y=3")
}

func TestATimerThatRingsDuringARecoveryWaitsForTheRedo(t *testing.T) {
	for _, condition := range []string{"", "when: x > 0, "} {
		s := tell(t, detour, "start>enter>sign>pay>end", "",
			"{key: fee, trigger: {after: 1h, since: {committed: sign}}, "+condition+"do: [{set: {y: x * 2}}]}")
		enter := s.run("enter", "x=10")
		s.run("sign", "")
		s.apply(rollback(enter))
		s.wait(time.Hour)
		s.run("enter", "x=20")
		same(t, "what is paid", s.start("pay").Inputs["y"].String(), "40")
	}
}

func TestADeadlineAtTheFirstInstantIsDue(t *testing.T) {
	def := must(process.Parse([]byte(`
key: k
fields: [{key: due, type: datetime}, {key: fee, type: integer}]
activities: [{key: pay, reads: [fee], writes: []}]
rules: [{key: late, trigger: {at: due}, do: [{set: {fee: 10}}]}]`)))(t)
	for _, due := range []string{"0001-01-01T00:00:00Z", "0001-01-01T01:00:00+01:00", "0001-01-01T00:00:01Z"} {
		s := story{begin(t, compile(t, def), values(`fee=0 due="`+due+`"`)), t}
		s.wait(0)
		same(t, "the fee for "+due, s.Run.Document().Whole()["fee"].String(), "10")
	}
}
