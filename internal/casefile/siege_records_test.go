package casefile_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

// records are the finished plans as they first read, by number.
type records map[int][]string

// recordOf spells out all that a plan's page takes from its course.
func recordOf(plan *casefile.Plan) []string {
	lines := []string{fmt.Sprint(plan.Status, plan.Failed, plan.Givers.People(), plan.ReplacedBy)}
	if plan.Course == nil {
		return lines
	}
	lines = append(lines, fmt.Sprint(plan.Course.FinishedAt))
	for _, row := range plan.Undo {
		lines = append(lines, fmt.Sprint(plan.Course.Compensations[row.Execution]))
	}
	for _, j := range plan.Course.Judgements {
		lines = append(lines, fmt.Sprint(j.Verdict, j.Reason, j.Changes, j.At))
	}
	lines = append(lines, fmt.Sprint(plan.Course.Saved))
	redos := slices.Clone(plan.Course.Redos)
	for _, n := range slices.Sorted(maps.Keys(plan.Course.LateRedos)) {
		redos = append(redos, plan.Course.LateRedos[n])
	}
	for _, r := range redos {
		attempt := 0
		if r.Attempt != nil {
			attempt = r.Attempt.Number
		}
		lines = append(lines, fmt.Sprint(r.Fate, attempt, r.By, r.At))
	}
	return lines
}

// checkRecords requires that no event changes the record of a finished plan, and that its fates are true.
func (s *siege) checkRecords() {
	for _, plan := range s.c.Plans.All {
		if plan.Course == nil {
			continue
		}
		if first, isKept := s.records[plan.Number]; isKept {
			same(s.t, "the record of a finished plan", recordOf(plan), first)
		} else if plan.Course.HasFinished() {
			s.records[plan.Number] = recordOf(plan)
		}
		for i, r := range plan.Course.Redos {
			s.checkFate(plan, s.execution(plan.Redo[i].Execution), r)
		}
		for n, r := range plan.Course.LateRedos {
			s.checkFate(plan, s.execution(n), r)
		}
		for _, j := range plan.Course.Judgements {
			s.sawIf(j.Verdict == casefile.Stands, "stood later")
		}
	}
}

func (s *siege) checkFate(plan *casefile.Plan, old *casefile.Execution, r *casefile.Redo) {
	s.sawIf(r.Fate == casefile.FailedAgain, "redo that failed")
	s.sawIf(r.Fate == casefile.NotNeeded && !s.c.Ending.Completed, "redo that is not needed")
	if r.Attempt != nil && r.Attempt.Return().Of == nil {
		s.t.Fatalf("execution %d counts as a redo of plan %d, but was not sent back", r.Attempt.Number, plan.Number)
	}
	if r.Fate == casefile.Redone && r.Attempt.CommittedBy == "" {
		s.t.Fatalf("execution %d counts as redone, but never committed", r.Attempt.Number)
	}
	isDoneAgain := func(e *casefile.Execution) bool { return e.RedoOf == old && e.CommittedBy != "" }
	isLatest := plan == s.c.Plans.LastApplied
	if r.Fate == casefile.NotNeeded && isLatest && slices.ContainsFunc(s.c.Executions, isDoneAgain) {
		s.t.Fatalf("plan %d calls the redo of execution %d not needed, but it was done", plan.Number, old.Number)
	}
}
