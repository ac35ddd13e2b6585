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

// EarlierValues returns, for each field that s wrote and outputs leave out, the value that it had before s.
func (r *Run) EarlierValues(s *Step, outputs versioning.Values) versioning.Values {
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
// from a decision that did, or shares a sphere with either, and all that those may write.
type Guesswork struct {
	run *Run
	// Fields are those of the document, derived ones included, in order.
	Fields []string
	// Inputs has an entry for each such step: those of its inputs that are provisional.
	Inputs map[*Step][]string

	atControl map[string]bool
	spheres   []string // with a member that a wrong guess would undo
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
	isGuessed := func(field string) bool { return guessed[field] }
	refired := map[*Step]bool{} // the steps whose rules may set something else
	for i, s := range r.Trace() {
		ruleReads, ruleWrites := r.RuleAccess(s)
		refired[s] = slices.ContainsFunc(ruleReads, isGuessed)
		read := slices.DeleteFunc(slices.Clone(r.Reads(s)), func(field string) bool { return !guessed[field] })
		follows := len(read) > 0 || g.Has(s.Under) || g.Has(s.Cause) || (s.Kind == Write && refired[s.Cause]) || g.inSphere(s.node)
		if follows {
			g.spheres = append(g.spheres, s.Activity().Spheres...)
		}
		rests := s.Provisional || follows
		if rests {
			g.Inputs[s] = slices.DeleteFunc(r.process.schema.WithDerived(read), func(field string) bool { return !slices.Contains(r.Reads(s), field) })
		}
		for field := range s.Writes() {
			guessed[field] = rests
		}
		for _, field := range r.MayWrite(s) {
			guessed[field] = guessed[field] || (rests && s.State == Committed)
		}
		refired[s] = refired[s] || rests || slices.ContainsFunc(ruleReads, isGuessed)
		for _, field := range ruleWrites { // whether or not they have set it
			guessed[field] = guessed[field] || refired[s]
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
	isGuessed := func(field string) bool { return g.atControl[field] }
	resting := g.run.tokens.free(n) >= 0
	offers, _ := g.run.Offers()
	return slices.ContainsFunc(g.run.reads(n), isGuessed) || g.inSphere(n) ||
		slices.ContainsFunc(offers, func(o Offer) bool { return o.Activity == activity && slices.ContainsFunc(o.guardsRead, isGuessed) }) ||
		slices.ContainsFunc(g.run.tokens, func(t token) bool { return t.isFree() && (t.at == n || !resting) && g.Has(t.under) })
}

func (g Guesswork) inSphere(n *node) bool {
	return n.activity != nil && overlap(n.activity.Spheres, g.spheres)
}
