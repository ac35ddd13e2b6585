package casefile_test

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// checkAgainstNaivePass holds a plan's redo set against the rules of the manual,
// followed word for word. A plan that redid more would repeat unaffected work.
func checkAgainstNaivePass(t failer, c *casefile.Case, in *casefile.Incident, req casefile.PlanRequest, plan *casefile.Plan) {
	if req.Remedy == recovery.Cancel || req.Remedy.Commits() {
		same(t, "the redo set", len(plan.Redo), 0)
		return
	}
	trace, affected := c.Run.Trace().Steps, map[int]bool{}
	if in.Step != nil {
		affected[in.Step.ID] = true
	}
	if req.Point != 0 {
		affected[c.Executions[req.Point-1].ID] = true
	}
	for size := -1; size != len(affected); {
		size = len(affected)
		naiveSweep(trace, affected, plan.Writers)
		naiveSpheres(trace, affected, req.Remedy)
	}

	want, got := []int{}, []int{}
	for _, s := range trace {
		if affected[s.ID] && s.Kind == recovery.Execution {
			want = append(want, s.Number)
		}
	}
	for _, row := range plan.Redo {
		got = append(got, row.Execution)
	}
	same(t, "the redo set", got, want)
}

func naiveSweep(trace []recovery.Step, affected map[int]bool, correctedAt map[string]int) {
	dirty := map[string]bool{}
	isDirty := func(read recovery.Read) bool { return dirty[read.Field] }
	for _, s := range trace {
		if affected[s.Under] || affected[s.Cause] || slices.ContainsFunc(s.Reads, isDirty) {
			affected[s.ID] = true
		}
		for field := range s.Wrote {
			dirty[field] = affected[s.ID]
		}
		for _, field := range s.MayWrite {
			dirty[field] = dirty[field] || affected[s.ID]
		}
		for field, id := range correctedAt {
			dirty[field] = dirty[field] || id == s.ID
		}
	}
}

func naiveSpheres(trace []recovery.Step, affected map[int]bool, remedy recovery.Remedy) {
	for _, a := range trace {
		if a.Activity == nil || !affected[a.ID] || (a.State != recovery.Committed && remedy != recovery.Rollback) {
			continue
		}
		for _, b := range trace {
			hasB := func(name string) bool { return b.Activity != nil && slices.Contains(b.Activity.Spheres, name) }
			if slices.ContainsFunc(a.Activity.Spheres, hasB) {
				affected[b.ID] = true
			}
		}
	}
}
