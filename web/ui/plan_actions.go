package ui

import (
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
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
	statusWord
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
	atOnce := func(word string) fate { return fate{statusWord: statusWord{word, success}, settled: true} }
	add := func(row casefile.PlanRow, mark diagram.Mark, f fate) {
		if r.plan.Status != casefile.Applied {
			f = fate{}
		}
		actions = append(actions, planAction{row, mark, f})
	}
	for _, row := range slices.Concat(r.plan.Interrupt, where(r.plan.Redo, func(row casefile.PlanRow) bool { return row.Interrupted })) {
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
		f.statusWord, f.settled = statusWord{"Compensated", success}, true
	case c.Result == casefile.Waived:
		f.statusWord, f.settled = statusWord{"Compensation waived", warning}, true
	case c.Result == casefile.Failed:
		f.statusWord = statusWord{"Compensation failed", danger}
	case slices.Index(r.state.PendingCompensations, row.Execution) == 0:
		return fate{statusWord: statusWord{"Compensation due", warning}}
	default:
		return fate{statusWord: statusWord{"Compensation queued", neutral}}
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
		f.statusWord, f.settled, f.mark = statusWord{"Redone", success}, true, diagram.Done
	case r.state.Status == casefile.Completed:
		return fate{statusWord: statusWord{"Not needed", neutral}, settled: true}
	case r.state.Status == casefile.Cancelled:
		return fate{statusWord: statusWord{"Case cancelled", neutral}, settled: true}
	case e.State == recovery.Started:
		f.statusWord, f.mark = statusWord{"In progress", accent}, diagram.Running
	case slices.Contains(r.state.Ready, row.Activity):
		return fate{statusWord: statusWord{"Ready", accent}, mark: diagram.Ready}
	case e.State == recovery.Aborted:
		f.statusWord, f.mark = statusWord{"Failed", danger}, diagram.Failed
	case r.state.Status == casefile.Resuming:
		return fate{statusWord: statusWord{"Waiting for the engine", warning}}
	default:
		return fate{statusWord: statusWord{"Waiting", neutral}}
	}
	return f
}

// settled counts the actions that are over, among those that match.
func (r review) settled(match func(planAction) bool) (done, all int) {
	actions := where(r.actions, match)
	return len(where(actions, func(a planAction) bool { return a.fate.settled })), len(actions)
}

func (r review) awaitsEngine() bool {
	return r.state.Resume != nil && r.state.Resume.Plan == *r.plan.ID
}

// isUnderWay reports whether the plan is applied and some of it is still to do.
func (r review) isUnderWay() bool {
	done, all := r.settled(func(planAction) bool { return true })
	return r.plan.Status == casefile.Applied && (done < all || r.awaitsEngine())
}

// marks shows the plan, and while it is under way how far the redo has come.
func (r review) marks() map[string]diagram.Mark {
	marks := planMarks(r.plan, r.course.Failed)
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
