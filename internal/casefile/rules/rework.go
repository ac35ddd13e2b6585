package rules

import (
	"maps"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// recipe is all that a write was worked out from, other than the fields of its case.
type recipe struct {
	// firing is the rule of this case that made it. If that is nil, another case's did, and foreign has the rest.
	firing  *triggered
	foreign casefile.Payload
	rule    string
	// lastValues are what it came to the last time.
	lastValues versioning.Values
}

func (r *Rules) keepRecipe(f *casefile.FieldsChanged, payload casefile.Payload) {
	if !f.InPlace {
		return
	}
	kept := &recipe{foreign: payload, rule: f.Rule, lastValues: payload.Values}
	if t := r.agenda.find(f.Firing); t != nil {
		kept = &recipe{firing: t, rule: t.rule.Key, lastValues: payload.Values}
	}
	put(&r.recipes, f.Step().ID, kept)
}

// rework works a write out again as control stops at it, and triggers the rules that follow from it.
func (r *Rules) rework(s *enact.Step, from *recipe) {
	c := r.c
	before := c.Run.DocumentAt(s)
	was := withWrites(c, before, from.lastValues)
	r.asRule(from.rule, r.chain, func() {
		values, err := r.workOut(from, before)
		c.Emit(&casefile.FieldsReworked{Step: s.ID, By: s.Title()}, casefile.Payload{Values: values})
		if err != nil {
			c.Emit(&ruleFired{Rule: from.rule, Failed: true}, casefile.Payload{Note: err.Error()})
		}
	})
	after := c.Run.DocumentAt(s)
	r.trigger(by(s, setsOnly), casefile.Payload{Before: before}, modified(before, after)...)
	// To the other actions, it is as if the write had been corrected.
	r.trigger(by(s, noSets), casefile.Payload{Before: was}, modified(was, withWrites(c, before, s.Writes()))...)
	r.Settle()
}

func withWrites(c *casefile.Case, doc, writes versioning.Values) versioning.Values {
	written := maps.Clone(doc)
	written.Write(writes)
	return c.Process.Schema().Derive(written)
}

// workOut returns what a recipe comes to in a document, which is nothing if its conditions do not hold there.
func (r *Rules) workOut(from *recipe, doc versioning.Values) (versioning.Values, error) {
	if t := from.firing; t != nil {
		e := evaluation{t.rule, r.scope(t.rule, doc, t.occasion, t.given)}
		if !e.Holds() {
			return nil, nil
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
	if !e.matches() {
		return nil, nil
	}
	return e.assigned(r.c)
}

// hasSetBefore reports whether a delay that has run out repeats one whose write still
// stands: that was counted from an execution at the same place, which a plan has since taken back.
func (r *Rules) hasSetBefore(t *timer) bool {
	if t.Cause == nil || t.Incident != 0 {
		return false
	}
	now := r.c.Run.Step(*t.Cause)
	for id, recipe := range r.recipes {
		if recipe.firing == nil || recipe.firing.rule != t.rule || !r.c.Run.Step(id).InTrace() {
			continue
		}
		then := recipe.firing.timedFrom
		if then == nil || then.Kind != recovery.Execution || then.State == recovery.Aborted {
			continue
		}
		if then.Place() == now.Place() && r.c.ExecutionOf(then).SentBackBy != nil {
			return true
		}
	}
	return false
}
