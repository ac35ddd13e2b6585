package process

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// SetProvisional says whether a committed execution's outputs are only a guess.
func (r *Run) SetProvisional(s *Step, provisional bool) {
	s.Provisional = provisional
	r.provisional = slices.DeleteFunc(r.provisional, func(other *Step) bool { return other == s || !other.live })
	if provisional {
		r.provisional = append(r.provisional, s)
	}
}

// Deferred returns the executions of the trace whose outputs are provisional.
func (r *Run) Deferred() []*Step {
	return slices.DeleteFunc(slices.Clone(r.provisional), func(s *Step) bool { return !s.live })
}

// Without returns, for each field that s wrote and outputs leave out, the value that it had before s.
func (r *Run) Without(s *Step, outputs versioning.Values) versioning.Values {
	earlier := versioning.Values{}
	earlier.Write(r.Origin().Writes())
	for _, step := range r.Trace() {
		if step == s {
			break
		}
		earlier.Write(step.Writes())
	}
	values := versioning.Values{}
	for field := range s.Writes() {
		if _, given := outputs[field]; !given {
			values[field] = earlier[field]
		}
	}
	return values
}

// Guesswork is what rests on provisional values: whatever read one, or followed
// from a decision that did, and all that those may write.
type Guesswork struct {
	run *Run
	// Fields are those of the document, derived ones included, in order.
	Fields []string
	// Inputs has an entry for each such step: those of its inputs that are provisional.
	Inputs map[*Step][]string

	atControl map[string]bool
}

// Guesswork works out what rests on provisional values. With none, it costs nothing.
func (r *Run) Guesswork() Guesswork {
	g := Guesswork{run: r}
	if len(r.Deferred()) == 0 {
		return g
	}
	g.Inputs = map[*Step][]string{}
	guessed := map[string]bool{}
	list := func() []string {
		return r.process.schema.WithDerived(slices.DeleteFunc(sortedKeys(guessed), func(field string) bool { return !guessed[field] }))
	}
	for i, s := range r.Trace() {
		read := slices.DeleteFunc(slices.Clone(r.Reads(s)), func(field string) bool { return !guessed[field] })
		rests := s.Provisional || len(read) > 0 || g.Has(s.Under) || g.Has(s.Cause)
		if rests {
			g.Inputs[s] = slices.DeleteFunc(r.process.schema.WithDerived(read), func(field string) bool { return !slices.Contains(r.Reads(s), field) })
		}
		for field := range s.Writes() {
			guessed[field] = rests
		}
		for _, field := range r.MayWrite(s) {
			guessed[field] = guessed[field] || (rests && s.State == Committed)
		}
		if i == len(r.passed)-1 {
			g.atControl = maps.Clone(guessed)
		}
	}
	g.Fields = slices.Sorted(slices.Values(list()))
	return g
}

// Has reports whether a step rests on a provisional value.
func (g Guesswork) Has(s *Step) bool {
	_, rests := g.Inputs[s]
	return rests
}

// Bars reports whether an activity is irreversible and would rest on a provisional value if it started now.
func (g Guesswork) Bars(activity string) bool {
	n := g.run.activityNode(activity)
	if g.Inputs == nil || n.activity.Effect != Irreversible {
		return false
	}
	resting := g.run.tokens.free(n) >= 0
	return slices.ContainsFunc(g.run.reads(n), func(field string) bool { return g.atControl[field] }) ||
		slices.ContainsFunc(g.run.tokens, func(t token) bool { return t.isFree() && (t.at == n || !resting) && g.Has(t.under) })
}
