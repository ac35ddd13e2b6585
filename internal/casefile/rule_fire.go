package casefile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Firing is one time that a rule fired, or failed to.
type Firing struct {
	Rule string
	// Error is empty unless it failed.
	Error string
	At    time.Time
}

// Order is a rule that is about to fire, with all that its expressions see. It
// shares nothing that changes, so it can be carried to other cases.
type Order struct {
	Rule *process.CompiledRule
	// ID is the same wherever and however often this firing is carried out.
	ID string
	// Startable must have each definition that the rule starts a case of.
	Startable map[string]Startable

	scope versioning.Values
	// onGuess says that the rule reads a provisional value.
	onGuess bool
	*ruleTriggered
}

// NextOrder returns the triggered rule that goes first, or nil.
func (c *Case) NextOrder() *Order {
	ready := c.readyRules()
	if len(ready) == 0 {
		return nil
	}
	priority := func(f *ruleTriggered) int { return c.Process.Rule(f.Rule).Priority }
	return c.order(slices.MaxFunc(ready, func(a, b *ruleTriggered) int { return cmp.Compare(priority(a), priority(b)) }))
}

func (c *Case) readyRules() []*ruleTriggered {
	return slices.DeleteFunc(slices.Clone(c.pending), c.awaitsControl)
}

// triggeredRule returns the firing with that number, or nil if it is over.
func (c *Case) triggeredRule(n int) *ruleTriggered {
	if i := slices.IndexFunc(c.pending, func(f *ruleTriggered) bool { return f.Number == n }); i >= 0 {
		return c.pending[i]
	}
	return nil
}

func (c *Case) order(f *ruleTriggered) *Order {
	r := c.Process.Rule(f.Rule)
	return &Order{
		Rule: r, ID: fmt.Sprint(c.ID, "/", f.Number), ruleTriggered: f,
		scope: c.scope(r, c.docFor(f.occasion), f.occasion, f.payload), onGuess: c.anyProvisional(r.Reads()),
	}
}

// docFor returns what a rule reads: the document as of where control is if a
// step that it has passed is the cause, so that kept work ahead stays unseen.
func (c *Case) docFor(on occasion) versioning.Values {
	if on.Cause != nil && on.Part != noSets && c.Run.Step(*on.Cause).Reached() {
		return c.Run.DocumentForRules()
	}
	return c.Run.Document()
}

func (c *Case) scope(r *process.CompiledRule, doc versioning.Values, on occasion, given Payload) versioning.Values {
	scope := versioning.Values{}
	for _, name := range r.Names() {
		field, isOld := strings.CutPrefix(name, "old.")
		if old, known := given.Before[field]; isOld && known {
			scope[name] = old
		} else {
			scope[name] = doc[field]
		}
	}
	scope["signal"], _ = versioning.Parse(versioning.JSON, cmp.Or(given.Signal, "null")) // checked when it was raised
	if _, named := scope["incident"]; named && on.Incident != 0 {
		in := c.Incidents[on.Incident-1]
		attempt := 1
		for e := c.Executions[in.Step.Number-1].RedoOf; e != nil && e.State == process.Aborted; e = e.RedoOf {
			attempt++
		}
		text, _ := json.Marshal(map[string]any{ // plain values cannot fail to marshal
			"id": in.Number, "activity": in.Step.Node(), "code": in.Code, "reason": in.Reason,
			"attempt": attempt, "suspects": append([]string{}, in.Suspects...), "effect_unknown": in.Step.Acted,
		})
		scope["incident"], _ = versioning.Parse(versioning.JSON, string(text))
	}
	return scope
}

// Holds reports whether the rule's conditions allow it to fire.
func (o *Order) Holds() bool { return o.Rule.Allows(o.scope) }

// For binds other to a case's document. It returns nil unless that case matches.
func (o *Order) For(other versioning.Values) *Order {
	bound := *o
	bound.scope = maps.Clone(o.scope)
	for _, field := range o.Rule.ReadsOfOther() {
		bound.scope["other."+field] = other[field]
	}
	if where := o.Rule.For.Where; where != "" && !o.Rule.Expression(where).Holds(bound.scope) {
		return nil
	}
	return &bound
}

// Fire carries out a triggered rule, unless that has been done, on the case as it is
// now. Of a rule for other cases it only records whether it fired elsewhere.
// After an error, drop the case and record that with [Case.Fail].
func (c *Case) Fire(o *Order, firedElsewhere bool) error {
	f := c.triggeredRule(o.Number)
	if f == nil || (c.awaitsControl(f) && !firedElsewhere) {
		return nil
	}
	now := c.order(f)
	now.Startable, c.chain = o.Startable, f.Chain
	firesHere := o.Rule.For == nil && now.Holds()
	if firesHere {
		if err := c.carry(now, true); err != nil {
			return err
		}
	}
	c.emit(&ruleFired{Number: o.Number, Rule: o.Rule.Key, Fired: firesHere || firedElsewhere}, Payload{})
	c.advance()
	return nil
}

// Fail records that a triggered rule could not be carried out.
func (c *Case) Fail(o *Order, why string) {
	if c.triggeredRule(o.Number) != nil {
		c.emit(&ruleFired{Number: o.Number, Rule: o.Rule.Key, Failed: true}, Payload{Note: why})
		c.advance()
	}
}

// Obey carries out, once, another case's rule on this one, if it still matches.
// After an error, drop the case.
func (c *Case) Obey(o *Order) error {
	if c.obeyed[o.ID] || !c.isOpen() {
		return nil
	}
	if o = o.For(c.Run.Document()); o == nil {
		return nil
	}
	c.chain, o.onGuess = o.Chain, o.onGuess || c.anyProvisional(o.Rule.ReadsOfOther())
	c.emit(&ruleObeyed{o.ID, o.Rule.Key}, Payload{})
	if err := c.carry(o, false); err != nil {
		return err
	}
	c.advance()
	return nil
}

type ruleFired struct {
	Number int    `json:"firing"`
	Rule   string `json:"rule"`
	Fired  bool   `json:"fired"`
	Failed bool   `json:"failed,omitempty"`
}

func (*ruleFired) Type() string { return "rule.fired" }

func (f *ruleFired) apply(c *Case, e Event) error {
	c.pending = slices.DeleteFunc(c.pending, func(other *ruleTriggered) bool { return other.Number == f.Number })
	if f.Fired || f.Failed {
		c.Firings = append(c.Firings, Firing{f.Rule, e.Payload.Note, e.OccurredAt})
	}
	return nil
}

type ruleObeyed struct {
	// Firing is the other case's id and the number of its firing.
	Firing string `json:"firing"`
	Rule   string `json:"rule"`
}

func (*ruleObeyed) Type() string { return "rule.obeyed" }

func (f *ruleObeyed) apply(c *Case, _ Event) error {
	c.obeyed[f.Firing] = true
	return nil
}
