package enact

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Rewind takes steps out of the trace and enacts the process again from its
// start. No token is moved by hand: control passes through the steps that are
// kept or set aside (see [Run.NextKept]) and whatever else it reaches is new work.
func (r *Run) Rewind(drop, setAside []*Step) {
	order := slices.Concat(r.passed, r.unfinished.reached(), r.kept.outstanding())
	for _, s := range drop {
		r.drop(s)
	}
	for _, s := range setAside {
		s.setAside()
	}
	r.restart(order)
}

// Correct replaces values that s wrote. It takes effect with the next [Run.Rewind].
func (s *Step) Correct(values versioning.Values) {
	s.Corrections = merged(s.Corrections, values)
	s.unwritten = slices.DeleteFunc(s.unwritten, func(field string) bool {
		_, isGiven := values[field]
		return isGiven
	})
}

// Unwrite takes fields out of what s writes, so that their earlier values show, whatever those become.
// If that changes the document, [Run.Rewind] must follow.
func (s *Step) Unwrite(fields []string) { s.unwritten = append(s.unwritten, fields...) }

// Pin accepts that the fields which s read may differ when control next passes it.
// It takes effect with the next [Run.Rewind].
func (s *Step) Pin(fields []string) { s.pin = &pin{accepted: fields} }

// Accept lets an execution stand with some inputs other than those that it ran with, for later plans too.
func (s *Step) Accept(changes []versioning.Change) {
	if changes[0].Field == ArgumentsKey {
		s.acceptedArguments = &changes[0].After
		return
	}
	s.accepted = merged(s.Inputs, nil)
	for _, change := range changes {
		s.accepted[change.Field] = change.After
	}
}

// Unreached returns the kept steps that control has not reached again, in their old order.
func (r *Run) Unreached() []*Step { return r.kept.unreached() }

// NextKept returns the kept step that control passes through next, or nil: of
// those that it has arrived at, the first in the old order. If it is set aside, ask [Aside.Judge] before passing it.
// With waitsAside, control waits before any such step that can wait.
func (r *Run) NextKept(waitsAside bool) *Step {
	var next *Step
	if len(r.Stops().Ahead()) > 0 {
		tokens := r.unfinished.allTokens()
		if next = r.kept.dueStop(tokens); next == nil && r.followsEngine {
			next = r.kept.stopOutOfTurn(tokens, &r.access)
		}
	}
	for _, t := range r.tokens {
		if t.rows != nil {
			t = t.forRow(t.rows.nextKept())
		}
		s := r.kept.at(t)
		if s == nil || (waitsAside && (s.State == recovery.SetAside || s.isPausedCall())) {
			continue
		}
		if (next == nil || s.old.rank < next.old.rank) && !r.Stops().holdUp(t) {
			next = s
		}
	}
	return next
}

func (r *Run) hasArrivedAt(s *Step) bool {
	return s.isStop() || r.kept.tokenAt(s, r.tokens) >= 0 || r.tokens.admitting(s) >= 0
}

// ComesNext reports whether a kept execution that control has not reached is
// the next of its activity: no redo of an earlier one is outstanding.
func (r *Run) ComesNext(s *Step) bool {
	return !slices.ContainsFunc(r.kept.outstanding(), func(other *Step) bool {
		return other.node == s.node && other.Item() == s.Item() && other.old.rank < s.old.rank
	})
}

// Drift returns the fields that s read and that have other values now that
// control has arrived at it again, which only an undeclared write can cause.
// Conflicted fields and pins aside, s should then not have been kept.
func (r *Run) Drift(s *Step) []string {
	if s.pin != nil || s.aside || s.State == recovery.Aborted || s.Kind == recovery.Gap || s.Kind == recovery.Write {
		return nil
	}
	due := r.kept.dueAt(s.site())
	stored, _ := r.written.lookup(due)
	schema := r.process.Schema()
	drift := slices.DeleteFunc(schema.Stored(r.access.readsOf(s)), func(field string) bool {
		was := s.sources.get(field)
		switch {
		case schema.Covers(r.access.conflicted(), field):
			return true
		case schema.IsColumnOfCells(field):
			return was.column.holdsFor(s, r.written.columnAfter(due, field))
		case s.isOnlyReordered(was.writer, r.written.writerAfter(due, field)):
			return true
		default:
			return cmp.Or(was.writer, r.Origin()).wrote(field).Equal(stored(field)) || r.written.writerAfter(due, field).cameDuring(s)
		}
	})
	if len(drift) > 0 && s.Kind == recovery.Decision && !s.node.Asks() && slices.Equal(r.evaluate(s.node, s.under), s.branch.flows) {
		return nil
	}
	return drift
}

// Pass takes control through a kept step without running it. A step that has
// not committed gets its token back, or is a rider again. Passing a step twice is passing it once.
func (r *Run) Pass(s *Step) error {
	if s.reached {
		return nil
	}
	if s.Floats() {
		r.passFloating(r.kept.dueBelow(s))
		r.aside.letStand(s)
		r.passFloating([]*Step{s})
		return nil
	}
	var t token
	if set := r.tokens.admitting(s); set >= 0 {
		t = r.tokens[set].takeRow(s.Item())
		r.unfinished.board(s)
	} else if i := r.kept.tokenAt(s, r.tokens); i >= 0 {
		t = r.tokens[i]
		r.tokens[i].holder = s
	} else {
		return fmt.Errorf("control is not at the kept step %d (%s)", s.ID, s.node.Key)
	}
	r.Stops().noteOvertaking(s, t)
	r.kept.leaveQueue(t.place())
	r.scopes.placeUnder(s, t.under)
	r.passFloating(r.kept.dueBelow(s))
	r.aside.letStand(s)
	r.reach(s)
	return nil
}

// reach brings control to a kept step that has been given a token, or is a rider.
func (r *Run) reach(s *Step) {
	r.revision++
	if s.Floats() {
		if s.misreads(r.written.values) {
			r.misreads = append(r.misreads, s)
		}
		s.float = &floating{within: s.float.within}
	}
	if s.migrated {
		reads := r.access.readsOf(s)
		s.sources = slices.DeleteFunc(s.sources, func(old source) bool { return !slices.Contains(reads, old.field) })
	}
	s.reached, s.migrated = true, false
	r.kept.trim(!r.aside.IsEmpty())
	r.renewSources(s)
	if s.State == recovery.Committed {
		r.moveOn(s)
	}
}

// renewSources points s at the writers now before it. The value of a conflicted
// field came from a race, so its true source stays, as does that of one
// which was overwritten while s ran.
func (r *Run) renewSources(s *Step) {
	for _, field := range r.access.readsOf(s) {
		now := r.written.sourceOf(field)
		if now == s.sources.get(field) {
			continue
		}
		keepsSource := r.process.Schema().Covers(r.access.conflicted(), field) ||
			now.writer.cameDuring(s) || s.isOnlyReordered(s.Source(field), now.writer)
		if s.pin != nil || !keepsSource {
			s.sources.set(now)
		}
	}
	if s.isInstance() {
		s.items.ownSources = r.written.ownSources(s)
	}
	s.pin = nil
}
