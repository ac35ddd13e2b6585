package plans

import (
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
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

// fate is what has come of an action.
type fate struct {
	kit.StatusWord
	settled  bool
	by, note string
	at       time.Time
	// redo is the execution that did it again, or 0.
	redo int
	// mark shows a redo that is under way or done on the diagram.
	mark diagram.Mark
}

// runOrder lists the actions as they happen: running tasks stop, results are undone last first, and then the redo begins.
func (r review) runOrder() (actions []planAction) {
	atOnce := func(word string) fate {
		return fate{StatusWord: kit.StatusWord{Label: word, Tone: kit.Success}, settled: true}
	}
	add := func(row casefile.PlanRow, mark diagram.Mark, f fate) {
		if r.plan.Status != casefile.Applied {
			f = fate{}
		}
		actions = append(actions, planAction{row, mark, f})
	}
	for _, row := range slices.Concat(r.plan.Interrupt, kit.Where(r.plan.Redo, func(row casefile.PlanRow) bool { return row.Interrupted })) {
		add(row, "", atOnce("Stopped"))
	}
	for _, row := range r.plan.Undo {
		if c := r.course.Compensations[row.Execution]; c != nil && row.Compensate {
			add(row, diagram.Undo, r.compensationFate(row, *c))
		} else {
			add(row, diagram.Undo, atOnce("Undone"))
		}
	}
	for _, row := range r.plan.Redo {
		add(row, diagram.Redo, r.redoFate(row))
	}
	return actions
}

func (r review) compensationFate(row casefile.PlanRow, c cases.Compensation) fate {
	f := fate{by: c.By, at: c.At, note: c.Note}
	switch {
	case c.Result == casefile.Done:
		f.StatusWord, f.settled = kit.StatusWord{Label: "Compensated", Tone: kit.Success}, true
	case c.Result == casefile.Waived:
		f.StatusWord, f.settled = kit.StatusWord{Label: "Compensation waived", Tone: kit.Warning}, true
	case c.Result == casefile.Failed:
		f.StatusWord = kit.StatusWord{Label: "Compensation failed", Tone: kit.Danger}
	case slices.Index(r.State.PendingCompensations, row.Execution) == 0:
		return fate{StatusWord: kit.StatusWord{Label: "Compensation due", Tone: kit.Warning}}
	default:
		return fate{StatusWord: kit.StatusWord{Label: "Compensation queued", Tone: kit.Neutral}}
	}
	return f
}

func (r review) redoFate(row casefile.PlanRow) fate {
	e := r.course.Redone[row.Execution]
	f := fate{by: e.Assignee, at: e.StartedAt, redo: e.ID}
	if e.EndedAt != nil {
		f.at = *e.EndedAt
	}
	switch {
	case e.State == recovery.Committed || e.State == recovery.Undone:
		f.StatusWord, f.settled, f.mark = kit.StatusWord{Label: "Redone", Tone: kit.Success}, true, diagram.Done
	case r.State.Status == casefile.Completed:
		return fate{StatusWord: kit.StatusWord{Label: "Not needed", Tone: kit.Neutral}, settled: true}
	case r.State.Status == casefile.Cancelled:
		return fate{StatusWord: kit.StatusWord{Label: "Case cancelled", Tone: kit.Neutral}, settled: true}
	case e.State == recovery.Started:
		f.StatusWord, f.mark = kit.StatusWord{Label: "In progress", Tone: kit.Accent}, diagram.Running
	case slices.Contains(r.State.Ready, row.Activity):
		return fate{StatusWord: kit.StatusWord{Label: "Ready", Tone: kit.Accent}, mark: diagram.Ready}
	case e.State == recovery.Aborted:
		f.StatusWord, f.mark = kit.StatusWord{Label: "Failed", Tone: kit.Danger}, diagram.Failed
	case r.State.Status == casefile.Resuming:
		return fate{StatusWord: kit.StatusWord{Label: "Waiting for the engine", Tone: kit.Warning}}
	default:
		return fate{StatusWord: kit.StatusWord{Label: "Waiting", Tone: kit.Neutral}}
	}
	return f
}

// settled counts the actions that are over, among those that match.
func (r review) settled(match func(planAction) bool) (done, all int) {
	actions := kit.Where(r.actions, match)
	return len(kit.Where(actions, func(a planAction) bool { return a.fate.settled })), len(actions)
}

func (r review) awaitsEngine() bool {
	return r.State.Resume != nil && r.State.Resume.Plan == *r.plan.ID
}

// isUnderWay reports whether the plan is applied and some of it is still to do.
func (r review) isUnderWay() bool {
	done, all := r.settled(func(planAction) bool { return true })
	return r.plan.Status == casefile.Applied && (done < all || r.awaitsEngine())
}

// marks shows the plan, and while it is under way how far the redo has come.
func (r review) marks() map[string]diagram.Mark {
	marks := caseview.PlanMarks(r.plan, r.course.Failed)
	if !r.isUnderWay() {
		return marks
	}
	for _, a := range slices.Backward(r.actions) {
		if a.fate.mark != "" && (a.fate.mark != diagram.Done || !r.owes(a.Activity)) {
			marks[a.Activity] = a.fate.mark
		}
	}
	return marks
}

func (r review) owes(activity string) bool {
	return slices.ContainsFunc(r.actions, func(a planAction) bool { return a.Activity == activity && !a.fate.settled })
}
