package casefile_test

import (
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func (s *rowSiege) checkOutcome() {
	document, calls := s.model.cleanRun(s.truth)
	same(s.t, "the document", nested(s.c.Process, s.c.Run.Document().Whole()), document)
	for _, stored := range s.c.Versions.History.From(s.c.Versions.History.Len()) {
		same(s.t, "the last version", nested(s.c.Process, s.c.Process.Schema().Derive(stored)), document)
	}
	standing, effects, owed := map[call]int{}, map[call]int{}, map[call]int{}
	for _, e := range s.c.Executions {
		if e.InTrace() {
			standing[s.callOf(e)]++
		}
	}
	for _, made := range s.effects {
		effects[made]++
	}
	for made, times := range calls {
		if s.model.jobs[made.activity].Effect == process.Compensable {
			owed[made] = times
		}
	}
	same(s.t, "the executions that stand", standing, calls)
	same(s.t, "the effects that stand", effects, owed)
	s.checkEconomy(calls)
	checkEventsFoldBack(s.t, s.c, s.events())
}

// checkEconomy holds a single plan with if_changed to undoing nothing that a clean run has, but for its point.
func (s *rowSiege) checkEconomy(calls map[call]int) {
	for _, plan := range s.c.Plans.All {
		if plan.Course == nil {
			continue
		}
		for i, row := range plan.IfChanged {
			if j := plan.Course.Judgements[i]; row.Item != "" && j.Verdict == casefile.Stands {
				s.seen["row stood"]++
			} else if row.Item != "" && len(j.Changes) == 0 {
				s.seen["row gone"]++
			}
		}
	}
	plans, m := s.c.Plans.All, s.model
	if len(plans) != 1 || m.hasEffects || m.hasLoop {
		return
	}
	if plans[0].Timing != recovery.IfChanged {
		s.checkOtherRowsAreKept(plans[0])
		return
	}
	s.seen["no more undone than had to be"]++
	for _, e := range s.c.Executions {
		sharesField := m.jobs[e.Node()].Sequential || (m.underEngine && m.hasRule) // so that the order of the rows counts
		if e.State == recovery.Undone && e.Number != plans[0].Point && calls[s.callOf(e)] > 0 && !sharesField {
			s.t.Fatalf("execution %d was undone, although a clean run has it: %s", e.Number, e.SentBackFor)
		}
	}
}

// checkOtherRowsAreKept holds a correction of one row to sparing the other rows of a first job that reads nothing else.
func (s *rowSiege) checkOtherRowsAreKept(plan *casefile.Plan) {
	first := s.model.body.parts[1].job
	isShared := func(name string) bool { return !strings.HasPrefix(name, "t.") }
	if plan.Remedy != recovery.Correct || first == nil || slices.ContainsFunc(first.Reads, isShared) || plan.Writers["rate"] != 0 {
		return
	}
	for _, row := range plan.Redo {
		isCorrected := func(key string) bool { return strings.HasPrefix(key, "t["+row.Item+"]") }
		hasFailed := s.c.Executions[row.Execution-1].State == recovery.Aborted
		if row.Activity == first.Key && row.Item != "" && !hasFailed && !slices.ContainsFunc(plan.Fields.Keys(), isCorrected) {
			s.t.Fatalf("execution %d is redone for another row's sake: %s", row.Execution, row.Reason)
		}
	}
}
