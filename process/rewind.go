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
	trace := r.Trace()
	for _, s := range drop {
		s.live = false
		switch s.State {
		case Committed:
			s.State = Undone
		case Started:
			s.State = Cancelled
		default:
		}
	}
	r.enact(slices.DeleteFunc(trace, func(s *Step) bool { return !s.live }))
}

// Stop takes control out of the process for good.
func (r *Run) Stop() { r.tokens = nil }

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
	return slices.DeleteFunc(slices.Clone(r.kept.order), func(s *Step) bool { return s.reached })
}

// NextKept returns the kept step that control passes through next, or nil: of
// those that it has arrived at, the first in the old order.
func (r *Run) NextKept() *Step {
	var next *Step
	for _, t := range r.tokens {
		if s := r.kept.at(t); s != nil && (next == nil || s.rank < next.rank) {
			next = s
		}
	}
	return next
}

// Drift returns the fields that s read and that have other values now that
// control has arrived at it again, which only an undeclared write can cause.
// Conflicted fields and pins aside, s should then not have been kept.
func (r *Run) Drift(s *Step) []string {
	if s.Pinned || s.State == Aborted {
		return nil
	}
	drift := slices.DeleteFunc(r.process.schema.Stored(r.Reads(s)), func(field string) bool {
		return r.Source(s, field).wrote(field).Equal(r.values[field]) || slices.Contains(r.Conflicted(), field)
	})
	if len(drift) > 0 && s.Kind == Decision && slices.Equal(r.evaluate(s.node), s.flows) {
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
	i := slices.IndexFunc(r.tokens, func(t token) bool { return r.kept.at(t) == s })
	if i < 0 {
		return fmt.Errorf("control is not at the kept step %d (%s)", s.ID, s.node.key)
	}
	r.kept.reach(r.tokens[i])
	r.tokens[i].holder = s
	s.placeUnder(r.tokens[i].under)
	r.renewSources(s)
	if s.State == Committed {
		r.moveOn(s)
	}
	return nil
}

// renewSources points s at the writers now before it. The value of a conflicted
// field came from a race, so its true source stays.
func (r *Run) renewSources(s *Step) {
	for _, field := range r.Reads(s) {
		writer := r.writers[field]
		if writer != s.sources[field] && (s.Pinned || !slices.Contains(r.Conflicted(), field)) {
			s.sources[field] = writer
		}
	}
	s.Pinned, s.Accepted = false, nil
}

// place is where in an enactment a step happens: a node, and which time round
// the loops. It leaves out the other decisions that the step is under, because
// after an inclusive join those depend on which arms ran.
type place struct {
	node  *node
	round *Step
}

func placeOf(n *node, under *Step) place {
	if under == nil {
		return place{node: n}
	}
	return place{n, under.round}
}

// keptSteps are the steps that control is yet to pass through.
type keptSteps struct {
	order   []*Step
	waiting map[place][]*Step
}

func newKeptSteps(steps []*Step) keptSteps {
	k := keptSteps{order: steps, waiting: map[place][]*Step{}}
	for i, s := range steps {
		s.reached, s.rank = false, i
		at := placeOf(s.node, s.Under)
		k.waiting[at] = append(k.waiting[at], s)
	}
	return k
}

// at returns the kept step that t has arrived at, or nil.
func (k *keptSteps) at(t token) *Step {
	if queue := k.waiting[placeOf(t.at, t.under)]; t.isFree() && len(queue) > 0 {
		return queue[0]
	}
	return nil
}

func (k *keptSteps) reach(t token) {
	at := placeOf(t.at, t.under)
	k.waiting[at][0].reached = true
	if k.waiting[at] = k.waiting[at][1:]; len(k.waiting[at]) == 0 {
		delete(k.waiting, at)
	}
	for len(k.order) > 0 && k.order[0].reached {
		k.order = k.order[1:]
	}
}
