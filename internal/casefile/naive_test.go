package casefile_test

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// naivePass follows the rules of "What a plan affects" in docs/recovery.md word
// for word, with sets of step IDs and field names. It shares no code with package recovery.
type naivePass struct {
	recovery.Trace
	remedy    recovery.Remedy
	pinned    map[int]bool
	corrected map[int][]string // the fields that are replaced at each step

	affected map[int]bool
	setAgain map[int]bool // the steps whose rules set their fields again

	// What one sweep carries.
	dirty                      map[string]bool
	afterChange, afterDecision bool
}

func newNaivePass(trace recovery.Trace, remedy recovery.Remedy) *naivePass {
	return &naivePass{
		Trace: trace, remedy: remedy, pinned: map[int]bool{}, corrected: map[int][]string{},
		affected: map[int]bool{}, setAgain: map[int]bool{},
	}
}

// checkAgainstNaivePass holds a plan against the manual. One that
// redid more would repeat unaffected work, and one that redid less would keep bad work.
func checkAgainstNaivePass(
	t failer, c *casefile.Case, in *casefile.Incident, req casefile.PlanRequest, plan *casefile.Plan,
) {
	p := newNaivePass(c.Run.Trace(), req.Remedy)
	for _, n := range req.Keep {
		p.pinned[c.Executions[n-1].ID] = true
	}
	writers := map[string]int{}
	if req.Remedy == recovery.Correct {
		writers = p.correct(in, c.Checker().Values(req.Fields, nil))
	}
	for _, s := range p.Steps[1:] {
		isSubject := in.Step != nil && s.ID == in.Step.ID
		isPoint := req.Point != 0 && s.Number == req.Point
		isDismissed := req.Remedy == recovery.Retry && s.State != recovery.Aborted
		isRedone := isSubject && !isDismissed && !req.Remedy.Commits()
		p.affectIf(s.ID, req.Remedy == recovery.Cancel || isPoint || isRedone)
	}
	p.run()
	for _, s := range p.Steps {
		p.affectIf(s.ID, s.State == recovery.SetAside)
	}

	want := p.plan(plan.SetAside)
	if len(plan.SetAside) > 0 && plan.Timing != recovery.IfChanged && len(plan.Redo) > 0 && !req.Remedy.Commits() {
		same(t, "whether a plan that undoes now, and leaves steps set aside, is a dismissal", in.IsAbort() || req.Point != 0, false)
	}
	same(t, "the steps that are set aside", fmt.Sprint(plan.SetAside), fmt.Sprint(want.setAside))
	same(t, "the corrected writers", fmt.Sprint(plan.Writers), fmt.Sprint(writers))
	same(t, "the steps that leave the trace", fmt.Sprint(plan.Affected), fmt.Sprint(want.leave))
	same(t, "the writes that are worked out again", fmt.Sprint(plan.Cleared), fmt.Sprint(want.reworked))
	same(t, "the steps whose rules set again", fmt.Sprint(plan.SetAgain), fmt.Sprint(want.setAgain))
	var redo []int
	for _, row := range plan.Redo {
		redo = append(redo, row.Execution)
	}
	same(t, "the redo set", redo, want.redo)
}

// naiveReachOfGuesses returns the steps that would be affected if every guess were wrong.
func naiveReachOfGuesses(trace recovery.Trace) map[int]bool {
	p := newNaivePass(trace, recovery.Correct)
	for _, s := range trace.Steps {
		if s.Provisional {
			p.corrected[s.ID] = s.MayWrite
		}
	}
	p.run()
	return p.affected
}

// correct returns the writer of each field that gets another value. A correction that changes none is a retry.
func (p *naivePass) correct(in *casefile.Incident, fields versioning.Values) map[string]int {
	writers := map[string]int{}
	for field, v := range fields {
		if writer := p.writer(in, field); !cmp.Or(writer.Wrote[field], writer.Withheld[field]).Equal(v) {
			writers[field] = writer.ID
			p.corrected[writer.ID] = append(p.corrected[writer.ID], field)
		}
	}
	if len(writers) == 0 {
		p.remedy = recovery.Retry
	}
	return writers
}

// writer returns the step that is blamed for a field, or else the one that
// the failed step got it from, or else its last writer.
func (p *naivePass) writer(in *casefile.Incident, field string) recovery.Step {
	byID := map[int]recovery.Step{}
	last, isWritten := p.Steps[0], false
	for _, s := range p.Steps {
		byID[s.ID] = s
		if _, wrote := s.Wrote[field]; wrote {
			last, isWritten = s, true
		} else if _, withholds := s.Withheld[field]; withholds && !isWritten {
			last = s
		}
	}
	if in.Blamed != nil && in.Blamed.InTrace() && slices.Contains(in.Suspects, field) {
		return byID[in.Blamed.ID]
	}
	if in.Step != nil {
		for _, read := range byID[in.Step.ID].Reads {
			if source, counts := byID[read.Source]; counts && read.Field == field {
				return source
			}
		}
	}
	return last
}

func (p *naivePass) affectIf(id int, holds bool) {
	if holds && !p.pinned[id] {
		p.affected[id] = true
	}
}

