package recovery_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// answer is the text that a request is expected to give: lines that each begin with a label.
type answer struct{ strings.Builder }

func (a *answer) add(label, format string, args ...any) {
	fmt.Fprintf(a, "%-9s %s\n", label, fmt.Sprintf(format, args...))
}

func (a *answer) text() string { return cmp.Or(a.String(), "nothing\n") }

func showStep(step *recovery.Step) string {
	return fmt.Sprintf("%d %s", step.ID, step.Title)
}

func showValue(v versioning.Value) string { return cmp.Or(v.String(), "null") }

func showRefusal(refusal *recovery.Refusal) string {
	var a answer
	code := string(refusal.Code)
	if refusal.Field != "" {
		code += " in " + refusal.Field
	}
	a.add("refused", "%s: %v", code, refusal)
	return a.text()
}

func showPlan(trace recovery.Trace, plan *recovery.Plan) string {
	var a answer
	if !plan.Feasible {
		a.WriteString("not feasible\n")
	}
	for _, field := range slices.Sorted(maps.Keys(plan.Writers)) {
		a.add("correct", "%s at %s", field, showStep(stepOf(trace, plan.Writers[field])))
	}
	for _, row := range plan.Undo {
		// Show only what the reason adds to that of the redo.
		isSame := func(redo recovery.Row) bool { return redo.Execution == row.Execution }
		if i := slices.IndexFunc(plan.Redo, isSame); i >= 0 {
			row.Reason = strings.TrimSpace(strings.TrimPrefix(row.Reason, plan.Redo[i].Reason))
		}
		a.addRows("undo", row)
	}
	a.addRows("redo", plan.Redo...)
	a.addRows("interrupt", plan.Interrupt...)
	a.addRows("aside", plan.IfChanged...)
	a.addRows("keep", plan.Keep...)

	// The affected steps that no line above names.
	removed := slices.DeleteFunc(slices.Clone(plan.Affected), func(id int) bool {
		isIt := func(row recovery.Row) bool { return row.Execution.ID == id }
		return slices.ContainsFunc(slices.Concat(plan.Undo, plan.Redo, plan.Interrupt), isIt)
	})
	a.addSteps("remove", trace, removed)
	a.addSteps("drop", trace, plan.Dropped)
	a.addSteps("rework", trace, plan.Reworked)
	a.addSteps("set again", trace, plan.SetAgain)
	for _, change := range plan.Changes {
		a.add("change", "%s: %s → %s", change.Field, showValue(change.Before), showValue(change.After))
	}
	return a.text()
}

func (a *answer) addRows(label string, rows ...recovery.Row) {
	for _, row := range rows {
		text := showStep(row.Execution)
		mark := func(isSet bool, word string) {
			if isSet {
				text += " [" + word + "]"
			}
		}
		mark(row.Compensate, "compensate")
		mark(row.Irreversible, "irreversible")
		mark(row.Conditional, "conditional")
		mark(row.Interrupted, "interrupted")
		mark(row.Pinned, "pinned")
		mark(len(row.Accepted) > 0, "accepts "+strings.Join(row.Accepted, ", "))
		if row.Reason != "" {
			text += ": " + row.Reason
		}
		a.add(label, "%s", text)
	}
}

func (a *answer) addSteps(label string, trace recovery.Trace, ids []int) {
	for _, id := range ids {
		a.add(label, "%s", showStep(stepOf(trace, id)))
	}
}

func showDiagnosis(d recovery.Diagnosis) string {
	var a answer
	for _, bad := range d.BadFields {
		a.add("bad", "%s: %s", bad.Field, bad.Reason)
	}
	feasibility := map[bool]string{false: " [not feasible]"}
	for _, c := range d.Candidates {
		a.add("candidate",
			"%s%s: reparability %s, reactivity %s, score %s, redoes %d of %d, compensates %d, distance %d",
			showStep(c.Execution), feasibility[c.Feasible],
			c.Reparability.RatString(), c.Reactivity.RatString(), c.Score.RatString(),
			c.Redo, d.Executions, c.Compensations, c.Distance)
	}
	for _, other := range d.Alternatives {
		remedy := strings.Join(append([]string{string(other.Remedy)}, other.Fields...), " ")
		a.add("or", "%s%s, redoes %d: %s", remedy, feasibility[other.Feasible], other.RedoCount, other.Reason)
	}
	return a.text()
}

func showGuesswork(trace recovery.Trace, g recovery.Guesswork) string {
	var a answer
	if len(g.Fields) > 0 {
		a.add("fields", "%s", strings.Join(g.Fields, ", "))
	}
	for _, step := range trace.Steps {
		switch inputs := g.Inputs[step.ID]; {
		case len(inputs) > 0:
			a.add("step", "%s, in its inputs %s", showStep(&step), strings.Join(inputs, ", "))
		case g.Has(step.ID):
			a.add("step", "%s", showStep(&step))
		}
	}
	return a.text()
}

func showDistance(total *big.Rat, differences []recovery.Difference) string {
	var a answer
	a.add("distance", "%s", total.RatString())
	for _, d := range differences {
		a.add("differs", "%s by %s: %s, not %s",
			d.Field, d.Distance.RatString(), showValue(d.Theirs), showValue(d.Ours))
	}
	return a.text()
}
