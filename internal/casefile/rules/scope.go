package rules

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// document returns what a rule reads. If control is at the step that triggered it, kept work ahead stays unseen.
func (r *Rules) document(on occasion, more ...string) versioning.Values {
	run := r.c.Run
	if on.Cause != nil && on.Part != noSets {
		if cause := run.Step(*on.Cause); cause.Reached() || cause == r.arrived {
			return run.SeenByRules(cause, more...)
		}
	}
	return run.SeenByRules(nil, more...)
}

// scope returns what the names in a rule's expressions stand for.
func (r *Rules) scope(
	rule *process.CompiledRule, doc versioning.Values, on occasion, given casefile.Payload,
) versioning.Values {
	scope := scopeOf(r.c.Process.Schema(), rule, doc, given)
	if _, isNamed := scope["incident"]; isNamed && on.Incident != 0 {
		scope["incident"] = r.describeAbort(r.c.Incidents.All[on.Incident-1])
	}
	return scope
}

func scopeOf(
	schema *versioning.Schema, rule *process.CompiledRule, doc versioning.Values, given casefile.Payload,
) versioning.Values {
	scope := schema.Pick(doc, rule.Names())
	for _, name := range rule.Names() {
		field, isOld := strings.CutPrefix(name, "old.")
		old, hasOld := given.Before[field]
		switch {
		case name == "signal":
			scope[name], _ = versioning.Parse(versioning.JSON, cmp.Or(given.Signal, "null")) // checked when it was raised
		case isOld && hasOld:
			scope[name] = old
		default:
			scope[name] = doc[field]
		}
	}
	return scope
}

// describeAbort returns what a rule sees as incident.
func (r *Rules) describeAbort(in *casefile.Incident) versioning.Value {
	attempt := 1
	for e := r.c.ExecutionOf(in.Step).RedoOf; e != nil && e.State == recovery.Aborted; e = e.RedoOf {
		attempt++
	}
	text, _ := json.Marshal(map[string]any{ // plain values cannot fail to marshal
		"id": in.Number, "activity": in.Step.Node(), "code": in.Code, "reason": in.Reason,
		"item": in.Step.Item(), "attempt": attempt,
		"suspects": append([]string{}, in.Suspects...), "effect_unknown": in.Step.Acted,
	})
	v, _ := versioning.Parse(versioning.JSON, string(text))
	return v
}

// neededBy returns as much of a trigger's values as a rule names.
func neededBy(rule *process.CompiledRule, given casefile.Payload) casefile.Payload {
	needed := casefile.Payload{Signal: given.Signal}
	if given.Before == nil {
		return needed
	}
	for _, field := range oldReads(rule) {
		if needed.Before == nil {
			needed.Before = versioning.Values{}
		}
		needed.Before[field] = given.Before[field]
	}
	return needed
}

// oldReads returns the fields whose old values a rule names.
func oldReads(rule *process.CompiledRule) (fields []string) {
	for _, name := range rule.Names() {
		if field, isOld := strings.CutPrefix(name, "old."); isOld {
			fields = append(fields, field)
		}
	}
	return fields
}

// readsGuess reports whether any of the fields is provisional.
func (r *Rules) readsGuess(fields []string) bool {
	schema := r.c.Process.Schema()
	provisional := schema.Columns(r.c.Run.Guesses().Guesswork().Fields)
	fields = schema.Expand(fields)
	return slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(provisional, field) })
}

// evaluation is a rule with all that its expressions see.
type evaluation struct {
	Rule  *process.CompiledRule
	scope versioning.Values
}

// allows reports whether the rule's conditions let it fire. It refuses if they have no answer, which fails the rule.
func (e evaluation) allows() (bool, error) { return refuseDoubt(e.Rule.Allows(e.scope)) }

// matches is [evaluation.allows] for whether the case that is bound to other is one that the rule is for.
func (e evaluation) matches() (bool, error) { return refuseDoubt(e.Rule.Picks(e.scope)) }

func refuseDoubt(holds bool, doubt error) (bool, error) {
	if doubt != nil {
		return false, problem.New(problem.LimitExceeded, "%v.", doubt)
	}
	return holds, nil
}

// text evaluates an expression of the rule that gives text, if there is one.
func (e evaluation) text(source string) (string, error) {
	if source == "" {
		return "", nil
	}
	v := e.Rule.Expression(source).Value(e.scope, versioning.Text)
	if v.IsNull() {
		return "", problem.New(problem.InvalidValue, "%s gives no text, perhaps because a field in it has no value.", source)
	}
	return v.String(), nil
}

// input evaluates expressions of the rule as values for the fields of a schema.
func (e evaluation) input(sources map[string]string, schema *versioning.Schema) casefile.Input {
	input := casefile.Input{}
	for key, source := range sources {
		field, _ := schema.Field(key)
		x := e.Rule.Expression(source)
		v := x.Value(e.scope, field.Type)
		if v.IsNull() { // one that does not fit is left for the field to refuse, in its own words
			v = x.Value(e.scope, versioning.JSON)
		}
		input[key], _ = v.MarshalJSON() // a value cannot fail to marshal
	}
	return input
}

// assigned returns the values that the rule sets in a case. It refuses if any expression
// of the rule has no result, so that a rule which is bound to fail sets nothing.
func (e evaluation) assigned(c *casefile.Case) (versioning.Values, error) {
	for _, a := range e.Rule.Do {
		for _, source := range []string{a.Message, a.Key, a.To} {
			if _, err := e.text(source); err != nil {
				return nil, err
			}
		}
	}
	check, assigns := c.Checker(), e.Rule.Assigns()
	values := check.Values(e.input(assigns, c.Process.Schema()), nil)
	for _, field := range values.Keys() {
		if source, isSet := assigns[field]; isSet && values[field].IsNull() {
			if _, steps := e.Rule.Expression(source).Cost(e.scope, versioning.JSON); steps == versioning.TooCostly {
				check.Add(problem.LimitExceeded, field, "%s is over the limit of 1,000,000 steps for an expression.", source)
			}
		}
	}
	return values, check.Err()
}

// typed returns the names of a scope that have a value, in the form in which they are stored.
func typed(scope versioning.Values) map[string]casefile.TypedValue {
	stored := map[string]casefile.TypedValue{}
	for name, v := range scope {
		if !v.IsNull() {
			stored[name] = casefile.TypedValue{Type: v.Type(), Text: v.String()}
		}
	}
	return stored
}

// untyped is the reverse of [typed].
func untyped(stored map[string]casefile.TypedValue) (scope versioning.Values, err error) {
	scope = versioning.Values{}
	for name, v := range stored {
		if scope[name], err = versioning.Parse(v.Type, v.Text); err != nil {
			return nil, err
		}
	}
	return scope, nil
}
