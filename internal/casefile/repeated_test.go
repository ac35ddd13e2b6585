package casefile_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// mistake is a random process in which one execution gets one output wrong. The case runs to its end,
// goes back to that execution, and runs to its end again.
type mistake struct {
	t     testing.TB
	world *processtest.World
	// point is the number of the execution, and field the output.
	point int
	field string
}

// takenBack counts committed executions, the point included.
type takenBack struct{ cases, rewind, now, ifChanged, limit float64 }

// measureMistakes draws so many. With forced false, the processes have no spheres and no effects.
func measureMistakes(t testing.TB, cases int, oneForm, forced bool) (sum takenBack) {
	worlds := rapid.Custom(func(t *rapid.T) *processtest.World {
		return processtest.Draw(t, processtest.Options{OneForm: oneForm})
	})
	luck := rand.New(rand.NewPCG(1, 2))
	for seed := 0; sum.cases < float64(cases); seed++ {
		m := mistake{t: t, world: worlds.Example(seed)}
		for i := range m.world.Definition.Activities {
			if a := &m.world.Definition.Activities[i]; !forced {
				a.Spheres, a.Effect = nil, ""
			}
		}
		clean := m.run()
		points := slices.DeleteFunc(slices.Clone(clean.Executions), func(e *casefile.Execution) bool {
			return len(e.Outputs) == 0 || m.world.Counts(e.Node()) || (oneForm && e.Number > 1)
		})
		if len(points) == 0 {
			continue
		}
		point := points[luck.IntN(len(points))]
		m.point, m.field = point.Number, point.Outputs.Keys()[luck.IntN(len(point.Outputs))]
		wrong := m.run()
		sum.cases++
		sum.rewind += float64(len(wrong.Executions) - m.point + 1)
		sum.limit += m.leastToTakeBack(wrong, clean)
		sum.now += m.mend(recovery.Now, clean)
		sum.ifChanged += m.mend(recovery.IfChanged, clean)
	}
	return sum
}

func (m mistake) run() *casefile.Case {
	c := begin(m.t, compile(m.t, m.world.Definition), m.world.Start.JSON())
	m.finish(c)
	return c
}

func (m mistake) finish(c *casefile.Case) {
	for c.Status() != casefile.Completed {
		if len(c.Queue) > 0 {
			ok(m.t, c.Compensate(c.Queue[0].Number, casefile.Done, ""))
			continue
		}
		offers, _ := c.Offers()
		for m.world.Shunned[offers[0].Activity] {
			offers = offers[1:]
		}
		e := must(c.Start(offers[0].Activity))(m.t)
		outputs := m.world.Perform(e.Node(), processtest.DocOf(e.Inputs.Only(m.world.Reads(e.Node()))))
		if e.Number == m.point {
			outputs[m.field] = (outputs[m.field] + 1) % processtest.Range
		}
		ok(m.t, c.Commit(e.Number, outputs.JSON()))
	}
}

// mend returns how many executions a rollback has taken back by the time that the case is complete again.
func (m mistake) mend(undo recovery.Timing, clean *casefile.Case) (undone float64) {
	c := m.run()
	in := must(c.Report(casefile.Report{Reason: "wrong", Suspects: []string{m.field}}))(m.t)
	plan := must(c.Propose(in.Number, casefile.PlanRequest{Remedy: recovery.Rollback, Point: m.point, Undo: undo}))(m.t)
	must(c.Approve(plan.Number, casefile.Approval{}))(m.t)
	m.finish(c)
	same(m.t, "the document", c.Run.Document().Whole(), clean.Run.Document().Whole())
	for _, e := range c.Executions {
		if !e.InTrace() {
			undone++
		}
	}
	return undone
}

// leastToTakeBack counts the point, and the executions that a clean run lacks or gives other inputs.
func (m mistake) leastToTakeBack(wrong, clean *casefile.Case) (least float64) {
	placeOf := func(e *casefile.Execution) string {
		place := []string{e.Node()}
		for scope := e.Place().Scope; scope != nil; scope = scope.Outer {
			place = append(place, scope.Round)
		}
		return strings.Join(place, " ")
	}
	twins := map[string]*casefile.Execution{}
	for _, e := range clean.Executions {
		twins[placeOf(e)] = e
	}
	for _, e := range wrong.Executions {
		if twin := twins[placeOf(e)]; e.Number == m.point || twin == nil || !maps.Equal(twin.Inputs, e.Inputs) {
			least++
		}
	}
	return least
}

func TestIfChangedTakesBackLittleMoreThanItMust(t *testing.T) {
	for _, oneForm := range []bool{false, true} {
		if sum := measureMistakes(t, 150, oneForm, false); sum.ifChanged > 1.05*sum.limit || sum.ifChanged < sum.limit {
			t.Errorf("with one form %v: %+v", oneForm, sum)
		}
	}
}

// BenchmarkRepeatedWork reports the averages over 2,000 mistakes of each kind.
func BenchmarkRepeatedWork(b *testing.B) {
	for _, kind := range []struct {
		name            string
		oneForm, forced bool
	}{
		{"random point", false, true},
		{"random point, no spheres or effects", false, false},
		{"first form", true, true},
		{"first form, no spheres or effects", true, false},
	} {
		b.Run(kind.name, func(b *testing.B) {
			var sum takenBack
			for b.Loop() {
				sum = measureMistakes(b, 2000, kind.oneForm, kind.forced)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(sum.rewind/sum.cases, "by-rewind")
			b.ReportMetric(sum.now/sum.cases, "by-now")
			b.ReportMetric(sum.ifChanged/sum.cases, "by-if_changed")
			b.ReportMetric(sum.limit/sum.cases, "limit")
		})
	}
}
