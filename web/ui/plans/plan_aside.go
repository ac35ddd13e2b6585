package plans

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// asideRow is an execution that a plan sets aside, with what has become of it.
type asideRow struct {
	cases.SetAsideRow
	// verdict is zero until the plan is applied.
	verdict fate
	// sequel is the undo and the redo of one that did not stand. It is empty if another plan answers for them.
	sequel []planAction
}

// asideRows lists what is at stake first, and the rest in the order of the trace.
func (r review) asideRows() []asideRow {
	var atStake, others []asideRow
	for _, row := range r.plan.IfChanged {
		shown := asideRow{SetAsideRow: row, verdict: outcomeOf(row)}
		if redo, isOurs := r.course.LateRedos[row.Execution]; isOurs {
			shown.sequel = []planAction{
				{PlanRow: row.PlanRow, mark: diagram.Undo, fate: r.undoFate(row.PlanRow)},
				{PlanRow: row.PlanRow, mark: diagram.Redo, fate: r.redoFate(row.PlanRow, redo)},
			}
		}
		if row.Irreversible {
			atStake = append(atStake, shown)
		} else {
			others = append(others, shown)
		}
	}
	return append(atStake, others...)
}

func outcomeOf(row cases.SetAsideRow) fate {
	switch {
	case row.Outcome == "":
		return fate{}
	case row.Outcome == casefile.Unjudged:
		return pending(kit.Neutral, "Set aside")
	case row.Outcome == casefile.Undone:
		return settled(kit.Neutral, "Undone")
	case len(row.Changes) > 0:
		return settled(kit.Danger, "Stands, but differs")
	case row.OutcomeReason != "":
		return settled(kit.Warning, "Stands all the same")
	default:
		return settled(kit.Success, "Stood")
	}
}

// fates are those to show beside the row. An undo with nothing to compensate goes without saying.
func (row asideRow) fates() []fate {
	switch {
	case len(row.sequel) > 0 && row.Compensate:
		return []fate{row.sequel[0].fate, row.sequel[1].fate}
	case len(row.sequel) > 0:
		return []fate{row.sequel[1].fate}
	case row.Outcome != "":
		return []fate{row.verdict}
	default:
		return nil
	}
}

// isRedone reports whether the row is done again, or is yet to be.
func (row asideRow) isRedone() bool {
	if len(row.sequel) == 0 {
		return false
	}
	end := row.sequel[1].fate.end
	return end != casefile.NotNeeded && end != casefile.Abandoned
}

// because begins the sentence that names the row's changed inputs.
func (row asideRow) because() string {
	switch {
	case row.Outcome == casefile.Stands:
		return "It cannot be undone, although"
	case !row.isRedone():
		return "Undone, because"
	case row.sequel[1].fate.end == "":
		return "To be redone, because"
	case row.sequel[1].fate.end == casefile.Redone:
		return "Redone, because"
	default:
		return "Sent back, because"
	}
}

// mark shows on the diagram what has become of the row.
func (row asideRow) mark() diagram.Mark {
	switch {
	case row.isRedone():
		return diagram.UndoRedo
	case row.Outcome == casefile.Undone:
		return diagram.Undo
	case row.Outcome != casefile.Stands:
		return caseview.SetAsideMark(row.Irreversible)
	case row.OutcomeReason != "":
		return diagram.Keep
	default:
		return diagram.Stood
	}
}

// allActions are those of the approval, and then those that have followed from what did not stand.
func (r review) allActions() []planAction {
	actions := slices.Clone(r.actions)
	for _, row := range r.aside {
		actions = append(actions, row.sequel...)
	}
	return actions
}

// judged counts the set-aside rows that have their outcome.
func (r review) judged() int {
	return len(kit.Where(r.aside, func(row asideRow) bool { return row.verdict.settled }))
}

// saving says what the plan has spared against a rewind, or is empty.
func (r review) saving() string {
	switch saved := r.course.Saved; {
	case saved.Executions == 0:
		return ""
	case saved.Compensations == 0:
		return kit.Count(saved.Executions, "task")
	default:
		return kit.Count(saved.Executions, "task") + " and " + kit.Count(saved.Compensations, "compensation")
	}
}

// actionsTitle sets the actions of the approval against those that may follow, if any may.
func (r review) actionsTitle() string {
	if len(r.aside) > 0 && r.plan.Migration == nil {
		return "Undone and redone now"
	}
	return "Step by step"
}

func (r review) changesLead() string {
	lead := "What the plan changes at once, before any task or rule is done again."
	if len(r.aside) > 0 {
		lead += " The results of a task that is set aside return when it stands."
	}
	return lead
}
