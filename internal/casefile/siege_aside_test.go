package casefile_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// asides is what the siege remembers in order to hold plans with if_changed to their promise.
type asides struct {
	// under has the decision that each step was under, as of the last plan that found it in the trace.
	under map[int]int
	// blamed and pinned are the executions that an incident or an operator has singled out.
	blamed, pinned map[int]bool
	// looked are the undone executions that have been looked at. mustDiffer has those for which
	// only other inputs are an excuse, with the number of the plan that had last been applied.
	looked     map[int]bool
	mustDiffer map[int]int
}

func newAsides() asides {
	return asides{map[int]int{}, map[int]bool{}, map[int]bool{}, map[int]bool{}, map[int]int{}}
}

// anyTiming mostly sets work aside, where the case can take that.
func (s *siege) anyTiming() recovery.Timing {
	if !s.c.Kept.MaySetAside() {
		return ""
	}
	return pick(s, []recovery.Timing{recovery.IfChanged, recovery.Now, recovery.IfChanged, ""})
}

// noteApproval is for a plan that is about to be applied.
func (s *siege) noteApproval(plan *casefile.Plan) {
	for _, step := range s.c.Run.Trace().Steps {
		s.asides.under[step.ID] = step.Under
	}
	if blamed := s.c.Incidents.All[plan.Incident-1].Blamed; blamed != nil {
		s.asides.blamed[blamed.Number] = true
	}
	for _, row := range plan.Keep {
		s.asides.pinned[row.Execution] = s.asides.pinned[row.Execution] || row.Pinned
		s.sawIf(row.Reason == "Its inputs come out the same.", "stood at the approval")
	}
	if !s.c.Run.Aside().IsEmpty() {
		s.sawIf(plan.Timing == recovery.IfChanged, "plan that leaves work set aside")
		s.sawIf(len(plan.SetAside) == 0, "plan that undoes what was set aside")
	}
}

// checkApprovalIsAsPreviewed follows an approval. queued is how many compensations were due before it.
func (s *siege) checkApprovalIsAsPreviewed(plan *casefile.Plan, queued int) {
	if s.c.Ending.Cancelled {
		return
	}
	var listed, standing, compensated, due []int
	for _, row := range plan.Keep {
		listed = append(listed, row.Execution)
		same(s.t, "whether a kept execution is set aside", s.execution(row.Execution).IsSetAside(), false)
	}
	for i, row := range plan.IfChanged {
		listed = append(listed, row.Execution)
		hasReturned := row.Irreversible && plan.Course.Judgements[i].Reason != ""
		same(s.t, "whether a row of if_changed is set aside", s.execution(row.Execution).IsSetAside(), !hasReturned)
	}
	for _, e := range s.c.Executions {
		if e.InTrace() && e.State != recovery.Aborted && e.SkippedBy != plan {
			standing = append(standing, e.Number)
		}
	}
	slices.Sort(listed)
	same(s.t, "the executions that the approval left in the trace", standing, listed)
	for _, row := range plan.Undo {
		if row.Compensate {
			compensated = append(compensated, row.Execution)
		}
	}
	for _, e := range s.c.Queue[queued:] {
		due = append(due, e.Number)
	}
	same(s.t, "the compensations that the approval asked for", due, compensated)
}

// checkNothingIsBuiltOn requires that no compensable effect which stands was built on one that is about to go.
func (s *siege) checkNothingIsBuiltOn(e *casefile.Execution) {
	for n := range s.effects.standing {
		other := s.execution(n)
		cameLate := other.Late != nil
		if other.Activity().Effect == process.Compensable && !cameLate && s.foundations(other.Step, s.asides.pinned)[e.Step] {
			s.t.Fatalf("execution %d is compensated, although execution %d was built on it and stands", e.Number, n)
		}
	}
}

