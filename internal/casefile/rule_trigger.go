package casefile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// A chain of rules that trigger each other is stopped after this many firings.
const maxChain = 100

// part narrows a firing to some of its rule's actions.
type part string

const (
	whole    part = ""
	setsOnly part = "sets"    // a recovery works out again what the rule set
	noSets   part = "no_sets" // a correction: the recovery sees to what the rule sets
)

// Chain names the firings that follow from one happening, and counts them.
type Chain struct {
	ID    string `json:"id"`
	Count int    `json:"count"`
}

// occasion is what a firing knows of its trigger.
type occasion struct {
	// Cause is the step that set it off, or set off the first rule of its chain.
	Cause    *int `json:"cause,omitempty"`
	Incident int  `json:"incident,omitempty"`
	Part     part `json:"part,omitempty"`
}

// react triggers the rules that an event sets off. before is the document
// from before the event. It is called for new events only, so
// loading a log never evaluates a rule.
func (c *Case) react(fact Fact, before versioning.Values) {
	var on occasion
	var happenings []process.Trigger
	switch f := fact.(type) {
	case *caseStarted, *startValuesSet:
		if c.openedAt == c.seq {
			on.Cause, happenings = new(0), []process.Trigger{{Case: "started"}}
		}
	case *caseCompleted:
		happenings = []process.Trigger{{Case: "completed"}}
	case *activityStarted:
		on.Cause, happenings = new(c.Executions[f.Execution-1].ID), []process.Trigger{{Started: f.Activity}}
	case *activityCommitted:
		on, happenings = c.onCommit(c.Executions[f.Execution-1].Step, before)
	case *fieldsChanged:
		if on.Cause, happenings = f.Cause, modified(before, c.documentFor(f)); f.Closing {
			on.Cause = new(f.step.ID)
		}
	case *incidentOpened:
		if s := c.Incidents[f.Incident-1].Step; s != nil && s.State == process.Aborted && s.InTrace() && s.Kind == process.Execution {
			on, happenings = occasion{Cause: new(s.ID), Incident: f.Incident}, []process.Trigger{{Aborted: s.Node(), Code: f.Code}}
		}
	case *planApplied:
		if c.applied.Remedy.Commits() {
			on, happenings = c.onCommit(c.Incidents[c.applied.Incident-1].Step, before)
			break
		}
		on.Part = noSets
		for _, field := range c.Process.Schema().WithDerived(c.applied.Fields.Keys()) {
			if i := slices.IndexFunc(c.applied.Changes, func(change versioning.Change) bool { return change.Field == field }); i >= 0 {
				before.Write(versioning.Values{field: c.applied.Changes[i].Before})
				happenings = append(happenings, process.Trigger{Modified: field})
			}
		}
	}
	c.trigger(happenings, on, Payload{Before: before})
}

func (c *Case) onCommit(s *process.Step, before versioning.Values) (occasion, []process.Trigger) {
	committed := process.Trigger{Committed: s.Node()}
	if s.Reached() {
		return occasion{Cause: new(s.ID)}, append(modified(before, c.Run.DocumentForRules()), committed)
	}
	// Control has yet to come to it again, and what its rules set must wait for that.
	if _, sets := c.Run.RuleAccess(s); len(sets) > 0 {
		c.emit(&rulesPostponed{s.ID}, Payload{})
	}
	var happenings []process.Trigger
	for _, field := range c.Process.Schema().WithDerived(s.Outputs.Keys()) {
		happenings = append(happenings, process.Trigger{Modified: field})
	}
	return occasion{Cause: new(s.ID), Part: noSets}, append(happenings, committed)
}

func modified(before, after versioning.Values) (happenings []process.Trigger) {
	for _, change := range versioning.Diff(before, after) {
		happenings = append(happenings, process.Trigger{Modified: change.Field})
	}
	return happenings
}

// changesFields reports whether rules may want to know the document before an event.
func changesFields(fact Fact) bool {
	switch fact.(type) {
	case *activityCommitted, *fieldsChanged, *planApplied:
		return true
	default:
		return false
	}
}

// documentFor returns the document in which rules look for an event's changes. That is the one at
// control, except for a write from outside, which may be placed among the kept work ahead.
func (c *Case) documentFor(fact Fact) versioning.Values {
	if f, isWrite := fact.(*fieldsChanged); isWrite && f.Cause == nil {
		return c.Run.Document()
	}
	return c.Run.DocumentForRules()
}

