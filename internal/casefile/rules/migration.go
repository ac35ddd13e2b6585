package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Misfits implements [casefile.RulesPart].
func (r *Rules) Misfits(m *process.Mapping) (writes []*enact.Step, _ error) {
	for _, id := range slices.Sorted(maps.Keys(r.recipes)) {
		switch s, from := r.c.Run.Step(id), r.recipes[id]; {
		case !s.InTrace():
		case from.firing != nil && m.Rule(from.firing.rule) == nil:
			writes = append(writes, s)
		case from.firing == nil:
			if field := changedIn(m, from.foreign.Assignment); field != "" {
				return nil, problem.InField(problem.InvalidRemedy, "definition_version",
					"The rule %q of another case has set fields here, and cannot be worked out again once %q has changed.", from.rule, field)
			}
		}
	}
	return writes, nil
}

// changedIn returns a field of this case that another case's rule names, and that is not the same in the new version, or "".
func changedIn(m *process.Mapping, a *process.Assignment) string {
	if a == nil { // it has been erased
		return ""
	}
	fields := slices.Collect(maps.Keys(a.Set))
	for name := range a.Types {
		if field, isOurs := strings.CutPrefix(name, "other."); isOurs {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	for _, key := range fields {
		was, _ := m.From.Schema().Field(key)
		now, _ := m.To.Schema().Field(key)
		if m.FieldKey(key) != key || was.Type != now.Type || was.IsDerived() != now.IsDerived() {
			return key
		}
	}
	return ""
}

// Migrate implements [casefile.RulesPart]. The timers, the firings and the recipes of a rule that
// the new version has too become that one's, and the rest lapse.
func (r *Rules) Migrate(m *process.Mapping) {
	r.reopening = nil
	if r.c.Ending.Completed && r.c.Driver == casefile.Server && len(r.agenda.pending) == 0 {
		r.reopening = &reopening{}
	}
	carried := carrying{m, map[*timer]bool{}}
	r.timers.running = slices.DeleteFunc(r.timers.running, func(t *timer) bool { return !carried.timer(t) })
	slices.SortFunc(r.timers.running, func(a, b *timer) int { return cmp.Or(a.Due.Compare(b.Due), a.Number-b.Number) })
	maps.DeleteFunc(r.timers.latest, func(_ string, t *timer) bool { return !carried.timer(t) })
	r.timers.lastRung = nil
	// One that has been evaluated has fired, and so its other actions still follow.
	r.agenda.pending = slices.DeleteFunc(r.agenda.pending, func(t *triggered) bool { return t.scope == nil && !carried.firing(t) })
	r.agenda.fresh = slices.Clone(r.agenda.pending)
	for id, from := range r.recipes {
		from.lastValues = m.Values(from.lastValues)
		if from.firing == nil {
			continue
		}
		firing := *from.firing // which may be on the agenda too
		if !carried.firing(&firing) {
			from.isVoid = true
			continue
		}
		from.firing = &firing
		reads, old := r.readsInPlace(&firing)
		r.c.Run.Step(id).Redeclare(m.To, enact.Write{Reads: reads, Old: old, MayWrite: firing.rule.Sets()})
	}
	r.Transfers.migrate(carried)
	for r.c.Run.Step(r.missed.firstStep) != nil {
		r.missed.firstStep++
	}
	if r.reopening != nil {
		r.reopening.timers = slices.DeleteFunc(slices.Clone(r.timers.running), func(t *timer) bool { return !t.rule.FollowsCompletion() })
	}
}

// carrying puts timers and firings into the terms of a new version. Several of them may share a timer.
type carrying struct {
	*process.Mapping

	timers map[*timer]bool
}

// timer reports false if its rule is gone. A delay still counts from the same moment, however long it now is.
func (c carrying) timer(t *timer) bool {
	if isCarried, wasMet := c.timers[t]; wasMet {
		return isCarried
	}
	rule := c.Rule(t.rule)
	c.timers[t] = rule != nil
	if rule == nil {
		return false
	}
	t.Due = t.Due.Add(rule.Delay() - t.rule.Delay())
	t.rule, t.given.Before = rule, c.Values(t.given.Before)
	return true
}

func (c carrying) firing(t *triggered) bool {
	rule := c.Rule(t.rule)
	if rule == nil || (t.rung != nil && !c.timer(t.rung)) {
		return false
	}
	t.rule, t.given.Before = rule, c.Values(t.given.Before)
	return true
}

// startNewDelays starts the clocks that the case would have running, had it been on its new version all along.
// It does not know when a field was modified or a signal came, so a delay since either waits for the next time.
func (r *Rules) startNewDelays() {
	c := r.c
	if c.Ending.Completed || (c.Recovery != nil && c.Recovery.Reopens) { // its timers died with it
		return
	}
	start := func(happening process.Trigger, cause *enact.Step, at time.Time) {
		for _, rule := range c.Process.RulesOn(happening) {
			if rule.Trigger.After != "" && r.isNew(rule) {
				set := &timerSet{Number: r.timers.count + 1, Rule: rule.Key, Due: rule.Due(at, nil), occasion: by(cause, whole)}
				c.Emit(set, casefile.Payload{})
			}
		}
	}
	start(process.Trigger{Case: "started"}, c.Run.Origin(), c.StartedAt)
	for _, s := range c.Run.Steps() {
		switch {
		case s.Kind != recovery.Execution || s.Failed:
		case s.State == recovery.Started:
			start(process.Trigger{Started: s.Node()}, s, c.ExecutionOf(s).StartedAt)
		case s.State.HasCommitted():
			start(process.Trigger{Committed: s.Node()}, s, c.ExecutionOf(s).EndedAt)
		}
	}
}

// isNew reports whether a rule came with the case's last migration.
func (r *Rules) isNew(rule *process.CompiledRule) bool {
	m := r.c.Definitions.LastMapping()
	old := m.From.Rule(rule.Key)
	return old == nil || m.Rule(old) == nil
}

// reopening is a completed case that a migration has reopened. If that completes again with
// no work done, it has not ended a second time, and nobody is to be notified or have a case started twice.
type reopening struct {
	// timers are those that count from its completion.
	timers []*timer
}

func (r *Rules) followReopening(e casefile.Event) {
	if r.reopening == nil {
		return
	}
	switch e.Fact.(type) {
	case *casefile.CaseCompleted:
		for _, t := range r.reopening.timers {
			r.timers.add(t)
		}
		r.reopening.timers = nil
	case *casefile.PlanApplied:
		plan := r.c.Plans.LastApplied
		if plan.Remedy != recovery.Migrate || len(plan.Undo) > 0 {
			r.reopening = nil
		}
	case *casefile.ActivityStarted, *casefile.StepsUndone:
		r.reopening = nil
	}
}

// onCompletion triggers the rules on the end of the case or, if that has only been migrated, works out what they set.
func (r *Rules) onCompletion() {
	completed := process.Trigger{Case: "completed"}
	if r.reopening == nil {
		r.trigger(occasion{}, casefile.Payload{}, completed)
		return
	}
	r.trigger(occasion{Part: setsOnly}, casefile.Payload{}, completed)
	for _, rule := range r.c.Process.RulesOn(completed) {
		isRunning := slices.ContainsFunc(r.timers.running, func(t *timer) bool { return t.rule == rule })
		if rule.Trigger.After != "" && !isRunning && (r.isNew(rule) || len(rule.Sets()) > 0) {
			r.startDelay(rule, occasion{}, casefile.Payload{})
		}
	}
}
