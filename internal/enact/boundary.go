package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// CutShort returns the started or aborted execution that a boundary event
// must have cut short for an engine to come to the activity, or nil.
func (r *Run) CutShort(activity string) *Step {
	goal := r.process.Node(activity)
	for _, s := range slices.Backward(r.tokens.holders()) {
		isWatched := len(s.node.Out) == 1 && s.node.Out[0].To.Watches == s.node
		if s.Kind != recovery.Execution || s.Floats() || s.node == goal || !isWatched {
			continue
		}
		var byEvent, normally bool
		for _, e := range s.node.Out[0].To.Out {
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
