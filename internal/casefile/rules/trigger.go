package rules

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Emitting implements [casefile.RulesPart]. It returns the document in which an event's changes are looked for.
func (r *Rules) Emitting(fact casefile.Fact, payload casefile.Payload) (before versioning.Values) {
	c := r.c
	if len(c.Process.Definition().Rules)+len(r.recipes)+len(r.Transfers.all) == 0 {
		return nil
	}
	switch f := fact.(type) {
	case *casefile.ActivityCommitted, *casefile.PlanApplied:
		return c.Run.SeenByRules(c.Run.Origin(), r.cellsOf(payload.Values)...)
	case *casefile.FieldsChanged:
		return r.document(occasion{Cause: f.Cause}, r.cellsOf(payload.Values)...)
	default:
		return nil
	}
}

// Emitted implements [casefile.RulesPart]. It triggers the rules on an event, and fires those that set fields.
func (r *Rules) Emitted(fact casefile.Fact, before versioning.Values) {
	c := r.c
	if len(c.Process.Definition().Rules)+len(r.recipes)+len(r.Transfers.all) == 0 { // another case's rule may leave a recipe
		return
	}
	switch f := fact.(type) {
	case *casefile.CaseStarted, *casefile.CaseOpened:
		if r.openedAt == c.Log.Seq() {
			r.trigger(by(c.Run.Origin(), whole), casefile.Payload{}, process.Trigger{Case: "started"})
		}
	case *casefile.CaseCompleted:
		r.onCompletion()
		r.Settle()
		r.Transfers.onCompletion()
	case *casefile.StepsSeated:
		if f.Last {
			r.startNewDelays()
		}
	case *casefile.ActivityStarted:
		if s := c.Executions[f.Execution-1].Step; !s.IsEcho() {
			r.trigger(by(s, whole), casefile.Payload{}, process.Trigger{Started: f.Activity})
		}
	case *casefile.ActivityCommitted:
		if s := c.Executions[f.Execution-1].Step; !s.IsEcho() {
			r.onCommit(s, before)
		}
	case *casefile.FieldsChanged:
		r.onWrite(f.Step(), before)
	case *casefile.IncidentOpened:
		r.onIncident(c.Incidents.All[f.Incident-1])
	case *casefile.PlanApplied:
		r.onPlan(c.Plans.LastApplied, before)
	default:
		return
	}
	r.Settle()
}

func by(cause *enact.Step, p part) occasion { return occasion{Cause: new(cause.ID), Part: p} }

func (r *Rules) onCommit(s *enact.Step, before versioning.Values) {
	given, committed := casefile.Payload{Before: before}, process.Trigger{Committed: s.Node()}
	if s.Reached() {
		r.trigger(by(s, whole), given, append(r.modified(before, r.c.Run.SeenByRules(s, r.cellsOf(s.Outputs)...)), committed)...)
		return
	}
	// Control has yet to come to it again, and what its rules set must wait for that.
	if s.RulesSet() {
		r.postpone(s)
	}
	happenings := r.c.Process.Modifications(r.c.Process.Schema().WithDerived(s.Outputs.Keys()))
	r.trigger(by(s, noSets), given, append(happenings, committed)...)
}

// onWrite takes what a write triggers as a part of the step whose rule made it, or else of the write itself.
func (r *Rules) onWrite(s *enact.Step, before versioning.Values) {
	given, cells := casefile.Payload{Before: before}, r.cellsOf(s.Outputs)
	switch {
	case s.Cause != nil:
		r.trigger(by(s.Cause, whole), given, r.modified(before, r.document(by(s.Cause, whole), cells...))...)
	case s.Reached():
		r.trigger(by(s, whole), given, r.modified(before, r.c.Run.SeenByRules(nil, cells...))...)
	default: // it went after kept work, and redo work may yet change what it found there
		if s.RulesSet() || s.Remade == recovery.InPlace {
			r.postpone(s)
		}
		r.trigger(by(s, noSets), given, r.modified(before, r.c.Run.SeenByRules(nil, cells...))...)
	}
}

func (r *Rules) onIncident(in *casefile.Incident) {
	if in.IsAbort() && in.Step.Kind == recovery.Execution {
		on := occasion{Cause: new(in.Step.ID), Incident: in.Number}
		r.trigger(on, casefile.Payload{}, process.Trigger{Aborted: in.Step.Node(), Code: in.Code})
	}
}

