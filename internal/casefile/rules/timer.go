package rules

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// timers are the timers of a case.
type timers struct {
	// running have not rung, although some may have died. They are in the order in which they are due, and then were set.
	running []*timer
	// latest has the last timer of each rule with a time or a schedule.
	latest   map[string]*timer
	lastRung *timer
	count    int
}

// add puts a timer in its place.
func (ts *timers) add(t *timer) { ts.running = slices.Insert(ts.running, ts.dueBy(t.Due), t) }

// dueBy counts those that are due no later than a time.
func (ts *timers) dueBy(at time.Time) int {
	return sort.Search(len(ts.running), func(i int) bool { return ts.running[i].Due.After(at) })
}

// next returns the timer that rings first, or nil. Each row may have one, so it forgets those on its way that are over.
func (ts *timers) next(c *casefile.Case) (next *timer) {
	end := slices.IndexFunc(ts.running, func(t *timer) bool { return t.isTicking(c) })
	if end < 0 {
		end = len(ts.running)
	} else {
		next = ts.running[end]
	}
	idle := slices.DeleteFunc(ts.running[:end], func(t *timer) bool { return t.isOver(c) })
	ts.running = ts.running[end-len(idle):]
	copy(ts.running, idle)
	return next
}

type timer struct {
	timerSet
	rule  *process.CompiledRule
	given casefile.Payload
	// lastPlan is the plan that had last been applied when it was set, or nil.
	lastPlan *casefile.Plan
}

// isTicking reports whether a timer rings when it is due. One whose step or whose time is set aside waits.
func (t *timer) isTicking(c *casefile.Case) bool {
	isStepSetAside := t.Cause != nil && c.Run.Step(*t.Cause).IsSetAside()
	return t.isAlive(c) && !isStepSetAside && !c.Run.Aside().Withholds(t.rule.DueFields())
}

// isAlive reports whether a timer still counts. It dies with the step that it was set for, and with its case.
func (t *timer) isAlive(c *casefile.Case) bool {
	if c.Ending.Cancelled || t.Due.IsZero() || (c.Ending.Completed && !t.rule.FollowsCompletion()) {
		return false
	}
	if t.Cause == nil || *t.Cause == 0 {
		return true
	}
	switch s, since := c.Run.Step(*t.Cause), t.rule.Trigger.Since; {
	case since.Started != "":
		return s.InTrace() && s.State == recovery.Started
	case since.Aborted != "":
		return s.InTrace() && s.State == recovery.Aborted && t.Incident > c.ExecutionOf(s).HandledThrough
	default:
		return s.InTrace()
	}
}

// isOver reports whether a timer has died with its step, for good. Such a one is forgotten whenever somebody
// asks for the next, which no log records. So nothing that is folded may depend on whether it is still there.
func (t *timer) isOver(c *casefile.Case) bool {
	if t.Cause == nil || *t.Cause == 0 {
		return false
	}
	s := c.Run.Step(*t.Cause)
	return !s.InTrace() || (t.rule.Trigger.Since.Started != "" && s.State.HasCommitted())
}

// RingTimers triggers the rules, and reports the deferrals, that are first to be
// due. Later ones wait until those have fired, so that a server that is late does
// what a punctual one would have. Missed occurrences of a schedule come to one.
func (r *Rules) RingTimers() {
	c := r.c
	first, needed := r.NextWake()
	if !needed || first.IsZero() || first.After(c.Log.Stamp.RecordedAt) {
		return
	}
	for _, t := range slices.Clone(r.timers.running[:r.timers.dueBy(first)]) {
		if t.isTicking(c) && t.Due.Equal(first) {
			r.ring(t)
		}
	}
	c.Raise(c.Unconfirmed().OverdueAt(first)...)
	c.Advance()
}

func (r *Rules) ring(t *timer) {
	// What a delayed rule sets is no part of the step that started its clock, and outlasts a redo of that.
	on := occasion{Incident: t.Incident}
	if r.counted(t) != nil {
		on.Part = noSets
	}
	outer := r.chain
	r.chain = t.Chain
	r.c.Emit(&timerRang{t.Number, t.Rule}, casefile.Payload{})
	r.queue(t.rule, on, t.given)
	r.chain = outer
}

