package rules

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// A recovery can make a timer ring a second time for one cause: it starts a delay anew, or writes a
// deadline again. The first ringing's write is still in the trace, so only one of the two may count.

// hasCounted reports whether a timer must set nothing, because an earlier ringing stands for it.
// A deadline comes but once. A delay really runs again, so it gets another chance if it set nothing before.
func (r *Rules) hasCounted(t *timer) bool {
	return slices.ContainsFunc(r.repeatedBy(t), func(earlier *recipe) bool {
		return t.rule.Trigger.At != "" || len(earlier.lastValues) > 0
	})
}

// repeatedBy returns the recipes of the writes in the trace whose timers t repeats. t may be nil.
func (r *Rules) repeatedBy(t *timer) (repeated []*recipe) {
	if t == nil || t.Incident != 0 || t.lastPlan == nil {
		return nil
	}
	for id, earlier := range r.recipes {
		if earlier.firing == nil || earlier.firing.rung == nil || earlier.isVoid || !r.c.Run.Step(id).InTrace() {
			continue
		}
		if r.repeats(t, earlier.firing.rung) {
			repeated = append(repeated, earlier)
		}
	}
	return repeated
}

// repeats reports whether a plan is the only reason why t was set, although an earlier timer had been.
func (r *Rules) repeats(t, earlier *timer) bool {
	switch {
	case t.rule != earlier.rule || t.lastPlan == earlier.lastPlan || t.rule.Trigger.Every != "":
		return false
	case t.rule.Trigger.At != "":
		return t.Due.Equal(earlier.Due)
	case t.Cause == nil || earlier.Cause == nil:
		return false
	}
	now, then := r.c.Run.Step(*t.Cause), r.c.Run.Step(*earlier.Cause)
	isRedo := then.Kind == recovery.Execution && then.State != recovery.Aborted &&
		then.Place() == now.Place() && r.c.ExecutionOf(then).SentBackBy != nil
	return now == then || isRedo
}

// countedFrom returns the step that started a timer's delay, if a plan could take that back, or else nil. t may be nil.
func (r *Rules) countedFrom(t *timer) *enact.Step {
	if t == nil || t.Cause == nil || *t.Cause == 0 || t.Incident != 0 {
		return nil
	}
	return r.c.Run.Step(*t.Cause)
}

// ringsAgain reports whether the present run would have triggered a firing too, and what it would have been given.
// A timer would not if its deadline is another, or if the step that started its delay is gone.
func (r *Rules) ringsAgain(t *triggered, doc versioning.Values) (given casefile.Payload, rings bool) {
	if t.rung != nil && t.rule.Trigger.At != "" {
		return t.given, t.rule.Due(r.c.StartedAt, doc).Equal(t.rung.Due)
	}
	since := r.countedFrom(t.rung)
	if since == nil || (since.State == recovery.Cancelled && r.c.ExecutionOf(since).SentBackBy == nil) {
		return t.given, true // a release takes back nothing
	}
	before, after, rings := r.c.Run.Rerun(since)
	if field := t.rule.Trigger.Since.Modified; field != "" && !slices.Contains(r.modified(before, after), process.Trigger{Modified: field}) {
		rings = false
	}
	if t.given.Before == nil {
		return t.given, rings
	}
	return neededBy(t.rule, casefile.Payload{Before: before}), rings
}
