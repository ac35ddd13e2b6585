package process

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Rewind takes steps out of the trace and enacts the process again from its
// start. No token is moved by hand: control passes through the steps that are
// kept (see [Run.NextKept]) and whatever else it reaches is new work.
func (r *Run) Rewind(drop []*Step) {
	order := slices.Concat(r.passed, r.holders(), r.kept.outstanding())
	for _, s := range drop {
		s.drop()
	}
	r.enact(order)
}

func (s *Step) drop() {
	s.live = false
	switch s.State {
	case Committed:
		s.State = Undone
	case Started:
		s.State = Cancelled
	default:
	}
}

// Stop takes control out of the process for good.
// What is running is cancelled, and what has committed stays in the document.
func (r *Run) Stop() {
	for _, s := range append(r.Running(), r.Failed()...) {
		s.drop()
	}
	r.tokens = nil
}

// Correct replaces values that s wrote. It takes effect with the next [Run.Rewind].
func (r *Run) Correct(s *Step, values versioning.Values) {
	s.Corrections = merged(s.Corrections, values)
}

// Pin accepts that the fields which s read may differ when control next passes it.
func (r *Run) Pin(s *Step, fields []string) {
	s.Pinned, s.Accepted = true, fields
}

// Unreached returns the kept steps that control has not reached again, in their old order.
func (r *Run) Unreached() []*Step {
	return slices.DeleteFunc(r.kept.outstanding(), func(s *Step) bool { return !s.live })
}

// NextKept returns the kept step that control passes through next, or nil: of
// those that it has arrived at, the first in the old order. With decisionsOnly
// it waits at executions.
func (r *Run) NextKept(decisionsOnly bool) *Step {
	var next *Step
	for _, t := range r.tokens {
		if s := r.kept.at(t); s != nil && (!decisionsOnly || s.Kind != Execution) && (next == nil || s.rank < next.rank) {
			next = s
		}
	}
	return next
}

// Drift returns the fields that s read and that have other values now that
// control has arrived at it again, which only an undeclared write can cause.
// Conflicted fields and pins aside, s should then not have been kept.
func (r *Run) Drift(s *Step) []string {
	if s.Pinned || s.State == Aborted || s.Kind == Gap {
		return nil
	}
	values, due := r.valuesAt(s.node, s.Under), r.kept.floatingBefore(s.node, s.Under)
	drift := slices.DeleteFunc(r.process.schema.Stored(r.Reads(s)), func(field string) bool {
		writer := r.writers[field]
		for _, w := range due {
			if _, wrote := w.Writes()[field]; wrote {
				writer = w
			}
		}
		return r.Source(s, field).wrote(field).Equal(values[field]) || writer.cameDuring(s) || slices.Contains(r.Conflicted(), field)
	})
	if len(drift) > 0 && s.Kind == Decision && slices.Equal(r.evaluate(s.node, s.Under), s.flows) {
		return nil
	}
	return drift
}

// Pass takes control through a kept step without running it. A step that has
// not committed gets its token back. Passing a step twice is passing it once.
func (r *Run) Pass(s *Step) error {
	if s.reached {
		return nil
	}
	if s.floats {
		r.passFloating(append(r.kept.floatingBelow(s.rank), s))
		return nil
	}
	i := slices.IndexFunc(r.tokens, func(t token) bool { return r.kept.at(t) == s })
	if i < 0 {
		return fmt.Errorf("control is not at the kept step %d (%s)", s.ID, s.node.key)
	}
	r.kept.leaveQueue(r.tokens[i])
	r.tokens[i].holder = s
	s.placeUnder(r.tokens[i].under)
	r.passFloating(r.kept.floatingBelow(s.rank))
	r.reach(s)
	return nil
}

// reach brings control to a kept step that has been given a token.
func (r *Run) reach(s *Step) {
	if s.misreads(r.values) {
		r.misreads = append(r.misreads, s)
	}
	s.reached, s.assumed = true, nil
	r.kept.trim()
	r.renewSources(s)
	if s.State == Committed {
		r.moveOn(s)
	}
}

// renewSources points s at the writers now before it. The value of a conflicted
// field came from a race, so its true source stays, as does that of one
// which was overwritten while s ran.
func (r *Run) renewSources(s *Step) {
	for _, field := range r.Reads(s) {
		writer := r.writers[field]
		if writer != s.sources.of(field) && (s.Pinned || (!slices.Contains(r.Conflicted(), field) && !writer.cameDuring(s))) {
			s.sources.set(field, writer)
		}
	}
	s.Pinned, s.Accepted = false, nil
}
