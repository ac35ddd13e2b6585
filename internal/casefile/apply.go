package casefile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// PlanApplied records an approval. Folding it carries out the plan's recorded sets, and never plans again.
type PlanApplied struct {
	Plan                 int  `json:"plan"`
	AcceptedIrreversible bool `json:"accepted_irreversible,omitempty"`
}

// Type implements [Fact].
func (*PlanApplied) Type() string { return "plan.applied" }

// Apply implements [Fact].
func (f *PlanApplied) Apply(c *Case, e Event) error {
	plan, err := c.Plans.Get(f.Plan)
	if err != nil {
		return err
	}
	a := application{c: c, plan: plan, event: e, incident: c.Incidents.All[plan.Incident-1]}
	if err := a.findSteps(); err != nil {
		return err
	}
	plan.decide(c, Applied, e)
	plan.AppliedIn = e.Seq
	c.Plans.LastApplied = plan
	c.Run.Revise() // even a dismissal overtakes the other plans
	return a.carryOut()
}

// application is one plan while it is being applied.
type application struct {
	c        *Case
	plan     *Plan
	event    Event
	incident *Incident

	affected, setAside, cleared, stops []*enact.Step
}

// findSteps fails if the plan names anything that the case lacks.
func (a *application) findSteps() (err error) {
	for _, row := range slices.Concat(a.plan.takenBack(), a.plan.Keep, a.plan.IfChanged) {
		if _, err := a.c.Execution(row.Execution); err != nil {
			return err
		}
	}
	for _, id := range a.plan.Writers {
		if a.c.Run.Step(id) == nil {
			return fmt.Errorf("there is no step %d", id)
		}
	}
	if _, err := a.c.Run.StepsWith(a.plan.SetAgain); err != nil {
		return err
	}
	if a.affected, err = a.c.Run.StepsWith(a.plan.Affected); err != nil {
		return err
	}
	if a.setAside, err = a.c.Run.StepsWith(a.plan.SetAside); err != nil {
		return err
	}
	if a.stops, err = a.c.Run.StepsWith(a.plan.Stops); err != nil {
		return err
	}
	a.cleared, err = a.c.Run.StepsWith(a.plan.Cleared)
	return err
}

func (a *application) carryOut() error {
	c, plan := a.c, a.plan
	oldSteps := c.Run.Steps()
	if plan.mapping != nil {
		c.Definitions.switchTo(plan.Edition.Version, plan.mapping, a.event, a.affected)
	}
	plan.Course = &Course{Compensations: map[int]*Compensation{}, Saved: plan.Saving}
	rewinds := a.rewinds()
	a.sendBack()
	a.awaitVerdicts()
	if err := a.changeTrace(rewinds); err != nil {
		return err
	}
	if plan.Remedy.Commits() {
		a.skip()
	}
	if rewinds || plan.Remedy.Commits() || a.incident.EndedRun {
		c.beginRecovery(plan, oldSteps)
	}

	c.Resolve(a.event, plan, a.resolves)
	if in := a.incident; len(in.Changes) > 0 && plan.mapping == nil && in.Step.InTrace() && !in.Step.IsSetAside() {
		in.Step.Accept(in.Changes)
	}
	if plan.mapping != nil { // even the same stored values may give other formulas
		c.Versions.add(c.Run, a.event, Version{Plan: plan.Number}, 0)
	} else {
		c.Versions.addIfChanged(c.Run, a.event, Version{Plan: plan.Number}, a.versionBeforeUndo())
	}
	for _, row := range plan.Undo {
		if row.Compensate {
			c.queueCompensation(a.executionOf(row), a.event)
		}
	}
	c.beginCourse(plan)
	return nil
}

// rewinds is false for a plan that only dismisses or skips, or undoes what was set aside. That leaves control where it is.
func (a *application) rewinds() bool {
	wasCounted := func(s *enact.Step) bool { return !s.IsSetAside() }
	return a.plan.mapping != nil || len(a.plan.Writers) > 0 || slices.ContainsFunc(slices.Concat(a.affected, a.setAside), wasCounted)
}