func (r *Rules) onPlan(plan *casefile.Plan, before versioning.Values) {
	run := r.c.Run
	for _, id := range plan.SetAgain {
		if s := run.Step(id); s.Floats() {
			r.postpone(s)
		}
	}
	r.Transfers.onPlan(plan)
	switch {
	case plan.Remedy == recovery.Migrate:
		r.startNewDelays()
	case plan.Remedy.Commits():
		r.onCommit(r.c.Incidents.All[plan.Incident-1].Step, before)
	default:
		r.onCorrection(plan, before)
	}
	if slices.Contains(plan.SetAgain, run.Origin().ID) {
		r.trigger(by(run.Origin(), setsOnly), casefile.Payload{}, process.Trigger{Case: "started"})
	}
	if len(plan.Writers) > 0 {
		r.Settle()
		r.missed.fire(process.Trigger{Case: "started"}, run.Origin(), casefile.Payload{})
	}
}

func (r *Rules) onCorrection(plan *casefile.Plan, before versioning.Values) {
	was := versioning.Values{}
	for _, change := range plan.Changes {
		was[change.Field] = change.Before
	}
	var changed []string
	for _, field := range r.c.Process.Schema().WithDerived(plan.Fields.Keys()) {
		if v, differs := was[field]; differs {
			before.Write(versioning.Values{field: v})
			changed = append(changed, field)
		}
	}
	r.trigger(occasion{Part: noSets}, casefile.Payload{Before: before}, r.c.Process.Modifications(changed)...)
}

func (on occasion) isCorrection() bool { return on.Cause == nil && on.Part == noSets }

// timedFrom returns the occasion from which a delay is counted. After a correction, that is the field's writer.
func (r *Rules) timedFrom(on occasion, happening process.Trigger) occasion {
	if !on.isCorrection() {
		return on
	}
	return occasion{Cause: new(r.correctedAt(happening.Modified)), Part: on.Part}
}

// correctedAt returns the ID of the last step at which the latest plan has corrected a field, or an input of its formula.
func (r *Rules) correctedAt(modified string) (writer int) {
	schema := r.c.Process.Schema()
	inputs := schema.WithInputs([]string{modified})
	for field, id := range r.c.Plans.LastApplied.Writers {
		if schema.Covers(inputs, field) {
			writer = max(writer, id)
		}
	}
	return writer
}

// occasionFor returns what one rule knows of a happening.
func (r *Rules) occasionFor(rule *process.CompiledRule, on occasion) occasion {
	switch {
	case on.isCorrection() && givesValues(rule):
		writer := r.c.Run.Step(r.correctedAt(rule.Trigger.Modified))
		if writer.Remade == recovery.WithCause {
			writer = writer.Cause
		}
		on.Corrected = new(writer.ID)
	case on.Part == setsOnly && on.Cause != nil && r.c.Run.Step(*on.Cause).StartOf() == nil && r.missed.has(rule, *on.Cause):
		on.Part = whole
	}
	return on
}

func (r *Rules) modified(before, after versioning.Values) []process.Trigger {
	var fields []string
	for _, change := range versioning.Diff(before, after) {
		fields = append(fields, change.Field)
	}
	return r.c.Process.Modifications(fields)
}

// cellsOf returns the cells among some writes, with those that are derived from them, so that a change to them is seen.
func (r *Rules) cellsOf(writes versioning.Values) []string {
	schema := r.c.Process.Schema()
	if !schema.HasTables() {
		return nil
	}
	return schema.WithDerived(writes.Keys())
}

// trigger puts the rules on some happenings on the agenda, and starts the clocks of those with a delay.
//
// If none of them would fire now, none is put there, and the happening costs no
// job. Otherwise all are, since one may make another's condition true.
func (r *Rules) trigger(on occasion, given casefile.Payload, happenings ...process.Trigger) {
	var rules []*process.CompiledRule
	for _, happening := range happenings {
		for _, rule := range r.c.Process.RulesOn(happening) {
			switch isDelayed := rule.Trigger.After != ""; {
			case on.Part == setsOnly && (isDelayed || len(rule.Sets()) == 0):
			case isDelayed:
				r.startDelay(rule, r.timedFrom(on, happening), neededBy(rule, given))
			case on.Part != noSets || doesMoreThanSet(rule):
				rules = append(rules, rule)
			}
		}
	}
	if len(rules) == 0 {
		return
	}
	doc := r.document(on)
	wouldFire := func(rule *process.CompiledRule) bool {
		return leavesBlank(rule) || rule.MayAllow(r.scope(rule, doc, on, neededBy(rule, given)))
	}
	if !slices.ContainsFunc(rules, wouldFire) {
		return
	}
	for _, rule := range rules {
		r.queue(rule, r.occasionFor(rule, on), neededBy(rule, given))
	}
}
