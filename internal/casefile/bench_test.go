package casefile_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

func looped(b *testing.B, passes int) story {
	b.Helper()
	s := story{begin(b, sketch(b, "{key: a, reads: [x], writes: [x]}", "start>X1>a>X2>X1?x>0 X2>end"), nil), b}
	for range passes {
		s.run("a", "x=1")
	}
	return s
}

// BenchmarkDiagnose ranks a loop's executions, every one of which is a candidate.
func BenchmarkDiagnose(b *testing.B) {
	for _, passes := range []int{200, 2000} {
		b.Run(fmt.Sprint(passes), func(b *testing.B) {
			s := looped(b, passes)
			in := must(s.Abort(s.start("a").Number, casefile.Report{Reason: "failed"}))(b)
			for b.Loop() {
				same(b, "candidates", len(s.Diagnose(in, big.NewRat(1, 1)).Candidates), passes)
			}
		})
	}
}
