package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

// Order is a rule that a job is about to fire, with all that its expressions see. It
// shares nothing that changes, so it can be carried to other cases.
type Order struct {
	evaluation
	// Startable must have each definition that the rule starts a case of.
	Startable map[string]Startable
	// Progress is where earlier jobs have left off.
	Progress Progress
	// NeedsTransfer says that [Transfers.Open] must come before it goes to other cases.
	NeedsTransfer bool

	// id is the same wherever and however often this firing is carried out.
	id       string
	number   int
	chain    Chain
	incident int
	// transfer is the number of the one that it is a part of, or 0. changes counts the news that this has had.
	transfer, changes int
	// item is that of the execution which triggered the rule or started its delay, or empty.
	item string
	// onGuess says that the rule reads a provisional value.
	onGuess bool
}

// Holds reports whether the rule's conditions are sure to let it fire.
func (o *Order) Holds() bool {
	holds, _ := o.allows() // [Rules.Fire] records the doubt
	return holds
}

// HasTransfer reports whether [Transfers.Pick] must be told of the cases that it goes to.
func (o *Order) HasTransfer() bool { return o.transfer != 0 }

func orderID(c *casefile.Case, firing int) string { return fmt.Sprint(c.ID, "/", firing) }

// NextWake returns when the case next needs a job, if it does. A triggered rule is due at the zero time.
func (r *Rules) NextWake() (due time.Time, needed bool) {
	if len(r.starts.pending) > 0 || slices.ContainsFunc(r.agenda.pending, r.isReady) || r.Transfers.next() != nil {
		return time.Time{}, true
	}
	due = r.c.Unconfirmed().NextDeadline()
	if t := r.timers.next(r.c); t != nil && (due.IsZero() || t.Due.Before(due)) {
		due = t.Due
	}
	return due, !due.IsZero()
}

func (r *Rules) isReady(t *triggered) bool { return !r.awaitsControl(t) }

// NextOrder returns the triggered rule that goes first, or nil.
func (r *Rules) NextOrder() *Order {
	t := firstOf(r.agenda.pending, r.isReady)
	if t == nil {
		return nil
	}
	return r.order(t)
}

func (r *Rules) order(t *triggered) *Order {
	o := &Order{
		evaluation: evaluation{t.rule, t.scope}, onGuess: t.onGuess, Progress: t.progress,
		id: orderID(r.c, t.number), number: t.number, chain: t.chain, incident: t.Incident,
	}
	if t.transfer != nil { // a case that has had the transfer takes no firing that repeats it
		o.transfer, o.changes, o.id = t.transfer.number, t.transfer.changes, orderID(r.c, t.transfer.number)
	}
	cause := t.Cause
	if t.rung != nil {
		cause = t.rung.Cause
	}
	if cause != nil {
		o.item = r.c.Run.Step(*cause).Item()
	}
	if t.scope == nil {
		o.scope = r.scope(t.rule, r.document(t.occasion), t.occasion, t.given)
		o.onGuess = r.readsGuess(t.rule.Reads())
	}
	o.NeedsTransfer = t.needsTransfer() && o.Holds()
	return o
}

// Fire carries out a triggered rule, unless that has been done, on the case as it is
// now. Of a rule for other cases it only records whether it fired elsewhere.
// After an error, drop the case and record that with [Rules.Fail].
func (r *Rules) Fire(o *Order, firedElsewhere bool) error {
	t := r.agenda.find(o.number)
	switch {
	case t == nil || (r.awaitsControl(t) && !firedElsewhere):
		return nil
	case t.isImmediate(): // a stored log may end between a trigger and its sets
		r.Settle()
		r.c.Advance()
		return nil
	}
	now := r.order(t)
	if now.NeedsTransfer && t.rule.For == nil {
		r.Transfers.open(t, now)
		now = r.order(t)
	}
	now.Startable = o.Startable
	return r.Within(t.chain, func() error {
		holds, doubt := now.allows()
		firesHere := t.rule.For == nil && holds
		if firesHere {
			if err := r.act(now); err != nil {
				return err
			}
		}
		fired := firesHere || firedElsewhere
		over := &ruleFired{Number: t.number, Rule: t.rule.Key, Fired: fired, Failed: doubt != nil, Barred: !fired && !holds}
		r.c.Emit(over, noteOf(doubt))
		r.c.Advance()
		return nil
	})
}

// Fail records that a triggered rule could not be carried out.
func (r *Rules) Fail(o *Order, why string) {
	if r.agenda.find(o.number) != nil {
		r.c.Emit(&ruleFired{Number: o.number, Rule: o.Rule.Key, Failed: true}, casefile.Payload{Note: why})
		r.c.Advance()
	}
}
