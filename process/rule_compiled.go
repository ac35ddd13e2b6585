package process

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Expression is a compiled expression of a rule. Beside the document's fields,
// its scope has "old.FIELD", "other.FIELD", and the JSON values "incident" and "signal".
type Expression interface {
	versioning.Formula
	// Holds reports whether it is true. Null is not.
	Holds(scope versioning.Values) bool
	// Test is Holds with an error if it runs past its cost, so that nobody knows.
	Test(scope versioning.Values) (bool, error)
}

// CompiledRule is a rule of a [Process], ready to be evaluated.
type CompiledRule struct {
	Rule

	path        string
	expressions map[string]Expression      // by source
	names       []string                   // in all of them
	types       map[string]versioning.Type // of those names
	delay       time.Duration
	schedule    *schedule
}

// Rule returns the rule with that key, or nil.
func (p *Process) Rule(key string) *CompiledRule { return p.rules[key] }

// RulesOn returns the rules that a happening triggers or, if they have a delay,
// starts the clock of. The happening has one of the keys from Modified to Signal, and an abort's code.
func (p *Process) RulesOn(happening Trigger) []*CompiledRule {
	code := happening.Code
	happening.Code = ""
	rules := p.rulesOn[happening]
	if happening.Aborted == "" {
		return rules
	}
	return slices.DeleteFunc(slices.Clone(rules), func(r *CompiledRule) bool {
		want := r.Trigger.happening().Code
		return want != "" && code != want && !strings.HasPrefix(code, want+".")
	})
}

// happening returns the trigger itself, or what its delay is counted from.
func (t Trigger) happening() Trigger {
	if t.Since != nil {
		return *t.Since
	}
	return t
}

// ModifiedField returns the field whose change triggers the rule, at once or after a delay. It is empty if there is none.
func (r *CompiledRule) ModifiedField() string { return r.Trigger.happening().Modified }

// FollowsCompletion reports whether the rule is on the completion of its case, at once or after a delay.
func (r *CompiledRule) FollowsCompletion() bool { return r.Trigger.happening().Case == "completed" }

// Expression returns one of the rule's expressions, by its source.
func (r *CompiledRule) Expression(source string) Expression { return r.expressions[source] }

// Names returns every name in the rule's expressions. The caller must not change the list.
func (r *CompiledRule) Names() []string { return r.names }

// Allows reports whether the rule's conditions let it fire. The error is a clause that
// names a condition which has no answer, unless the other one settles the matter.
func (r *CompiledRule) Allows(scope versioning.Values) (bool, error) {
	wanted, whenDoubt := r.test(r.When, true, scope)
	if !wanted && whenDoubt == nil {
		return false, nil
	}
	barred, unlessDoubt := r.test(r.Unless, false, scope)
	if barred {
		return false, nil
	}
	doubt := cmp.Or(whenDoubt, unlessDoubt)
	return doubt == nil, doubt
}

// MayAllow reports whether the rule must be tried: it would fire, or fail for a condition that has no answer.
func (r *CompiledRule) MayAllow(scope versioning.Values) bool {
	allows, doubt := r.Allows(scope)
	return allows || doubt != nil
}

// Picks reports whether a rule for other cases is for the one that is bound to other. Its error is as that of [CompiledRule.Allows].
func (r *CompiledRule) Picks(scope versioning.Values) (bool, error) {
	return r.test(r.For.Where, true, scope)
}

func (r *CompiledRule) test(condition string, ifNone bool, scope versioning.Values) (bool, error) {
	if condition == "" {
		return ifNone, nil
	}
	holds, err := r.expressions[condition].Test(scope)
	if err != nil {
		return false, fmt.Errorf("%s has no sure answer: %w", condition, err)
	}
	return holds, nil
}

// Due returns when a rule with a clock is next due after from: at the end of
// its delay, on its schedule, or at its time in doc. It is zero if never.
func (r *CompiledRule) Due(from time.Time, doc versioning.Values) time.Time {
	if due := r.due(from, doc).UTC(); due.Year() >= 1 && due.Year() <= 9999 {
		return due
	}
	return time.Time{} // RFC 3339 cannot say it
}

func (r *CompiledRule) due(from time.Time, doc versioning.Values) time.Time {
	switch at := r.expressions[r.Trigger.At]; {
	case r.Trigger.After != "":
		return from.Add(r.delay)
	case r.schedule != nil:
		return r.schedule.next(from)
	case at != nil: // a deadline that has passed already is due at once
		due, err := time.Parse(time.RFC3339, at.Value(doc, versioning.DateTime).String())
		if earliest := (time.Time{}).Add(time.Second); err == nil && due.Before(earliest) { // zero would mean never
			return earliest
		}
		return due
	}
	if due, err := time.Parse(time.RFC3339, r.Trigger.At); err == nil && !due.Before(from) {
		return due
	}
	return time.Time{}
}

// WhyNeverDue returns an error, as a clause, if the rule has no time in doc only because that runs past its cost.
func (r *CompiledRule) WhyNeverDue(doc versioning.Values) error {
	if r.expressions[r.Trigger.At] == nil {
		return nil
	}
	_, doubt := r.test(r.Trigger.At, false, doc)
	return doubt
}

// Delay returns how long after its happening the rule fires, which is 0 unless it has a delay.
func (r *CompiledRule) Delay() time.Duration { return r.delay }

// DueFields returns the fields from which the rule's time is worked out.
func (r *CompiledRule) DueFields() []string {
	if at := r.expressions[r.Trigger.At]; at != nil {
		return at.Fields()
	}
	return nil
}

// Reads returns the fields of its own case that the rule reads.
func (r *CompiledRule) Reads() (fields []string) {
	if r.Trigger.Modified != "" {
		fields = append(fields, r.Trigger.Modified)
	}
	for _, name := range r.names {
		if !strings.HasPrefix(name, "other.") && name != "incident" && name != "signal" {
			fields = append(fields, strings.TrimPrefix(name, "old."))
		}
	}
	return withoutRepeats(fields)
}

// ReadsOfOther returns the fields that the rule reads of a case that it is for.
func (r *CompiledRule) ReadsOfOther() (fields []string) {
	for _, name := range r.names {
		if field, ofOther := strings.CutPrefix(name, "other."); ofOther {
			fields = append(fields, field)
		}
	}
	return fields
}

// Assigns returns the expression for each field that the rule sets. Of two for one field, the later counts.
func (r Rule) Assigns() map[string]string {
	assigns := map[string]string{}
	for _, a := range r.Do {
		maps.Copy(assigns, a.Set)
	}
	return assigns
}

// Sets returns the fields that the rule writes in its own case.
func (r Rule) Sets() (fields []string) {
	if r.For != nil {
		return nil
	}
	for _, a := range r.Do {
		fields = append(fields, sortedKeys(a.Set)...)
	}
	return fields
}
