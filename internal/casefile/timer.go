package casefile

import (
	"fmt"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/process"
)

// NextWake returns when the case next needs attention without anyone asking,
// if it does. A triggered rule is due at the zero time.
func (c *Case) NextWake() (due time.Time, needed bool) {
	if len(c.toStart) > 0 || len(c.readyRules()) > 0 {
		return time.Time{}, true
	}
	if e := c.nextDeadline(); e != nil {
		due, needed = e.Deadline, true
	}
	for _, t := range c.timers {
		if c.isTicking(t) && (!needed || t.Due.Before(due)) {
			due, needed = t.Due, true
		}
	}
	return due, needed
}

// RingTimers triggers the rules, and reports the deferrals, that are first to be
// due. Later ones wait until those have fired, so that a server that is late does
// what a punctual one would have. Missed occurrences of a schedule come to one.
func (c *Case) RingTimers() {
	first, needed := c.NextWake()
	if !needed || first.IsZero() || first.After(c.stamp.RecordedAt) {
		return
	}
	for _, t := range slices.Clone(c.timers) {
		if c.isTicking(t) && t.Due.Equal(first) {
			c.chain = t.Chain
			c.emit(&timerRang{t.Number, t.Rule}, Payload{})
			// What a delayed rule sets is no part of the step that started its clock.
			c.queue(c.Process.Rule(t.Rule), occasion{Incident: t.Incident}, t.payload)
		}
	}
	c.reportOverdue(first)
	c.setClocks()
}

// isTicking reports whether a timer still counts. It dies with the execution that it was set for, and with its case.
func (c *Case) isTicking(t *timerSet) bool {
	since := c.Process.Rule(t.Rule).Trigger.Since
	if c.cancelled || t.Due.IsZero() || (c.completed && (since == nil || since.Case != "completed")) {
		return false
	}
	if t.Cause == nil || *t.Cause == 0 {
		return true
	}
	s := c.Run.Step(*t.Cause)
	return s.InTrace() && (since.Started == "" || s.State == process.Started) && (since.Aborted == "" || s.State == process.Aborted)
}

// setClocks keeps a timer going for each rule with a schedule, and moves that
// of a rule with a time whenever the fields that give it change.
func (c *Case) setClocks() {
	rules := c.Process.Definition().Rules
	for i := 0; i < len(rules) && !c.completed && !c.cancelled && c.openedAt != 0; i++ {
		r := c.Process.Rule(rules[i].Key)
		last, wasSet := c.clocks[r.Key]
		var due time.Time
		switch {
		case r.Trigger.At != "":
			due = r.Due(c.StartedAt, c.Run.Document())
		case r.Trigger.Every != "" && (!wasSet || !slices.Contains(c.timers, last)):
			due = r.Due(c.stamp.RecordedAt, nil)
		default:
			continue
		}
		if (wasSet && !due.Equal(last.Due)) || (!wasSet && !due.IsZero()) {
			set := &timerSet{Number: c.timersSet + 1, Rule: r.Key, Due: due}
			if !due.After(c.stamp.RecordedAt) {
				set.Chain = c.chain
			}
			c.emit(set, Payload{})
		}
	}
}

type timerSet struct {
	Number int    `json:"timer"`
	Rule   string `json:"rule"`
	// Due is zero if the rule's time is no longer known.
	Due time.Time `json:"due,omitzero"`
	// Chain is that of the rule which moved it to a time that had passed.
	Chain Chain `json:"chain,omitzero"`
	occasion

	payload Payload
}

func (*timerSet) Type() string { return "timer.set" }

func (f *timerSet) apply(c *Case, e Event) error {
	r := c.Process.Rule(f.Rule)
	if r == nil || (f.Cause != nil && c.Run.Step(*f.Cause) == nil) {
		return fmt.Errorf("there is no rule %q, or no step for it", f.Rule)
	}
	c.timers = slices.DeleteFunc(c.timers, func(t *timerSet) bool { return t == c.clocks[f.Rule] || (t.Cause != nil && !c.isTicking(t)) })
	if r.Trigger.After == "" {
		c.clocks[f.Rule] = f
	}
	f.payload, c.timersSet, c.timers = e.Payload, f.Number, append(c.timers, f)
	return nil
}

type timerRang struct {
	Number int    `json:"timer"`
	Rule   string `json:"rule"`
}

func (*timerRang) Type() string { return "timer.rang" }

func (f *timerRang) apply(c *Case, _ Event) error {
	c.timers = slices.DeleteFunc(c.timers, func(t *timerSet) bool { return t.Number == f.Number })
	return nil
}
