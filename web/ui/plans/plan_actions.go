package plans

import (
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// planAction is one thing that a plan does.
type planAction struct {
	casefile.PlanRow
	// mark is empty for stopping a task that is in progress.
	mark diagram.Mark
	// fate is zero until the plan is applied.
	fate fate
}

// fate is what has come of an action. Only one that is not settled depends on the present state of the case.
type fate struct {
	kit.StatusWord
	settled bool
	// isSetback marks one that a reader of the record must not overlook.
	isSetback bool
	// end is how a redo ended, and redo its attempt if it has had one.
	end     casefile.Fate
	redo    cases.Redo
	reports []casefile.CompensationReport
	// mark shows a redo that is under way or over on the diagram.
	mark diagram.Mark
}

func pending(tone kit.Tone, label string) fate {
	return fate{StatusWord: kit.StatusWord{Label: label, Tone: tone}}
}

func settled(tone kit.Tone, label string) fate {
	f := pending(tone, label)
	f.settled = true
	f.isSetback = tone == kit.Warning || tone == kit.Danger
	return f
}

func (f fate) marked(mark diagram.Mark) fate {
	f.mark = mark
	return f
}

var redoFates = map[casefile.Fate]fate{
	casefile.Redone:       settled(kit.Success, "Redone").marked(diagram.Done),
	casefile.FailedAgain:  settled(kit.Danger, "Failed").marked(diagram.Failed),
	casefile.CutShort:     settled(kit.Warning, "Cut short"),
	casefile.SentBackAnew: settled(kit.Warning, "Stopped by a later plan"),
	casefile.NotNeeded:    settled(kit.Neutral, "Not needed"),
	casefile.Abandoned:    settled(kit.Neutral, "Case cancelled"),
}

// runOrder lists the actions as they happen: running tasks stop, results are undone last first, and the redo begins.
func (r review) runOrder() (actions []planAction) {
	add := func(row casefile.PlanRow, mark diagram.Mark, fateOf func() fate) {
		action := planAction{PlanRow: row, mark: mark}
		if r.plan.Status == casefile.Applied {
			action.fate = fateOf()
		}
		actions = append(actions, action)
	}
	for _, row := range slices.Concat(r.plan.Interrupt, r.plan.Redo) {
		if row.Interrupted {
			add(row, "", func() fate { return stopFate(row) })
		}
	}
	for _, row := range r.plan.Undo {
		add(row, diagram.Undo, func() fate { return r.undoFate(row) })
	}
	for i, row := range r.plan.Redo {
		add(row, diagram.Redo, func() fate { return r.redoFate(row, r.course.Redos[i]) })
	}
	return actions
}

func stopFate(row casefile.PlanRow) fate {
	if row.Irreversible {
		return settled(kit.Warning, "Stopped, but may have taken effect")
	}
	return settled(kit.Success, "Stopped")
}

func (r review) undoFate(row casefile.PlanRow) fate {
	switch {
	case row.EffectUnknown:
		return settled(kit.Success, "Undone, but for any effect")
	case row.Irreversible:
		return settled(kit.Danger, "Effect not taken back")
	case !row.Compensate:
		return settled(kit.Success, "Undone")
	}
	compensation := r.course.Compensations[row.Execution]
	f := r.compensationFate(row, compensation.Result)
	f.reports = compensation.Reports
	return f
}

func (r review) compensationFate(row casefile.PlanRow, result casefile.Result) fate {
	switch {
	case result == casefile.Done:
		return settled(kit.Success, "Compensated")
	case result == casefile.Waived:
		return settled(kit.Warning, "Compensation waived")
	case result == casefile.Failed:
		return pending(kit.Danger, "Compensation failed")
	case slices.Index(r.State.PendingCompensations, row.Execution) == 0:
		return pending(kit.Warning, "Compensation due")
	default:
		return pending(kit.Neutral, "Compensation queued")
	}
}

func (r review) redoFate(row casefile.PlanRow, redo cases.Redo) (f fate) {
	switch {
	case redo.Fate != "":
		f = redoFates[redo.Fate]
	case redo.Attempt != 0:
		f = pending(kit.Accent, "In progress").marked(diagram.Running)
	case slices.Contains(r.State.Ready, row.Activity):
		f = pending(kit.Accent, "Ready").marked(diagram.Ready)
	case r.State.Status == casefile.Resuming:
		f = pending(kit.Warning, "Waiting for the engine")
	default:
		f = pending(kit.Neutral, "Waiting")
	}
	f.end = redo.Fate
	if redo.Attempt != 0 { // without one, nobody did anything to this task
		f.redo = redo
	}
	return f
}

// settled counts the actions that are over, among those that match.
func (r review) settled(match func(planAction) bool) (done, all int) {
	actions := kit.Where(r.allActions(), match)
	return len(kit.Where(actions, func(a planAction) bool { return a.fate.settled })), len(actions)
}

// setbacks sums up the actions that did not simply go through, but for the irreversible ones, which were accepted.
func (r review) setbacks() string {
	var phrases []string
	for _, row := range r.aside {
		if row.verdict.isSetback {
			phrases = append(phrases, r.TitleFor(row.Activity, row.Item)+": "+strings.ToLower(row.verdict.Label))
		}
	}
	for _, a := range r.allActions() {
		if a.fate.isSetback && (!a.Irreversible || a.mark == diagram.Redo) {
			phrases = append(phrases, r.TitleFor(a.Activity, a.Item)+": "+strings.ToLower(a.fate.Label))
		}
	}
	return kit.Few(phrases)
}

// isUnderWay reports whether the plan is applied and some of it is still to do.
func (r review) isUnderWay() bool {
	return r.plan.Status == casefile.Applied && r.course.FinishedAt == nil
}

// marks shows the plan, and while it is under way how far the redo has come.
func (r review) marks() map[string]diagram.Mark {
	certain := r.plan
	certain.IfChanged = nil
	marks := caseview.PlanMarks(certain, r.course.Failed)
	for _, row := range r.aside {
		marks[row.Activity] = diagram.Gravest([]diagram.Mark{marks[row.Activity], row.mark()})
	}
	if !r.isUnderWay() {
		return marks
	}
	owed := r.owed()
	for _, a := range slices.Backward(r.allActions()) {
		if a.fate.mark != "" && (a.fate.mark != diagram.Done || !owed[a.Activity]) {
			marks[a.Activity] = a.fate.mark
		}
	}
	return marks
}

// owed has the activities of which something is yet to be settled.
func (r review) owed() map[string]bool {
	owed := map[string]bool{}
	for _, a := range r.allActions() {
		owed[a.Activity] = owed[a.Activity] || !a.fate.settled
	}
	for _, row := range r.aside {
		owed[row.Activity] = owed[row.Activity] || !row.verdict.settled
	}
	return owed
}