// sendBack tells each execution that leaves the trace which plan took it out, and why.
func (a *application) sendBack() {
	guesswork := a.c.Run.Guesses().Guesswork()
	for _, row := range a.plan.takenBack() {
		a.executionOf(row).sendBack(a.plan, row.Reason, guesswork, a.event)
	}
	for _, s := range a.affected {
		if s.Kind == recovery.Execution { // a cancel has no row for one that leaves nothing to undo
			x := a.c.ExecutionOf(s)
			x.judge(Undone, cmp.Or(x.SentBackFor, "The case is cancelled."), nil, a.event)
		}
	}
	for _, row := range slices.Backward(a.plan.Redo) {
		a.c.vacancies.add(a.executionOf(row), a.event)
	}
}

// awaitVerdicts begins a judgement of each execution that the plan is the first to set aside.
func (a *application) awaitVerdicts() {
	for _, s := range a.setAside {
		if s.Kind == recovery.Execution && !s.IsSetAside() {
			a.c.ExecutionOf(s).judgement = &Judgement{Verdict: Unjudged, plan: a.plan}
		}
	}
}

func (a *application) changeTrace(rewinds bool) error {
	run := a.c.Run
	for _, row := range a.plan.Keep {
		if x := a.executionOf(row); row.Pinned && (rewinds || x.IsSetAside() || slices.Contains(a.incident.Undermined, x.Step)) {
			x.Pin(row.Accepted)
			x.judge(Stands, row.Reason, nil, a.event)
			run.Aside().Restore([]*enact.Step{x.Step})
		}
	}
	if !rewinds {
		return run.Aside().Undo(a.affected)
	}
	corrections := map[int]versioning.Values{}
	for field, id := range a.plan.Writers {
		if corrections[id] == nil {
			corrections[id] = versioning.Values{}
		}
		corrections[id][field] = a.plan.Fields[field]
	}
	for id, values := range corrections {
		run.Step(id).Correct(values)
	}
	for _, field := range a.plan.Unwritten {
		if id, isCorrected := a.plan.Writers[field]; isCorrected {
			run.Step(id).Unwrite([]string{field})
		}
	}
	for _, s := range a.cleared {
		if err := s.Clear(); err != nil {
			return err
		}
	}
	run.Rewind(a.affected, a.setAside)
	for _, s := range a.stops {
		run.Stops().Add(s)
	}
	return nil
}

// skip counts the aborted execution as committed. Given outputs are a sign that it did act,
// and one that is deferred is still expected to.
func (a *application) skip() {
	c, plan := a.c, a.plan
	x := c.ExecutionOf(a.incident.Step)
	x.Skipped = true
	x.SkippedBy = plan
	c.Run.Commit(x.Step, plan.Fields, x.Acted || len(plan.Fields) > 0 || plan.Remedy == recovery.Defer)
	if plan.Remedy == recovery.Defer {
		c.Run.Guesses().SetProvisional(x.Step, true)
		x.Deadline = plan.Deadline
	}
	if len(plan.Fields) > 0 {
		x.version = c.Versions.add(c.Run, a.event, Version{Execution: x.Number, Plan: plan.Number}, 0)
	}
}

// resolves reports whether an open incident is over once the plan is applied.
func (a *application) resolves(in *Incident) bool {
	about := in.about()
	isTakenBack := slices.Contains(a.affected, about) || slices.Contains(a.cleared, about)
	return in == a.incident || a.plan.Remedy == recovery.Cancel || isTakenBack
}

// versionBeforeUndo returns the version before the earliest write that the plan undoes, or 0.
func (a *application) versionBeforeUndo() (before int) {
	for _, row := range a.plan.Undo {
		if made := a.executionOf(row).version; made > 0 && (before == 0 || made-1 < before) {
			before = made - 1
		}
	}
	return before
}

func (a *application) executionOf(row PlanRow) *Execution { return a.c.Executions[row.Execution-1] }
