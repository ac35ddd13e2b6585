package casefile_test

import (
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// hasCome checks each redo of a plan against "a:redone b:", followed by "finished" if the plan is.
func (s story) hasCome(plan *casefile.Plan, want string) {
	s.t.Helper()
	var words []string
	for i, r := range plan.Course.Redos {
		words = append(words, plan.Redo[i].Activity+":"+string(r.Fate))
	}
	if plan.Course.HasFinished() {
		words = append(words, "finished")
	}
	same(s.t, "the plan's course", strings.Join(words, " "), want)
}

const writerAndReaders = "{key: a, reads: [], writes: [x]}, " +
	"{key: b, reads: [], writes: []}, {key: c, reads: [], writes: []}"

func TestARetryThatFailsStaysFailed(t *testing.T) {
	s := tell(t, writerAndReaders, "start>a>b>c>end", "")
	s.fail("a", false)
	first := s.apply(retry)
	ok(t, s.Release(s.start("a").Number))
	s.hasCome(first, "a:")
	again := s.fail("a", false)
	second := s.apply(retry)
	s.run("a", "x=1")
	s.hasCome(first, "a:failed finished")
	same(t, "the attempt", first.Course.Redos[0].Attempt.Number, again.Number)
	s.hasCome(second, "a:redone finished")
}

func TestABranchThatIsNotTakenAgainIsNotNeeded(t *testing.T) {
	s := tell(t, writerAndReaders, "start>a>X1 X1>b?x==1 X1>c?x!=1 b>c>end", "")
	a := s.run("a", "x=1")
	s.run("b", "")
	first := s.apply(rollback(a))
	s.hasCome(first, "a: b:")
	a = s.run("a", "x=2")
	s.is("active c")
	s.hasCome(first, "a:redone b:not_needed finished")

	s.apply(rollback(a))
	s.run("a", "x=1")
	s.run("b", "")
	s.hasCome(first, "a:redone b:not_needed finished")
}

func TestABranchOfOneRoundIsNotAwaitedInTheNext(t *testing.T) {
	s := tell(t, writerAndReaders, "start>a>X1 X1>b?x==1 X1>X2?x!=1 b>X2 X2>a?x==2 X2>c?x!=2 c>end", "")
	a := s.run("a", "x=1")
	s.run("b", "")
	plan := s.apply(rollback(a))
	s.run("a", "x=2")
	s.is("active a")
	s.hasCome(plan, "a:redone b:not_needed finished")
}

func TestABranchIsAwaitedWhileAReleaseCouldOpenIt(t *testing.T) {
	s := tell(t, writerAndReaders, "start>a>X1 X1>b>end X1>c>end", "")
	s.run("a", "x=1")
	plan := s.apply(rollback(s.run("b", "")))
	ok(t, s.Release(s.start("c").Number))
	s.hasCome(plan, "b:")
	s.run("b", "")
	s.hasCome(plan, "b:redone finished")
}

func TestALaterPlanEndsTheRedoThatItInterrupts(t *testing.T) {
	s := tell(t, "{key: a, reads: [], writes: [x]}, {key: b, reads: [x], writes: []}", "start>a>b>end", "")
	a := s.run("a", "x=1")
	s.run("b", "")
	first := s.apply(rollback(a))
	a = s.run("a", "x=2")
	s.start("b")
	second := s.apply(rollback(a))
	s.hasCome(first, "a:redone b:sent_back finished")
	s.apply(casefile.PlanRequest{Remedy: "cancel"})
	s.hasCome(second, "a:abandoned b:abandoned finished")
}

func TestAValueKeepsItsGivers(t *testing.T) {
	s := tell(t, writerAndReaders, "start>a>b>c>end", "")
	s.run("a", "x=1")
	by := func(person, fields string, replaces int) (*casefile.Plan, error) {
		s.As(casefile.Stamp{Actor: person, OccurredAt: noon, RecordedAt: noon})
		req := correct(fields)
		req.Replaces = replaces
		return s.propose(req)
	}
	first := must(by("ann", "x=5 y=1", 0))(t)
	second := must(by("bob", "x=5 y=2", 1))(t)
	same(t, "the givers of a plan that is made again", second.Givers, casefile.Givers{"x": {"ann"}, "y": {"bob"}})
	same(t, "the replaced plan", []any{first.Status, first.ReplacedBy}, []any{casefile.Replaced, 2})
	_, err := by("cy", "x=5", 1)
	refusedAs(t, problem.PlanClosed, err)
	_, err = s.Approve(1, casefile.Approval{})
	refusedAs(t, problem.PlanClosed, err)
	_, err = by("cy", "x=5", 9)
	refusedAs(t, problem.InvalidRequest, err)

	must(s.Reject(2, "no"))(t)
	typed := must(by("cy", "x=5 y=3", 0))(t)
	same(t, "the givers of the same value", typed.Givers, casefile.Givers{"x": {"ann", "cy"}, "y": {"cy"}})
}

func TestGiversAreFoundInALogThatNamesNone(t *testing.T) {
	s := story{begin(t, sketch(t, writerAndReaders, "start>a>b>c>end"), nil), t}
	s.run("a", "x=1")
	for _, person := range []string{"ann", "bob"} {
		s.As(casefile.Stamp{Actor: person, OccurredAt: noon, RecordedAt: noon})
		must(s.propose(correct("x=5")))(t)
	}
	old := codec.NewCase(s.ID, s.Process)
	for _, e := range must(s.Log.Take())(t) {
		if proposal, isOne := e.Fact.(*casefile.Proposal); isOne {
			proposal.Givers = nil
		}
		ok(t, old.Fold(e))
	}
	same(t, "the givers", old.Plans.All[1].Givers, casefile.Givers{"x": {"ann", "bob"}})
}
