package process

import "slices"

// CutShort returns the started or aborted execution that a boundary event
// must have cut short for an engine to come to the activity, or nil.
func (r *Run) CutShort(activity string) *Step {
	goal := r.process.byKey[activity]
	for _, s := range slices.Backward(r.holders()) {
		if s.Kind != Execution || s.floats || s.node == goal || len(s.node.out) != 1 || s.node.out[0].to.watches != s.node {
			continue
		}
		var byEvent, normally bool
		for _, e := range s.node.out[0].to.out {
			if leads := r.process.leadsStraight(e.to, goal); e.to.event == BoundaryEvent {
				byEvent = byEvent || leads
			} else {
				normally = normally || leads
			}
		}
		// If the normal path leads there too, the commit may only be late.
		if byEvent && (!normally || s.State == Aborted) {
			return s
		}
	}
	return nil
}

// leadsStraight reports whether flows lead from n to goal with no activity between.
func (p *Process) leadsStraight(n, goal *node) bool {
	_, met := p.reach(downstream, func(m *node) bool { return m.activity != nil && m != goal }, n)
	return goal != nil && met.has(goal)
}

// causeAt returns the execution on which a decision at n with no guard hangs.
func (r *Run) causeAt(n *node, t token) *Step {
	if n.watches != nil {
		for _, s := range slices.Backward(r.executions) {
			if s.node == n.watches && s.live && s.reached {
				return s
			}
		}
	}
	return t.before
}

// latestExecution returns the last execution that control has reached, or nil.
func (r *Run) latestExecution() *Step {
	for _, s := range slices.Backward(r.executions) {
		if s.live && s.reached {
			return s
		}
	}
	return nil
}

// MayRunOutOfPlace reports whether an engine may run the activity where control is
// not: as one of many instances, on an event, or to compensate another.
func (p *Process) MayRunOutOfPlace(activity string) bool {
	n := p.byKey[activity]
	return n != nil && n.activity != nil && (n.activity.MultiInstance || n.needsNoFlow())
}

// rearms reports whether e only makes a gateway wait for its boundary event once more.
func (e *edge) rearms() bool {
	return e.to.watches != nil && e.from.gateway == Parallel && len(e.from.in) == 1 && e.from.in[0].from == e.to
}
