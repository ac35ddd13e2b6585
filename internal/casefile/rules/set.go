package rules

import (
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

// Settle implements [casefile.RulesPart]. It goes on until the rules that it triggers have fired too.
func (r *Rules) Settle() {
	if r.settling || len(r.agenda.pending) == 0 {
		return
	}
	r.settling = true
	next := func() *triggered { return firstOf(r.agenda.immediate(), r.isReady) }
	for t := next(); t != nil && r.c.Log.Err() == nil; t = next() {
		r.asRule(t.rule.Key, t.chain, func() { r.evaluate(t) })
	}
	r.settling = false
}

// asRule has a rule act in its own name, in the middle of someone else's command.
func (r *Rules) asRule(key string, chain Chain, act func()) {
	outerStamp, outerChain := r.c.Log.Stamp, r.chain
	now := outerStamp.RecordedAt
	r.c.As(casefile.Stamp{Actor: Actor(key), OccurredAt: now, RecordedAt: now})
	r.chain = chain
	act()
	r.c.As(outerStamp)
	r.chain = outerChain
}

// Actor returns the name under which the history shows a rule. No account can have such a name.
func Actor(rule string) string { return "rule:" + rule }

// evaluate tries the conditions of a rule that sets fields, and sets them. It leaves any other actions to a job.
func (r *Rules) evaluate(t *triggered) {
	c := r.c
	doc := r.document(t.occasion)
	if write := r.counted(t.rung); t.Part == noSets && write != nil { // its other actions see what its set saw
		doc = write.Inputs
	}
	given, stillRings := t.given, true
	if t.rule.Trigger.After != "" && c.Plans.LastApplied != nil { // which may have changed what started the delay
		given, stillRings = r.ringsAgain(t, doc)
	}
	e := evaluation{t.rule, r.scope(t.rule, doc, t.occasion, given)}
	onGuess := r.readsGuess(t.rule.Reads())
	over := &ruleFired{Number: t.number, Rule: t.rule.Key}
	holds, err := e.allows()
	if !stillRings || (!holds && err == nil) {
		r.endWithNothing(t, over, casefile.Payload{}, !stillRings || leavesBlank(t.rule))
		return
	}

	if err == nil {
		err = r.set(t, e)
	}
	switch {
	case err != nil:
		over.Failed = true
		r.endWithNothing(t, over, noteOf(err), len(t.rule.Reads()) > 0)
	case t.hasJob():
		c.Emit(&ruleEvaluated{t.number, t.rule.Key, onGuess}, casefile.Payload{Scope: typed(e.scope)})
	default:
		over.Fired = true
		c.Emit(over, casefile.Payload{})
	}
	r.SetClocks() // within the chain, so that a timer which is moved into the past counts toward it
}

// set writes a firing's fields. If they have been written before, it only checks that they could be.
func (r *Rules) set(t *triggered, e evaluation) error {
	values, err := e.assigned(r.c)
	if err != nil || t.Part == noSets {
		return err
	}
	return r.c.Write(r.writeOf(t), casefile.Payload{Values: values})
}

// endWithNothing ends a firing that has set nothing. If a correction may change that, it leaves an empty write.
func (r *Rules) endWithNothing(t *triggered, over *ruleFired, why casefile.Payload, mayChange bool) {
	over.Barred = true
	if blank := r.writeOf(t); mayChange && blank.InPlace && t.Part != noSets && !r.c.Ending.Cancelled {
		blank.MayWrite = t.rule.Sets()
		over.Blank = blank
	}
	r.c.Emit(over, why)
	if over.Blank != nil && r.c.Log.Err() == nil && !over.Blank.Step().Reached() { // redo work may change what it found
		r.postpone(over.Blank.Step())
	}
}

// writeOf says who makes a firing's write, and how it is made again after a plan.
func (r *Rules) writeOf(t *triggered) *casefile.FieldsChanged {
	change := &casefile.FieldsChanged{By: nameOf(t.rule.Key), Reads: t.rule.Reads()}
	// A rule that reopens the case itself keeps its write, which may be what stops it the next time.
	reopens := recovers(t.rule)
	switch {
	case t.Cause != nil && t.Incident == 0: // an abort has happened, whatever a plan does about it
		change.Cause = t.Cause
	case t.rule.FollowsCompletion() && !reopens:
		change.OnCompletion = true
	default:
		change.Firing = t.number
		change.Reads, change.Old = r.readsInPlace(t)
		change.Place(r.c, r.countedFrom(t.rung))
	}
	return change
}

// readsInPlace returns what a write that is remade in place reads, and what it reads as of before the step that it follows.
func (r *Rules) readsInPlace(t *triggered) (reads, old []string) {
	if r.since(t) == nil {
		return t.rule.Reads(), nil
	}
	reads, old = t.rule.Reads(), oldReads(t.rule)
	if modified := t.rule.ModifiedField(); modified != "" { // if it stays as it was, no clock starts
		return append(reads, modified), append(old, modified)
	}
	return reads, old
}

func nameOf(rule string) string { return fmt.Sprintf("the rule “%s”", rule) }

// ruleEvaluated records that a rule has fired and set its fields. The payload has
// what its expressions saw, so that its other actions come to the same results.
type ruleEvaluated struct {
	Number  int    `json:"firing"`
	Rule    string `json:"rule"`
	OnGuess bool   `json:"on_guess,omitempty"`
}

func (*ruleEvaluated) Type() string { return "rule.evaluated" }

func (f *ruleEvaluated) Apply(c *casefile.Case, e casefile.Event) (err error) {
	t := Of(c).agenda.find(f.Number)
	if t == nil {
		return fmt.Errorf("firing %d is over", f.Number)
	}
	t.onGuess, t.evaluatedUnder = f.OnGuess, c.Plans.LastApplied
	t.scope, err = untyped(e.Payload.Scope)
	return err
}