// foundations returns the steps whose values a step read, directly or through others. A pin cuts that off.
func (s *siege) foundations(step *enact.Step, pinned map[int]bool) map[*enact.Step]bool {
	found := map[*enact.Step]bool{}
	for todo := []*enact.Step{step}; len(todo) > 0; todo = todo[1:] {
		if pinned[todo[0].Number] {
			continue
		}
		for _, field := range s.world.Definition.Fields {
			wasRead := todo[0].ReportedReads() == nil || slices.Contains(todo[0].ReportedReads(), field.Key)
			if source := todo[0].Source(field.Key); wasRead && source != nil && !found[source] {
				found[source] = true
				todo = append(todo, source)
			}
		}
	}
	return found
}

// checkRedosWereNeeded requires that what a plan with if_changed has undone is redone with other inputs,
// unless it had to leave at the approval, its branch changed, or it was built on a compensated effect.
func (s *siege) checkRedosWereNeeded() {
	for _, e := range s.c.Executions {
		if e.State == recovery.Undone && !s.asides.looked[e.Number] {
			s.asides.looked[e.Number] = true
			if excuse := s.excuseFor(e); excuse == "" {
				s.asides.mustDiffer[e.Number] = s.c.Plans.LastApplied.Number
			} else if e.SentBackBy != nil && e.SentBackBy.Course.LateRedos[e.Number] != nil {
				s.seen["undone later: "+excuse]++
			}
		}
		if old := e.RedoOf; old != nil && s.asides.mustDiffer[old.Number] != 0 {
			isUndisturbed := s.asides.mustDiffer[old.Number] == s.c.Plans.LastApplied.Number && !s.writesAtAnyTime
			if isUndisturbed && e.State == recovery.Started && maps.Equal(e.Inputs, old.Inputs) {
				s.t.Fatalf("execution %d is redone with the same inputs: %s", old.Number, old.SentBackFor)
			}
			delete(s.asides.mustDiffer, old.Number)
			s.seen["redone with other inputs"]++
		}
	}
}

func (s *siege) excuseFor(e *casefile.Execution) string {
	decision := s.c.Run.Step(s.asides.under[e.ID])
	isCompensated := func(step *enact.Step) bool {
		return step.Kind == recovery.Execution && s.c.ExecutionOf(step).Compensation != nil
	}
	foundations := slices.Collect(maps.Keys(s.foundations(e.Step, nil)))
	readsRace := func(field string) bool {
		return e.Activity().Reads == nil || slices.Contains(e.Activity().Reads, field)
	}
	switch plan := e.SentBackBy; {
	case plan == nil, plan.Timing != recovery.IfChanged, plan.Point == e.Number, s.asides.blamed[e.Number]:
		return "the plan says so"
	case len(e.Activity().Spheres) > 0, e.Floats(), slices.ContainsFunc(s.c.Run.Trace().Conflicted, readsRace):
		return "it cannot wait"
	case e.Compensates != nil, slices.ContainsFunc(s.c.Executions, func(x *casefile.Execution) bool { return slices.Contains(x.Compensates, e.Step) }):
		return "it is one of a pair"
	case e.Compensation != nil && slices.ContainsFunc(foundations, isCompensated):
		return "it was built on another"
	case decision.ID != 0 && !decision.InTrace():
		return "its branch changed"
	default:
		return ""
	}
}

// remedyForReturn deals with an irreversible or pinned execution that was set aside and did not come out the same.
func (s *siege) remedyForReturn(in *casefile.Incident) request {
	s.seen[fmt.Sprint("irreversible work set aside, and then ", in.Code)]++
	if len(in.Changes) == 0 || !s.pins || !in.Step.Reached() || s.happens(2) {
		return s.redo(in.Step)
	}
	return request{PlanRequest: retry}
}

// noteAcceptance is for a plan that has been applied. If it dismisses a difference, that is as good as a pin.
func (s *siege) noteAcceptance(plan *casefile.Plan) {
	if in := s.c.Incidents.All[plan.Incident-1]; len(in.Changes) > 0 && in.Step.InTrace() {
		s.operator.accepted[in.Step.Number] = append(s.operator.accepted[in.Step.Number], in.Suspects...)
		s.seen["difference accepted"]++
	}
}
