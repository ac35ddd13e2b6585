package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// IsFor reports whether a rule for other cases must go to one with that document. If that has no answer, the case refuses it.
func (o *Order) IsFor(other versioning.Values) bool {
	matches, doubt := o.boundTo(other).matches()
	return matches || doubt != nil
}

// boundTo lets other stand for a case's document.
func (e evaluation) boundTo(other versioning.Values) evaluation {
	e.scope = maps.Clone(e.scope)
	for _, field := range e.Rule.ReadsOfOther() {
		e.scope["other."+field] = other[field]
	}
	return e
}

// Receive carries out, once, another case's rule on this one, if it still matches.
// After an error, drop the case.
func (r *Rules) Receive(o *Order) error {
	here := *o
	here.evaluation = o.boundTo(r.c.Run.SeenByRules(nil))
	isOutdated := r.Sources.heard[o.id] > o.changes
	if r.taken[o.id] || isOutdated || !r.isOpen() {
		return nil
	}
	if matches, err := here.matches(); !matches {
		return err
	}
	here.incident, here.item, here.transfer = 0, "", 0 // which are the other case's
	here.onGuess = o.onGuess || r.readsGuess(o.Rule.ReadsOfOther())
	return r.Within(o.chain, func() error {
		r.c.Emit(&ruleReceived{o.id, o.Rule.Key}, casefile.Payload{})
		if err := r.act(&here); err != nil {
			return err
		}
		r.c.Advance()
		return nil
	})
}

// setForOther makes the write of another case's rule. It keeps the expressions, and
// the values that they took from that case, so that the write can be worked out again.
func (r *Rules) setForOther(o *Order) error {
	values, err := o.assigned(r.c)
	if err != nil {
		return err
	}
	change := &casefile.FieldsChanged{By: nameOf(o.Rule.Key), Reads: o.Rule.ReadsOfOther(), From: o.id}
	var payload casefile.Payload
	if len(change.Reads) > 0 { // else nothing here can change it
		change.Place(r.c, nil)
		change.Rule = o.Rule.Key
		payload = recipeOf(o.evaluation)
	}
	payload.Values = values
	return r.c.Write(change, payload)
}

// recipeOf returns the expressions with which a rule sets the fields of other cases, and the values that they take from its own.
func recipeOf(e evaluation) casefile.Payload {
	assignment := e.Rule.Assignment()
	theirs := slices.DeleteFunc(slices.Collect(maps.Keys(assignment.Types)), func(name string) bool {
		return strings.HasPrefix(name, "other.")
	})
	return casefile.Payload{Assignment: &assignment, Scope: typed(e.scope.Only(theirs))}
}

// isOpen reports whether signals and other cases' rules reach the case. One that
// is cancelled is not open, although its compensations may take a while.
func (r *Rules) isOpen() bool { return !r.c.Ending.Cancelled && r.c.Status() != casefile.Completed }

type ruleReceived struct {
	// Firing is the other case's id and the number of its firing.
	Firing string `json:"firing"`
	Rule   string `json:"rule"`
}

func (*ruleReceived) Type() string { return "rule.obeyed" }

func (f *ruleReceived) Apply(c *casefile.Case, _ casefile.Event) error {
	put(&Of(c).taken, f.Firing, true)
	return nil
}
