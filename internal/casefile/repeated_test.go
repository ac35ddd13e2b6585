package casefile_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// BenchmarkRepeatedWork runs 2,000 random processes until an execution drawn at
// random fails, and goes back to an earlier one drawn at random. It counts the
// committed executions that a plan takes back, that a rewind to the same point
// does, and that a restart does. Each count includes the point.
func BenchmarkRepeatedWork(b *testing.B) {
	worlds := rapid.Custom(func(t *rapid.T) *processtest.World { return processtest.Draw(t, processtest.Options{}) })
	var cases, planned, rewound, restarted float64
	for b.Loop() {
		luck := rand.New(rand.NewPCG(1, 2))
		for seed, goal := 0, cases+2000; cases < goal; seed++ {
			world := worlds.Example(seed)
			_, calls := world.CleanRun()
			length := 0
			for _, count := range calls {
				length += count
			}
			if length < 2 {
				continue
			}
			c, committed := begin(b, compile(b, world.Definition), world.Start.JSON()), 1+luck.IntN(length-1)
			for range committed {
				e := startAny(b, c, world, luck)
				ok(b, c.Commit(e.Number, world.Perform(e.Node(), processtest.DocOf(e.Inputs.Only(world.Reads(e.Node())))).JSON()))
			}
			in := must(c.Abort(startAny(b, c, world, luck).Number, casefile.Report{Reason: "failed"}))(b)
			point := 1 + luck.IntN(committed)
			plan := must(c.Preview(in.Number, casefile.PlanRequest{Remedy: recovery.Rollback, Point: point}))(b)
			cases++
			planned += float64(committed - len(plan.Keep))
			rewound += float64(committed - point + 1)
			restarted += float64(committed)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(planned/cases, "by-plan")
	b.ReportMetric(rewound/cases, "by-rewind")
	b.ReportMetric(restarted/cases, "by-restart")
}

func startAny(b *testing.B, c *casefile.Case, world *processtest.World, luck *rand.Rand) *casefile.Execution {
	offers, _ := c.Offers()
	offers = slices.DeleteFunc(offers, func(o enact.Offer) bool { return world.Shunned[o.Activity] })
	return must(c.Start(offers[luck.IntN(len(offers))].Activity))(b)
}
