package process

import (
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Rule handles an expected exception: when its trigger happens and its
// conditions allow, its actions are done, after the triggering change is stored.
type Rule struct {
	Key         string  `json:"key"`
	Description string  `json:"description,omitempty"`
	Trigger     Trigger `json:"trigger"`
	// When must be true. Unless stops the rule only if it is true: an unknown does not.
	When   string `json:"when,omitempty"`
	Unless string `json:"unless,omitempty"`
	// For sends the actions to other cases.
	For *Others  `json:"for,omitempty"`
	Do  []Action `json:"do"`
	// Priority orders the rules that wait in one case. Higher goes first.
	Priority int `json:"priority,omitempty"`
}

// Trigger is what sets a rule off. It has exactly one of the keys from Modified to After.
type Trigger struct {
	Modified  string `json:"modified,omitempty"`
	Started   string `json:"started,omitempty"`
	Committed string `json:"committed,omitempty"`
	Aborted   string `json:"aborted,omitempty"`
	// Case is "started" or "completed".
	Case   string `json:"case,omitempty"`
	Signal string `json:"signal,omitempty"`
	// At is a time, or an expression that gives one.
	At string `json:"at,omitempty"`
	// Every is a cron schedule.
	Every string `json:"every,omitempty"`
	// After is a delay such as 2h, counted from Since.
	After string `json:"after,omitempty"`

	// Code narrows Aborted to a code and those below it.
	Code string `json:"code,omitempty"`
	// TimeZone is that of Every. Empty means UTC.
	TimeZone string   `json:"time_zone,omitempty"`
	Since    *Trigger `json:"since,omitempty"`
}

// Others selects the other open cases of a definition.
type Others struct {
	Definition string `json:"definition"`
	Where      string `json:"where,omitempty"`
}

// Action is one thing that a rule does. It has exactly one of the keys from
// Notify to Recover, and whichever of the others that one takes.
type Action struct {
	// Notify is a role or a group.
	Notify string `json:"notify,omitempty"`
	// Set maps fields to expressions.
	Set map[string]string `json:"set,omitempty"`
	// StartCase is a definition.
	StartCase string `json:"start_case,omitempty"`
	// Reassign and Abort are activities.
	Reassign string `json:"reassign,omitempty"`
	Abort    string `json:"abort,omitempty"`
	// Report are suspect fields.
	Report []string `json:"report,omitzero"`
	// Recover is a remedy, or "best" for the top feasible candidate.
	Recover string `json:"recover,omitempty"`

	// Message, Key and To are expressions that give text, and so are the values of Fields.
	Message string            `json:"message,omitempty"`
	Key     string            `json:"key,omitempty"`
	To      string            `json:"to,omitempty"`
	Fields  map[string]string `json:"fields,omitempty"`

	Reason string `json:"reason,omitempty"`
	Code   string `json:"code,omitempty"`
	// Point is the activity to whose latest execution a rollback goes.
	Point string `json:"point,omitempty"`
	// Within is how long a deferral may stay unconfirmed, such as 2d.
	Within string `json:"within,omitempty"`
	// Apply approves the plan too, if it is feasible and needs no second person.
	Apply bool `json:"apply,omitempty"`
}

// Expression is a compiled expression of a rule. Beside the document's fields,
// its scope has "old.FIELD", "other.FIELD", and the JSON values "incident" and "signal".
type Expression interface {
	versioning.Formula
	// Holds reports whether it is true. Null is not.
	Holds(scope versioning.Values) bool
}

// compiledRule is what a rule's text comes to.
type compiledRule struct {
	*Rule
	path        string
	expressions map[string]Expression // by source
	names       []string              // in all of them
	delay       time.Duration
	schedule    *schedule
}

// Rule returns the rule with that key, or nil.
func (p *Process) Rule(key string) *Rule {
	if r := p.rules[key]; r != nil {
		return r.Rule
	}
	return nil
}

// RulesOn returns the rules that a happening triggers or, if they have a delay,
// starts the clock of. The happening has one of the keys from Modified to Signal, and an abort's code.
func (p *Process) RulesOn(happening Trigger) []*Rule {
	code := happening.Code
	happening.Code = ""
	rules := p.rulesOn[happening]
	if happening.Aborted == "" {
		return rules
	}
	return slices.DeleteFunc(slices.Clone(rules), func(r *Rule) bool {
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

// Expression returns one of a rule's expressions, by its source.
func (p *Process) Expression(r *Rule, source string) Expression {
	return p.rules[r.Key].expressions[source]
}

// Names returns every name in a rule's expressions. The caller must not change the list.
func (p *Process) Names(r *Rule) []string {
	return p.rules[r.Key].names
}

// Allows reports whether a rule's conditions let it fire.
func (p *Process) Allows(r *Rule, scope versioning.Values) bool {
	return (r.When == "" || p.Expression(r, r.When).Holds(scope)) && (r.Unless == "" || !p.Expression(r, r.Unless).Holds(scope))
}

// Due returns when a rule with a clock is next due after from: at the end of
// its delay, on its schedule, or at its time in doc. It is zero if never.
func (p *Process) Due(r *Rule, from time.Time, doc versioning.Values) time.Time {
	if due := p.rules[r.Key].due(from, doc).UTC(); due.Year() >= 1 && due.Year() <= 9999 {
		return due
	}
	return time.Time{} // RFC 3339 cannot say it
}

func (r *compiledRule) due(from time.Time, doc versioning.Values) time.Time {
	switch at := r.expressions[r.Trigger.At]; {
	case r.Trigger.After != "":
		return from.Add(r.delay)
	case r.schedule != nil:
		return r.schedule.next(from)
	case at != nil: // a deadline that has passed already is due at once
		due, _ := time.Parse(time.RFC3339, at.Value(doc, versioning.DateTime).String())
		return due
	}
	if due, err := time.Parse(time.RFC3339, r.Trigger.At); err == nil && !due.Before(from) {
		return due
	}
	return time.Time{}
}

// Sets returns the fields that the rule writes in its own case.
func (r *Rule) Sets() (fields []string) {
	for _, a := range r.Do {
		if r.For == nil {
			fields = append(fields, sortedKeys(a.Set)...)
		}
	}
	return fields
}