// trigger queues the rules on some happenings, and starts the clocks of those with a delay.
//
// If none of them would fire now, none is queued, and the happening costs no
// job. Otherwise all are, since one may make another's condition true.
func (c *Case) trigger(happenings []process.Trigger, on occasion, given Payload) {
	var rules []*process.CompiledRule
	for _, happening := range happenings {
		for _, r := range c.Process.RulesOn(happening) {
			switch {
			case on.Part == setsOnly && (len(r.Sets()) == 0 || r.Trigger.After != ""):
			case r.Trigger.After != "":
				due := r.Due(c.stamp.OccurredAt, nil)
				c.emit(&timerSet{Number: c.timersSet + 1, Rule: r.Key, Due: due, occasion: on}, c.kept(r, given))
			default:
				rules = append(rules, r)
			}
		}
	}
	if len(rules) == 0 {
		return
	}
	doc := c.docFor(on)
	if slices.ContainsFunc(rules, func(r *process.CompiledRule) bool { return r.Allows(c.scope(r, doc, on, c.kept(r, given))) }) {
		for _, r := range rules {
			c.queue(r, on, c.kept(r, given))
		}
	}
}

// kept returns as much of a trigger's values as a rule names.
func (c *Case) kept(r *process.CompiledRule, given Payload) Payload {
	kept := Payload{Signal: given.Signal}
	for _, name := range r.Names() {
		if field, isOld := strings.CutPrefix(name, "old."); isOld && given.Before != nil {
			if kept.Before == nil {
				kept.Before = versioning.Values{}
			}
			kept.Before[field] = given.Before[field]
		}
	}
	return kept
}

func (c *Case) queue(r *process.CompiledRule, on occasion, payload Payload) {
	chain := cmp.Or(c.chain, Chain{ID: fmt.Sprint(c.ID, "/", c.seq)})
	if chain.Count = max(chain.Count, c.chains[chain.ID]) + 1; chain.Count <= maxChain {
		c.emit(&ruleTriggered{Number: c.triggered + 1, Rule: r.Key, Chain: chain, occasion: on}, payload)
	} else if !slices.ContainsFunc(c.Open, func(in *Incident) bool { return in.Code == codeRuleChain }) {
		c.openIncident(nil, codeRuleChain, nil, fmt.Sprintf("Rules kept triggering each other, and were stopped at %q after %d firings.", r.Key, maxChain))
	}
}

// Heeds reports whether a signal would trigger any rule in a case with that document.
func Heeds(p *process.Process, doc versioning.Values, name, data string) bool {
	blank := &Case{Process: p}
	return slices.ContainsFunc(p.RulesOn(process.Trigger{Signal: name}), func(r *process.CompiledRule) bool {
		return r.Trigger.After != "" || r.Allows(blank.scope(r, doc, occasion{}, Payload{Signal: data}))
	})
}

// Signal triggers the rules on a signal. The same id again changes nothing.
func (c *Case) Signal(id, name, data string) {
	if c.obeyed[id] || !c.isOpen() {
		return
	}
	seq := c.seq
	if c.trigger([]process.Trigger{{Signal: name}}, occasion{}, Payload{Signal: data}); c.seq != seq {
		c.emit(&signalReceived{id, name}, Payload{})
	}
}

// isOpen reports whether signals and other cases' rules reach the case. One that
// is cancelled is not open, although its compensations may take a while.
func (c *Case) isOpen() bool { return !c.cancelled && c.Status() != Completed }

type signalReceived struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func (*signalReceived) Type() string { return "signal.received" }

func (f *signalReceived) apply(c *Case, _ Event) error {
	c.obeyed[f.ID] = true
	return nil
}

type ruleTriggered struct {
	Number int    `json:"firing"`
	Rule   string `json:"rule"`
	Chain  Chain  `json:"chain"`
	occasion

	payload Payload
}

func (*ruleTriggered) Type() string { return "rule.triggered" }

func (f *ruleTriggered) apply(c *Case, e Event) error {
	if c.Process.Rule(f.Rule) == nil {
		return fmt.Errorf("there is no rule %q", f.Rule)
	}
	f.payload, c.triggered, c.chains[f.Chain.ID] = e.Payload, f.Number, f.Chain.Count
	c.pending = append(c.pending, f)
	return nil
}
