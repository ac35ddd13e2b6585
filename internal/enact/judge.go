package enact

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Objection says why control cannot pass a step that is set aside.
type Objection struct {
	// Step does not stand. It is the one that was judged or, if that is a choice, the execution that made it.
	Step *Step
	// Changes are those of an execution's inputs.
	Changes []versioning.Change
	// Flows are those that a decision's guards now take. There are none if it is stuck, or if someone must choose.
	Flows []*process.Edge
}

// Judge returns the objection to a kept step that control has arrived at, or nil if it is not set aside or stands.
func (a *Aside) Judge(s *Step) *Objection {
	switch {
	case !s.aside:
		return nil
	case s.Kind == recovery.Execution:
		return a.judgeExecution(s)
	case s.reportedReads != nil: // only its engine can say what it makes of them now
		return &Objection{Step: s}
	case s.Cause == nil && !s.node.Asks():
		if flows := a.run.evaluate(s.node, a.underOnArrival(s)); !slices.Equal(flows, s.branch.flows) {
			return &Objection{Step: s, Flows: flows}
		}
		return nil
	default:
		return a.judgeChoice(s)
	}
}

// underOnArrival returns the decision that a kept step will be under once control passes it.
func (a *Aside) underOnArrival(s *Step) *Step {
	if i := a.run.kept.tokenAt(s, a.run.tokens); s.migrated && i >= 0 {
		return a.run.tokens[i].under
	}
	return s.under
}

func (a *Aside) judgeExecution(s *Step) *Objection {
	inputs := a.inputsOnArrival(s, a.run.kept.dueBelow(s))
	changes := versioning.Diff(s.Inputs, inputs)
	if s.pin != nil {
		mayDiffer := a.run.process.Schema().WithDerived(s.pin.accepted)
		changes = slices.DeleteFunc(changes, func(c versioning.Change) bool { return a.run.process.Schema().Covers(mayDiffer, c.Field) })
	}
	isAccepted := s.accepted != nil && len(versioning.Diff(s.accepted, inputs)) == 0
	if len(changes) == 0 || isAccepted {
		return nil
	}
	return &Objection{Step: s, Changes: changes}
}

// judgeChoice judges a decision that no guard made. It stands if the execution that made it does. That may be the first
// on its branch, so it is judged from here: no work lies between the two, and the choice must not be passed in vain.
func (a *Aside) judgeChoice(s *Step) *Objection {
	maker := s.Cause
	switch {
	case maker == nil:
		return nil
	case s.isDecidedAnew():
		return &Objection{Step: s}
	case !maker.aside || maker.IsIrreversible(): // which is never undone from here
		return nil
	}
	for between := maker.under; between != nil && between != s && between.aside; between = between.under {
		if between.Cause == nil && a.Judge(between) != nil {
			return &Objection{Step: s}
		}
	}
	return a.judgeExecution(maker)
}

// isDecidedAnew reports whether control will take the same flows at a kept step as if nothing were kept there.
//
// That includes an engine's decision against its guards. It hung on something unknown, and maybe on what they read.
func (s *Step) isDecidedAnew() bool {
	switch {
	case !s.aside || s.Kind != recovery.Decision:
		return false
	case s.reportedReads != nil:
		return true
	case s.Cause == nil:
		return !s.node.Asks()
	default:
		return !s.Cause.live || len(s.node.Reads) > 0 || s.node.ReadsAnything()
	}
}

// inputsOnArrival returns what an execution would read at its place, once control has also passed some steps.
// A write that came while it ran is before it in the trace, but was too late for it then, and so is left out now.
func (a *Aside) inputsOnArrival(s *Step, due []*Step) versioning.Values {
	r := a.run
	schema := r.process.Schema()
	stored, formulas := r.written.lookup(due)
	inTime := versioning.Values{}
	for _, field := range r.access.readsOf(s) {
		if r.written.writerAfter(due, field).cameDuring(s) {
			inTime[field] = a.valueInTimeFor(s, field, due)
			formulas = nil
		}
	}
	names := slices.Concat(r.access.namesAt(s.node, s.Row()), s.startValues)
	if s.reportedReads != nil {
		names = s.reportedNames
	} else if s.readsAnything() {
		all := maps.Clone(r.written.after(due))
		all.Write(inTime)
		return schema.Derive(all)
	}
	return schema.Select(stored.Over(inTime), names, formulas)
}

// valueInTimeFor returns a stored field as the last step left it that did not come while s ran.
func (a *Aside) valueInTimeFor(s *Step, field string, due []*Step) versioning.Value {
	r := a.run
	for _, steps := range [][]*Step{due, r.passed} {
		for _, writer := range slices.Backward(steps) {
			if writer.writes(field) && !writer.cameDuring(s) {
				return writer.wrote(field)
			}
		}
	}
	return r.Origin().wrote(field)
}
