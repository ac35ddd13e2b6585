package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func TestACaseHasALimitOnItsInputs(t *testing.T) {
	s := tell(t, "{key: a, writes: [x]}", "start>X1>a>X2>X1?x>0 X2>end", "x=1 y=2 z=3")
	s.run("a", "x=1")
	same(t, "the inputs so far", s.Inputs, 3)
	s.Inputs = 10_000_000 - 1
	s.run("a", "x=1")
	_, err := s.Start("a")
	refusedAs(t, problem.LimitExceeded, err)
}
