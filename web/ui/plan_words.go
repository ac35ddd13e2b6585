package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
)

// planMarks shows a plan on the process. An activity that ran several times bears the gravest of its marks.
func planMarks(p cases.Plan, failed string) map[string]diagram.Mark {
	marks := map[string]diagram.Mark{}
	for _, row := range p.Keep {
		marks[row.Activity] = diagram.Keep
	}
	for _, row := range slices.Concat(p.Undo, p.Interrupt) {
		marks[row.Activity] = diagram.Undo
	}
	if failed != "" {
		marks[failed] = diagram.Failed
	}
	for _, row := range p.Redo {
		switch marks[row.Activity] {
		case diagram.Failed, diagram.FailedRedo:
			marks[row.Activity] = diagram.FailedRedo
		case diagram.Undo, diagram.UndoRedo:
			marks[row.Activity] = diagram.UndoRedo
		default:
			marks[row.Activity] = diagram.Redo
		}
	}
	return marks
}

// planCost says in a sentence or three what a plan does. It follows a subject such as "Approving".
func (s subject) planCost(p cases.Plan) string {
	text := fmt.Sprintf("undoes %s, redoes %d and keeps %d.", count(len(p.Undo), "task"), len(p.Redo), len(p.Keep))
	if p.Remedy == recovery.Cancel {
		text = fmt.Sprintf("undoes %s and ends the case for good.", count(len(p.Undo), "task"))
	}
	if p.Remedy.Commits() && len(p.Undo)+len(p.Redo) == 0 {
		text = "counts the failed task as done, and undoes nothing."
	}
	if rows := where(p.Undo, func(row casefile.PlanRow) bool { return row.Compensate }); len(rows) > 0 {
		text += " " + s.rowTitles(rows) + " acted on the outside world, which must be reversed (" + count(len(rows), "compensation") + ")."
	}
	if rows := irreversibleRows(p); len(rows) > 0 {
		text += " " + s.rowTitles(rows) + " cannot be taken back."
	}
	if len(p.Reworked) > 0 {
		text += " It works out " + count(len(p.Reworked), "rule") + " again."
	}
	if len(p.Dropped) > 0 {
		text += " It drops " + count(len(p.Dropped), "change") + " that a rule made and will not make again."
	}
	return text
}

// approvalLabel names what pressing the button does.
func approvalLabel(p cases.Plan) string {
	var deeds []string
	switch p.Remedy {
	case recovery.Correct:
		deeds = append(deeds, "correct "+count(len(p.Fields), "value"))
	case recovery.Skip:
		deeds = append(deeds, "skip the failed task")
	case recovery.Defer:
		deeds = append(deeds, "defer the failed task")
	}
	if len(p.Undo) > 0 {
		deeds = append(deeds, "undo "+count(len(p.Undo), "task"))
	}
	switch {
	case p.Remedy == recovery.Cancel:
		deeds = append(deeds, "cancel the case for good")
	case len(p.Redo) > 0:
		deeds = append(deeds, "redo "+count(len(p.Redo), "task"))
	case len(deeds) == 0:
		deeds = append(deeds, "go on without changes")
	}
	return "Approve: " + inWords(deeds)
}

// irreversibleRows has each execution that makes a plan infeasible, once.
func irreversibleRows(p cases.Plan) (rows []casefile.PlanRow) {
	seen := map[int]bool{}
	for _, row := range slices.Concat(p.Undo, p.Redo, p.Interrupt) {
		if row.Irreversible && !seen[row.Execution] {
			rows, seen[row.Execution] = append(rows, row), true
		}
	}
	return rows
}

// rowTitles names the first few rows.
func (s subject) rowTitles(rows []casefile.PlanRow) string {
	const named = 3
	var titles []string
	for _, row := range rows[:min(len(rows), named)] {
		titles = append(titles, s.Title(row.Activity))
	}
	if len(rows) > named {
		titles = append(titles, fmt.Sprintf("%d more", len(rows)-named))
	}
	return inWords(titles)
}

// inWords joins items as a sentence does: a, b and c.
func inWords(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
