package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
)

// Return is what whoever does a task again may be told of the plan that sent it back.
// The zero Return is that of a task which no plan sent back.
type Return struct {
	// Of is the execution that is done again.
	Of *Execution
	// sentBack is the one that the plan took out: Of, or an earlier attempt if an engine has retried since.
	sentBack *Execution
}

// Return says why e is done again.
func (e *Execution) Return() Return { return returnOf(e.RedoOf) }

// ReturnAt says why the work that is on offer at a place is to be done again.
func (c *Case) ReturnAt(at recovery.Place) Return {
	if earlier := c.vacancies.next(at); earlier != nil {
		return returnOf(earlier.lastAttempt())
	}
	return Return{}
}

func returnOf(earlier *Execution) Return {
	for e := earlier; e != nil; e = e.RedoOf {
		if e.SentBackBy != nil {
			return Return{Of: earlier, sentBack: e}
		}
	}
	return Return{}
}

// Message returns the approver's note for whoever does the work again, and who wrote it.
// A note stands until the work is done, so it outlasts a plan that interrupts the redo and has none.
func (r Return) Message() (text, by string) {
	for e := r.sentBack; e != nil; e = e.Return().sentBack {
		if plan := e.SentBackBy; plan.Message != "" {
			return plan.Message, plan.DecidedBy
		}
		if e.State != recovery.Cancelled {
			break
		}
	}
	return "", ""
}

// Suspects returns those of the task's own fields whose earlier answers are in doubt: the
// ones that the plan's incidents named or that it corrects, and at its rollback point all the bad ones.
func (c *Case) Suspects(r Return) []string {
	e := r.sentBack
	if e == nil {
		return nil
	}
	plan := e.SentBackBy
	var doubted []string
	for _, in := range plan.Resolved {
		doubted = append(doubted, c.Process.Schema().Stored(c.Process.Schema().Expand(in.Suspects))...)
	}
	if plan.Remedy == recovery.Correct {
		doubted = append(doubted, plan.Fields.Keys()...)
	}
	if plan.Point == e.Number {
		doubted = append(doubted, plan.Doubted...)
	}
	slices.Sort(doubted)
	writes := c.Run.InRowOf(e.Step, c.Process.Schema().Expand(e.Activity().Writes))
	return slices.DeleteFunc(slices.Compact(doubted), func(field string) bool {
		_, wrote := e.Outputs[field]
		return !wrote && !c.Process.Schema().Covers(writes, field)
	})
}

// ReportBy returns what a person gave as the reason of an incident that the plan resolved, or "".
// One that is about the task itself comes first.
func (r Return) ReportBy(person string) (reason string) {
	if r.sentBack == nil {
		return ""
	}
	for _, in := range r.sentBack.SentBackBy.Resolved {
		if in.OpenedBy == person && !in.ByServer && (reason == "" || in.Step == r.sentBack.Step) {
			reason = in.Reason
		}
	}
	return reason
}
