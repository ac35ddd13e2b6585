package casefile_test

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// checkAgainstNaivePass holds a plan's redo set against the rules of the manual,
// followed word for word. A plan that redid more would repeat unaffected work.
func checkAgainstNaivePass(t failer, c *casefile.Case, in *casefile.Incident, req casefile.PlanRequest, plan *casefile.Plan) {
	if req.Remedy == recovery.Cancel || req.Remedy.Commits() {
		same(t, "the redo set", len(plan.Redo), 0)
		return
	}
	affected := map[*process.Step]bool{}
	if in.Step != nil {
		affected[in.Step] = true
	}
	if req.Point != 0 {
		affected[c.Executions[req.Point-1].Step] = true
	}
	for size := -1; size != len(affected); {
		size = len(affected)
		naiveSweep(c.Run, affected, plan.Writers)
		naiveSpheres(c.Run.Trace(), affected, req.Remedy)
	}

	want, got := []int{}, []int{}
	for _, s := range c.Run.Trace() {
		if affected[s] && s.Kind == process.Execution {
			want = append(want, s.Number)
		}
	}
	for _, row := range plan.Redo {
		got = append(got, row.Execution)
	}
	same(t, "the redo set", got, want)
}

func naiveSweep(run *process.Run, affected map[*process.Step]bool, correctedAt map[string]int) {
	dirty := map[string]bool{}
	for _, s := range append([]*process.Step{run.Origin()}, run.Trace()...) {
		if affected[s.Under] || affected[s.Cause] || slices.ContainsFunc(run.Reads(s), func(field string) bool { return dirty[field] }) {
			affected[s] = true
		}
		for field := range s.Writes() {
			dirty[field] = affected[s]
		}
		for _, field := range run.MayWrite(s) {
			dirty[field] = dirty[field] || affected[s]
		}
		for field, id := range correctedAt {
			dirty[field] = dirty[field] || id == s.ID
		}
	}
}

func naiveSpheres(trace []*process.Step, affected map[*process.Step]bool, remedy recovery.Remedy) {
	for _, a := range trace {
		for _, b := range trace {
			pulls := affected[a] && (a.State == process.Committed || remedy == recovery.Rollback)
			if pulls && slices.ContainsFunc(a.Activity().Spheres, func(name string) bool { return slices.Contains(b.Activity().Spheres, name) }) {
				affected[b] = true
			}
		}
	}
}
