package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// CutShort returns the started or aborted execution that a boundary event
// must have cut short for an engine to come to the activity, or nil.
func (rep Reports) CutShort(activity string) *Step {
	r := rep.run
	goal := r.process.Node(activity)
	for _, s := range slices.Backward(r.tokens.holders()) {
		outcome := r.process.OutcomeOf(s.node.Key)
		if s.Kind != recovery.Execution || s.Floats() || s.node == goal || outcome == nil {
			continue
		}
		var byEvent, normally bool
		for _, e := range outcome.Out {
			switch {
			case !r.process.LeadsStraight(e.To, goal):
			case e.To.Event == process.BoundaryEvent:
				byEvent = true
			default:
				normally = true
			}
		}
		// If the normal path leads there too, the commit may only be late.
		if byEvent && (!normally || s.State == recovery.Aborted) {
			return s
		}
	}
	return nil
}

// BoundaryTaken returns the key of the boundary event by which control left an execution, or "".
func (rep Reports) BoundaryTaken(execution *Step) string {
	r := rep.run
	for _, s := range r.steps[execution.ID:] {
		isItsOutcome := s.live && s.Kind == recovery.Decision && s.Cause == execution && s.node.Watches == execution.node
		if isItsOutcome && len(s.branch.flows) == 1 && s.branch.flows[0].To.Event == process.BoundaryEvent {
			return s.branch.flows[0].To.Key
		}
	}
	return ""
}

// GoOnFrom counts a started or aborted execution as committed with no outputs, since its process has gone on.
func (rep Reports) GoOnFrom(s *Step, acted bool) {
	r := rep.run
	s.Failed = true
	r.Commit(s, nil, acted)
}

// FailAfterAll turns such an execution into an abort. Control goes back to it, and what came after it is kept.
func (rep Reports) FailAfterAll(s *Step) {
	r := rep.run
	s.Failed = false
	s.State = recovery.Aborted
	r.Rewind(nil, nil)
}
