package rules

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// recipe is all that a write was worked out from, other than the fields of its case.
type recipe struct {
	// firing is the rule of this case that made it. If that is nil, another case's did, and foreign has the rest.
	firing  *triggered
	foreign casefile.Payload
	rule    string
	// write is the step that it is for.
	write *enact.Step
	// lastValues are what it came to the last time.
	lastValues versioning.Values
	// isVoid says that a later ringing of its timer has taken its place, or that its case has withdrawn it, so that it never comes to anything again.
	isVoid bool
}

func (r *Rules) keepRecipe(f *casefile.FieldsChanged, payload casefile.Payload) {
	if !f.InPlace {
		return
	}
	if t := r.agenda.find(f.Firing); t != nil {
		r.keepFiring(t, f.Step(), payload.Values)
		return
	}
	put(&r.recipes, f.Step().ID, &recipe{foreign: payload, rule: f.Rule, write: f.Step(), lastValues: payload.Values})
}

func (r *Rules) keepFiring(t *triggered, write *enact.Step, values versioning.Values) {
	for _, earlier := range r.repeatedBy(t.rung) {
		earlier.isVoid = true
	}
	put(&r.recipes, write.ID, &recipe{firing: t, rule: t.rule.Key, write: write, lastValues: values})
}

// leavesBlank reports whether a rule leaves an empty write when its conditions are false, so that a
// correction can still make it fire. The rules of a step need none, since the step stands for them.
//
// A signal whose conditions look at its data is meant for some cases only, and the others never hear of it.
// A schedule would add a step at each occurrence, and make every plan that waits for approval stale.
func leavesBlank(rule *process.CompiledRule) bool {
	if len(rule.Sets()) == 0 || rule.FollowsCompletion() {
		return false
	}
	var names []string
	for _, condition := range []string{rule.When, rule.Unless} {
		if condition != "" {
			names = append(names, rule.Expression(condition).Fields()...)
		}
	}
	on := rule.Trigger
	isForAllCases := on.Signal != "" && !slices.Contains(names, "signal")
	return len(names) > 0 && (on.At != "" || on.After != "" || isForAllCases)
}

// rework works a write out again as control stops at it, and triggers the rules that follow from it.
func (r *Rules) rework(s *enact.Step, from *recipe) {
	c := r.c
	before := c.Run.SeenByRules(s, c.Process.Keys()...)
	was := withWrites(c, before, from.lastValues)
	r.asRule(from.rule, r.chain, func() {
		values, err := r.workOut(from, before)
		c.Emit(&casefile.FieldsReworked{Step: s.ID, By: s.Title()}, casefile.Payload{Values: values})
		r.noteFailure(from.rule, err)
	})
	after := c.Run.SeenByRules(s, c.Process.Keys()...)
	r.trigger(by(s, setsOnly), casefile.Payload{Before: before}, r.modified(before, after)...)
	// To the other actions, it is as if the write had been corrected.
	r.trigger(by(s, noSets), casefile.Payload{Before: was}, r.modified(was, withWrites(c, before, s.Writes()))...)
	r.Settle()
}

func withWrites(c *casefile.Case, doc, writes versioning.Values) versioning.Values {
	written := maps.Clone(doc)
	written.Write(writes)
	return c.Process.Schema().Derive(written)
}

// workOut returns what a recipe comes to in a document, which is nothing if its conditions do not hold there.
func (r *Rules) workOut(from *recipe, doc versioning.Values) (versioning.Values, error) {
	if from.isVoid {
		return nil, nil
	}
	if t := from.firing; t != nil {
		given, stillRings := r.ringsAgain(t, doc)
		if !stillRings {
			return nil, nil
		}
		e := evaluation{t.rule, r.scope(t.rule, doc, t.occasion, given)}
		if holds, err := e.allows(); !holds {
			return nil, err
		}
		return e.assigned(r.c)
	}
	rule, err := from.foreign.Assignment.Compile(from.rule)
	if err != nil {
		return nil, err
	}
	scope, err := untyped(from.foreign.Scope)
	if err != nil {
		return nil, err
	}
	e := evaluation{rule, scope}.boundTo(doc)
	if matches, err := e.matches(); !matches {
		return nil, err
	}
	return e.assigned(r.c)
}
