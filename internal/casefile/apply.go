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
	plan.decide(Applied, e)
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

	affected, cleared, stops []*enact.Step
}

// findSteps fails if the plan names anything that the case lacks.
func (a *application) findSteps() (err error) {
	for _, row := range append(a.plan.takenBack(), a.plan.Keep...) {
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
	if a.stops, err = a.c.Run.StepsWith(a.plan.Stops); err != nil {
		return err
	}
	a.cleared, err = a.c.Run.StepsWith(a.plan.Cleared)
	return err
}

func (a *application) carryOut() error {
	c, plan := a.c, a.plan
	oldSteps := c.Run.Steps()
	// A plan that only dismisses or skips leaves control where it is.
	rewinds := len(a.affected) > 0 || len(plan.Writers) > 0
	if rewinds {
		a.sendBack()
		if err := a.rewind(); err != nil {
			return err
		}
	}
	if plan.Remedy.Commits() {
		a.skip()
	}
	if rewinds || plan.Remedy.Commits() {
		c.beginRecovery(plan, oldSteps)
	}

	c.resolve(a.event, plan, a.resolves)
	c.Versions.addIfChanged(c.Run, a.event, Version{Plan: plan.Number}, a.versionBeforeUndo())
	for _, row := range plan.Undo {
		if row.Compensate {
			c.queueCompensation(a.executionOf(row), a.event)
		}
	}
	c.beginCourse(plan)
	return nil
}

// sendBack tells each execution that leaves the trace which plan took it out, and why.
func (a *application) sendBack() {
	guesswork := a.c.Run.Guesswork()
	for _, row := range a.plan.takenBack() {
		x := a.executionOf(row)
		x.lastMarks = x.marksIn(guesswork)
		x.SentBackBy = a.plan
		x.SentBackFor = row.Reason
		if x.State == recovery.Started {
			x.EndedAt = a.event.OccurredAt
		}
	}
	for _, row := range slices.Backward(a.plan.Redo) {
		a.c.vacancies.add(a.executionOf(row), a.event)
	}
}

func (a *application) rewind() error {
	run := a.c.Run
	for field, id := range a.plan.Writers {
		run.Step(id).Correct(versioning.Values{field: a.plan.Fields[field]})
		if slices.Contains(a.plan.Unwritten, field) {
			run.Step(id).Unwrite([]string{field})
		}
	}
	for _, row := range a.plan.Keep {
		if row.Pinned {
			a.executionOf(row).Pin(row.Accepted)
		}
	}
	for _, s := range a.cleared {
		if err := s.Clear(); err != nil {
			return err
		}
	}
	run.Rewind(a.affected)
	for _, s := range a.stops {
		run.StopAt(s)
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
		c.Run.SetProvisional(x.Step, true)
		x.Deadline = plan.Deadline
	}
	if len(plan.Fields) > 0 {
		x.version = c.Versions.add(c.Run, a.event, Version{Execution: x.Number, Plan: plan.Number}, 0)
	}
}

// resolves reports whether an open incident is over once the plan is applied.
func (a *application) resolves(in *Incident) bool {
	about := cmp.Or(in.Step, in.Blamed)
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
