package rules

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// missed makes up for the rules that a wrong value kept from firing. Say one reports each amount over 1,000 when enter commits,
// and 500 is corrected to 5,000. The plan keeps enter. As control passes it, the rule's conditions hold for the first time, and it fires.
type missed struct {
	r *Rules
	// fired has the rules whose actions have been done for a step, each with its transfer or nil.
	fired map[ruleAt]*transfer
	// firstStep is the first that came after the case's last migration. The rules of earlier ones may have been others.
	firstStep int
}

type ruleAt struct {
	rule string
	step int
}

func (m *missed) note(t *triggered) {
	if t.Cause != nil && t.Part != setsOnly && mayBeMissed(t.rule) {
		put(&m.fired, ruleAt{t.rule.Key, *t.Cause}, t.transfer)
	}
}

// mayBeMissed leaves out a rule on a modified field, which the correction of that field triggers by itself.
func mayBeMissed(rule *process.CompiledRule) bool {
	on := rule.Trigger
	return (on.Started != "" || on.Committed != "" || on.Case == "started") && len(rule.Reads()) > 0 && doesMoreThanSet(rule)
}

// has reports whether a rule's actions have neither been done for a step nor wait to be.
// It may fire again once what it gave to other cases has been withdrawn.
func (m *missed) has(rule *process.CompiledRule, step int) bool {
	isWaiting := func(t *triggered) bool {
		return t.rule == rule && t.Cause != nil && *t.Cause == step && t.Part != setsOnly
	}
	tr, hasFired := m.fired[ruleAt{rule.Key, step}]
	isOwed := !hasFired || (tr != nil && tr.isWithdrawn)
	return step >= m.firstStep && mayBeMissed(rule) && isOwed && !slices.ContainsFunc(m.r.agenda.pending, isWaiting)
}

// on returns the rules on a happening that set nothing, and have not fired for a step. One that sets fields is tried again for that.
func (m *missed) on(happening process.Trigger, s *enact.Step) (rules []*process.CompiledRule) {
	for _, rule := range m.r.c.Process.RulesOn(happening) {
		if len(rule.Sets()) == 0 && m.has(rule, s.ID) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// mayFireAt reports whether any may fire as control passes a kept step that it has arrived at.
func (m *missed) mayFireAt(s *enact.Step) bool {
	if s.Kind != recovery.Execution || s.IsEcho() {
		return false
	}
	onStart, onCommit := m.on(process.Trigger{Started: s.Node()}, s), m.on(process.Trigger{Committed: s.Node()}, s)
	if !s.State.HasCommitted() || s.Failed {
		onCommit = nil
	}
	if len(onStart)+len(onCommit) == 0 {
		return false
	}
	c := m.r.c
	before := c.Run.SeenByRules(s)
	holdsIn := func(doc versioning.Values) func(*process.CompiledRule) bool {
		return func(rule *process.CompiledRule) bool {
			return rule.MayAllow(scopeOf(c.Process.Schema(), rule, doc, casefile.Payload{Before: before}))
		}
	}
	return s.RulesSet() || slices.ContainsFunc(onStart, holdsIn(before)) ||
		slices.ContainsFunc(onCommit, holdsIn(withWrites(c, before, s.Result())))
}

// fire puts on the agenda those whose conditions hold where control is. Their jobs use the values of that place.
func (m *missed) fire(happening process.Trigger, s *enact.Step, given casefile.Payload) {
	r := m.r
	for _, rule := range m.on(happening, s) {
		on, needed := by(s, whole), neededBy(rule, given)
		scope := r.scope(rule, r.document(on), on, needed)
		if !rule.MayAllow(scope) {
			continue
		}
		r.queue(rule, on, needed)
		if t := r.agenda.find(r.agenda.count); t != nil && t.rule == rule && t.scope == nil {
			r.c.Emit(&ruleEvaluated{t.number, rule.Key, r.readsGuess(rule.Reads())}, casefile.Payload{Scope: typed(scope)})
		}
	}
}
