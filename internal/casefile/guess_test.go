package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// A wrong guess would redo use and free. That brings back the hold, whose y is what pay reads.
func TestAGuessReachesAsFarAsItsPlanWould(t *testing.T) {
	s := tell(t, "{key: guess, reads: [], writes: [x]}, {key: hold, reads: [], writes: [y], effect: compensable}, "+
		"{key: use, reads: [x], writes: []}, {key: free, reads: [], writes: [], compensates: hold}, "+
		"{key: pay, reads: [y], writes: [], effect: irreversible}", "start>guess>hold>use>free>pay>end", "")
	guess := s.fail("guess", false)
	s.apply(casefile.PlanRequest{Remedy: recovery.Defer, Fields: values("x=1")})
	s.run("hold", "y=1")
	s.run("use", "")
	s.run("free", "")
	s.is("active")

	ok(t, s.Confirm(guess.Number, values("x=1")))
	s.is("active pay")
}

// The guess had x, and the real result leaves it out. The earlier x goes too, since its writer shares a sphere with use.
func TestAPlanShowsWhatAGuessedFieldFallsBackTo(t *testing.T) {
	s := tell(t, "{key: first, reads: [], writes: [x], spheres: [s]}, {key: guess, reads: [], writes: [x]}, "+
		"{key: use, reads: [x], writes: [], spheres: [s]}", "start>first>guess>use>end", "x=0")
	s.run("first", "x=1")
	guess := s.fail("guess", false)
	s.apply(casefile.PlanRequest{Remedy: recovery.Defer, Fields: values("x=2")})
	s.run("use", "")
	ok(t, s.Confirm(guess.Number, nil))

	plan := must(s.Approve(2, casefile.Approval{}))(t)
	s.holds("x=0")
	same(t, "what the plan said of x", plan.Changes[0].After.String(), "0")
}

func TestAGuessBarsTheIrreversibleMemberOfASphereThatItReaches(t *testing.T) {
	s := tell(t, "{key: guess, reads: [], writes: [x]}, {key: use, reads: [x], writes: [], spheres: [s]}, "+
		"{key: pay, reads: [], writes: [], spheres: [s], effect: irreversible}", "start>guess>use>pay>end", "")
	guess := s.fail("guess", false)
	s.apply(casefile.PlanRequest{Remedy: recovery.Defer, Fields: values("x=1")})
	s.run("use", "")
	s.is("active")

	ok(t, s.Confirm(guess.Number, values("x=1")))
	s.is("active pay")
}
