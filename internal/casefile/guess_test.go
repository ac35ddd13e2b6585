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