// run repeats the rules until they add nothing.
func (p *naivePass) run() {
	for size := -1; size != len(p.affected)+len(p.setAgain); {
		size = len(p.affected) + len(p.setAgain)
		p.sweep()
		p.followSpheres()
		p.followCompensations()
	}
}

func (p *naivePass) sweep() {
	p.dirty = map[string]bool{}
	p.afterChange, p.afterDecision = false, false
	for _, s := range p.Steps {
		p.affectIf(s.ID, p.readDirtyField(s) || p.affected[s.Under] || p.affected[s.Cause])
		p.affectIf(s.ID, s.Stray && (p.afterDecision || p.followsAffectedAbort(s)))
		p.affectIf(s.ID, slices.ContainsFunc(p.Steps, func(since recovery.Step) bool {
			return s.Since != 0 && since.ID == s.Since && p.affected[since.Under]
		}))
		p.followRules(s)
		for field := range s.Wrote {
			p.dirty[field] = p.affected[s.ID]
		}
		if p.affected[s.ID] {
			p.makeDirty(s.MayWrite)
			p.afterDecision = p.afterDecision || s.Kind == recovery.Decision
		}
		p.makeDirty(p.corrected[s.ID])
		p.afterChange = p.afterChange || p.affected[s.ID] || len(p.corrected[s.ID]) > 0
		p.followRules(s)
	}
}

func (p *naivePass) makeDirty(fields []string) {
	for _, field := range fields {
		p.dirty[field] = true
	}
}

func (p *naivePass) isDirty(field string) bool {
	isRacedAgain := p.afterChange && p.remedy != recovery.Retry && slices.Contains(p.Conflicted, field)
	return p.dirty[field] || isRacedAgain
}

// readDirtyField also counts a value whose writer changes, although something overwrote it while the step ran.
func (p *naivePass) readDirtyField(s recovery.Step) bool {
	return slices.ContainsFunc(s.Reads, func(read recovery.Read) bool {
		writerChanges := p.affected[read.Source] || slices.Contains(p.corrected[read.Source], read.Field)
		return (p.isDirty(read.Field) || writerChanges) && !slices.Contains(s.Accepted, read.Field)
	})
}

// followsAffectedAbort reports whether an engine went on to a step from a failure that is redone.
func (p *naivePass) followsAffectedAbort(s recovery.Step) bool {
	return slices.ContainsFunc(p.Steps, func(abort recovery.Step) bool {
		return abort.State == recovery.Aborted && abort.ID < s.ID && p.affected[abort.ID]
	})
}

// followRules undoes what a step's rules set with the step, or when something that they read is dirty.
func (p *naivePass) followRules(s recovery.Step) {
	if s.Remade == recovery.WithCause {
		p.affectIf(s.ID, p.setAgain[s.Cause])
		if p.affected[s.ID] {
			p.setAgain[s.Cause] = true
		}
	}
	if len(s.Rules.Writes) > 0 && (p.affected[s.ID] || slices.ContainsFunc(s.Rules.Reads, p.isDirty)) {
		p.setAgain[s.ID] = true
	}
	if p.setAgain[s.ID] {
		p.makeDirty(s.Rules.Writes)
	}
}

func (p *naivePass) followSpheres() {
	for _, a := range p.Steps {
		if a.Activity == nil || !p.affected[a.ID] || (a.State != recovery.Committed && p.remedy != recovery.Rollback) {
			continue
		}
		for _, b := range p.Steps {
			hasB := func(name string) bool { return b.Activity != nil && slices.Contains(b.Activity.Spheres, name) }
			p.affectIf(b.ID, slices.ContainsFunc(a.Activity.Spheres, hasB))
		}
	}
}

// followCompensations redoes an execution and what may have compensated it, after a change anywhere up to that.
func (p *naivePass) followCompensations() {
	hasChanged := false
	for _, s := range p.Steps {
		hasChanged = hasChanged || (p.affected[s.ID] && s.State == recovery.Committed)
		if len(s.Compensates) > 0 && (s.Acted || s.State == recovery.Started) {
			p.affectIf(s.ID, hasChanged)
			for _, id := range s.Compensates {
				p.affectIf(id, hasChanged)
			}
		}
	}
}

// naivePlan has step IDs, except that redo has the numbers of executions.
type naivePlan struct{ leave, setAside, reworked, setAgain, redo []int }

// plan takes the plan's word for which of the affected steps can wait. The siege sees whether they could.
func (p *naivePass) plan(setAside []int) (plan naivePlan) {
	goesOn := p.remedy != recovery.Cancel
	for _, s := range p.Steps {
		switch {
		case !p.affected[s.ID] || slices.Contains(setAside, s.ID):
			if p.affected[s.ID] {
				plan.setAside = append(plan.setAside, s.ID)
			}
			if goesOn && p.setAgain[s.ID] {
				plan.setAgain = append(plan.setAgain, s.ID)
			}
		case goesOn && s.Remade == recovery.InPlace:
			plan.reworked = append(plan.reworked, s.ID)
		default:
			plan.leave = append(plan.leave, s.ID)
			if goesOn && s.Kind == recovery.Execution {
				plan.redo = append(plan.redo, s.Number)
			}
		}
	}
	return plan
}
