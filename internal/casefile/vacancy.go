package casefile

import (
	"cmp"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// vacancies are the executions that were sent back or released, until others take their
// places. Going by place, one pass of a loop never takes over from another.
type vacancies map[recovery.Place][]*Execution

// add notes that an execution has left its place by an event.
func (v *vacancies) add(x *Execution, e Event) {
	if *v == nil {
		*v = vacancies{}
	}
	(*v)[x.Place()] = slices.Insert((*v)[x.Place()], 0, x)
	x.vacatedAt = e.Seq
}

// next returns the execution that the next one at a place follows, or nil.
func (v *vacancies) next(at recovery.Place) *Execution {
	if left := (*v)[at]; len(left) > 0 {
		return left[0]
	}
	return nil
}

func (v *vacancies) fill(x *Execution) {
	if left, found := (*v)[x.Place()]; found {
		(*v)[x.Place()] = slices.DeleteFunc(left, func(other *Execution) bool { return other == x })
	}
}

// findAgain follows a migration, in which places may have got other names.
func (v *vacancies) findAgain() {
	var all []*Execution
	for _, left := range *v {
		all = append(all, left...)
	}
	slices.SortStableFunc(all, func(a, b *Execution) int { return cmp.Or(b.vacatedAt-a.vacatedAt, a.Number-b.Number) })
	clear(*v)
	for _, x := range all {
		(*v)[x.Place()] = append((*v)[x.Place()], x)
	}
}

// IsVacant reports whether an execution has left its place, and no other has taken it yet.
func (c *Case) IsVacant(e *Execution) bool { return slices.Contains(c.vacancies[e.Place()], e) }

// follow links a new execution to the one whose place it takes.
func (e *Execution) follow(earlier *Execution, run *enact.Run) {
	if e.effect == earlier.effect {
		earlier.NextAttempt = e
		e.GivenEffectKey = earlier.GivenEffectKey
	}
	e.RedoOf = earlier.lastAttempt()
	e.takeOverRedo(earlier)
	isRetriedByEngine := earlier.SentBackBy == nil && earlier.State != recovery.Cancelled
	if isRetriedByEngine && earlier.Acted && !earlier.Compensated { // and so no plan has dealt with its effect
		run.MarkActed(e.Step)
	}
}

// lastAttempt returns what the next execution at e's place does again. That is e, unless it was only released.
func (e *Execution) lastAttempt() *Execution {
	if e.SentBackBy == nil && e.State == recovery.Cancelled {
		return e.RedoOf
	}
	return e
}

// asksTheSame reports whether following e with these inputs asks for the same
// effect, and so keeps its key.
//
// An effect that is compensated, or may yet be, is not the same: a bank would
// answer with the payment that it refunds.
func (e *Execution) asksTheSame(inputs versioning.Values, arguments versioning.Value, plans *Plans) bool {
	plan := e.SentBackBy
	switch {
	case e.State == recovery.Undone && !e.Failed, e.Compensated, e.Compensation != nil && e.Compensation.Result != Waived:
		return false
	case e.State == recovery.Cancelled && plan != nil && !e.Activity().Effect.IsLasting():
		return false
	case len(versioning.Diff(e.Inputs, inputs)) == 0 && e.Arguments.Equal(arguments):
		return true
	default: // parallel work or a signal may change what the next attempt reads, but a plan may not
		isRetry := plan == nil || (plan.OnlyRetries() && e.State == recovery.Aborted && e.Arguments.Equal(arguments))
		return isRetry && !plans.mendedSince(e.vacatedAt)
	}
}

// Predecessor returns the execution whose place some work would take if it started now, or nil.
func (k *Kept) Predecessor(w enact.Work) *Execution {
	if e := k.c.vacancies.next(k.c.Run.NextPlace(w)); e != nil {
		return e
	}
	// An attempt that failed out of place is in no round of a loop, so it is tried again in whichever is next.
	e := k.c.vacancies.next(recovery.Place{Node: w.Activity})
	if e != nil && w.Item == "" && e.Floats() && e.State == recovery.Aborted && e.SentBackBy == nil {
		return e
	}
	return nil
}
