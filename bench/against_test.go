package bench_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
)

var against = flag.String("against", "", "the `path` of another backstitch, for BenchmarkAgainst")

// Many short rounds give both programs the same machine, even if its speed drifts.
const shortRounds, shortRound = 101, 250 * time.Millisecond

// BenchmarkAgainst gives the load of [BenchmarkCommits] to today's program and to another build,
// in turns. A ratio above 1 means that today's is faster. Each figure is the median of the rounds.
func BenchmarkAgainst(b *testing.B) {
	if *against == "" {
		b.Skip("-against names no program")
	}
	ours, theirs := servertest.Build(b), servertest.Program{Path: *against}
	for _, database := range []string{"sqlite", "postgres"} {
		for _, underWay := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(database, "/", underWay, "-cases"), func(b *testing.B) {
				compare(b, startEngine(b, open(b, ours, database), underWay), startEngine(b, open(b, theirs, database), underWay))
			})
		}
	}
}

func compare(b *testing.B, ours, theirs *engine) {
	speeds := map[*engine][]float64{}
	var ratios []float64
	turns := [2]*engine{ours, theirs}
	for round := range shortRounds {
		for _, e := range turns {
			speeds[e] = append(speeds[e], e.commitsPerSecond(b, shortRound))
		}
		ratios = append(ratios, speeds[ours][round]/speeds[theirs][round])
		turns[0], turns[1] = turns[1], turns[0] // so that neither always meets what the other left behind
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(speeds[ours]), "commits/s")
	b.ReportMetric(median(speeds[theirs]), "theirs/s")
	b.ReportMetric(median(ratios), "ratio")
	b.ReportMetric(peakMegabytes(b, ours.server.PID), "peak-MB")
	b.ReportMetric(peakMegabytes(b, theirs.server.PID), "their-peak-MB")
	slices.Sort(ratios)
	b.Logf("the middle half of the ratios: %.2f to %.2f", ratios[shortRounds/4], ratios[shortRounds*3/4])
}