func (r *Rules) startDelay(rule *process.CompiledRule, on occasion, given casefile.Payload) {
	due := rule.Due(r.c.Log.Stamp.OccurredAt, nil)
	r.c.Emit(&timerSet{Number: r.timers.count + 1, Rule: rule.Key, Due: due, occasion: on}, given)
}

// SetClocks implements [casefile.RulesPart]. It keeps a timer going for each rule with a
// schedule, and moves that of a rule with a time whenever the fields that give it change.
func (r *Rules) SetClocks() {
	c := r.c
	if c.Ending.Completed || c.Ending.Cancelled || r.openedAt == 0 {
		return
	}
	now := c.Log.Stamp.RecordedAt
	for _, declared := range c.Process.Definition().Rules {
		if declared.Trigger.At == "" && declared.Trigger.Every == "" {
			continue
		}
		rule, last := c.Process.Rule(declared.Key), r.timers.latest[declared.Key]
		var was, due time.Time
		if last != nil {
			was = last.Due
		}
		switch {
		case c.Run.Aside().Withholds(rule.DueFields()): // if it comes back the same, it must not come twice
			continue
		case rule.Trigger.At != "":
			due = r.timeOf(rule)
		case slices.Contains(r.timers.running, last):
			continue
		default:
			due = rule.Due(now, nil)
		}
		if due.Equal(was) {
			continue
		}
		set := &timerSet{Number: r.timers.count + 1, Rule: rule.Key, Due: due}
		if !due.After(now) {
			set.Chain = r.chain
		}
		c.Emit(set, casefile.Payload{})
	}
}

// timeOf returns the time of a rule with an at. If that cannot be worked out, the rule fails, but not again with each command.
func (r *Rules) timeOf(rule *process.CompiledRule) time.Time {
	doc := r.c.Run.Document().Part(rule.DueFields())
	due := rule.Due(r.c.StartedAt, doc)
	if !due.IsZero() {
		return due
	}
	_, failure := refuseDoubt(false, rule.WhyNeverDue(doc))
	isListed := func(f Firing) bool { return f.Rule == rule.Key && f.Error == failure.Error() }
	if failure != nil && !slices.ContainsFunc(r.Firings, isListed) {
		r.noteFailure(rule.Key, failure)
	}
	return due
}

type timerSet struct {
	Number int    `json:"timer"`
	Rule   string `json:"rule"`
	// Due is zero if the rule's time is no longer known.
	Due time.Time `json:"due,omitzero"`
	// Chain is that of the rule which moved it to a time that had passed.
	Chain Chain `json:"chain,omitzero"`
	occasion
}

func (*timerSet) Type() string { return "timer.set" }

func (f *timerSet) Apply(c *casefile.Case, e casefile.Event) error {
	rule := c.Process.Rule(f.Rule)
	if rule == nil || (f.Cause != nil && c.Run.Step(*f.Cause) == nil) {
		return fmt.Errorf("there is no rule %q, or no step for it", f.Rule)
	}
	ts := &Of(c).timers
	// Rows set delays by the thousand, so a delay in an open case leaves the dead timers to [timers.next].
	if last := ts.latest[f.Rule]; last != nil || c.Ending.Completed {
		ts.running = slices.DeleteFunc(ts.running, func(t *timer) bool { return t == last || (t.Cause != nil && !t.isAlive(c)) })
	}
	t := &timer{timerSet: *f, rule: rule, given: e.Payload, lastPlan: c.Plans.LastApplied}
	ts.add(t)
	ts.count = f.Number
	if rule.Trigger.After == "" {
		put(&ts.latest, f.Rule, t)
	}
	return nil
}

type timerRang struct {
	Number int    `json:"timer"`
	Rule   string `json:"rule"`
}

func (*timerRang) Type() string { return "timer.rang" }

func (f *timerRang) Apply(c *casefile.Case, _ casefile.Event) error {
	ts := &Of(c).timers
	if i := slices.IndexFunc(ts.running, func(t *timer) bool { return t.Number == f.Number }); i >= 0 {
		ts.lastRung = ts.running[i]
		ts.running = slices.Delete(ts.running, i, i+1)
	}
	return nil
}
