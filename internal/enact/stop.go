package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// StopAt makes control stop at a kept floating step, because something is to be worked out there.
// [Run.NextKept] returns it once every token is past the work that came before it.
//
// Until then, later work in a parallel arm waits too, if the order of the two matters.
func (r *Run) StopAt(s *Step) {
	if s.Floats() && !s.reached {
		s.float.stops = true
	}
}

// Stops returns the floating steps at which control is yet to stop, in their old order.
func (r *Run) Stops() []*Step { return r.kept.stops() }

func (k *keptSteps) stops() (stops []*Step) {
	if !k.floating {
		return nil
	}
	for _, s := range k.order {
		if s.isStop() {
			stops = append(stops, s)
		}
	}
	return stops
}

func (s *Step) isStop() bool { return s.isLiveFloat() && s.float.stops }

// OvertakenBy returns a step of the trace that an engine ran before control had
// stopped at s, although the order of the two matters. It is nil if there is none.
func (s *Step) OvertakenBy() *Step {
	if !s.isStop() || s.float.overtakenBy == nil || !s.float.overtakenBy.live {
		return nil
	}
	return s.float.overtakenBy
}

// dueStop returns the floating step that control has come to and must stop at, or nil.
func (k *keptSteps) dueStop(tokens marking) *Step {
	stops := k.stops()
	if len(stops) == 0 || slices.ContainsFunc(tokens, func(t token) bool { return k.isBefore(t, stops[0]) }) {
		return nil
	}
	return stops[0]
}

// mustWait reports whether a free token may not go on until control has come to a stop in another arm.
func (r *Run) mustWait(t token) bool { return !r.followsEngine && r.stopOwedBy(t, t.At) != nil }

// noteOvertaking is called as a step takes a token. Only an engine takes one that should wait.
func (r *Run) noteOvertaking(s *Step, t token) {
	if !r.followsEngine || s.node.Activity == nil {
		return
	}
	if stop := r.stopOwedBy(t, s.node); stop != nil && stop.OvertakenBy() == nil {
		stop.float.overtakenBy = s
	}
}

// stopOwedBy returns a stop that a token is past, and that should come before a step at n, or nil.
func (r *Run) stopOwedBy(t token, n *process.Node) *Step {
	for _, stop := range r.Stops() {
		if r.kept.isBefore(t, stop) {
			return nil
		}
		// Whoever makes a choice takes the first step after it as well.
		if n.WaitsForChoice() || r.access.orderMatters(n, stop.node) {
			return stop
		}
	}
	return nil
}

// isBefore reports whether a token has work to do that comes before a kept floating step.
func (k *keptSteps) isBefore(t token, float *Step) bool {
	if t.Via != nil || (t.holder != nil && t.holder.Floats()) {
		return false
	}
	old := k.find(t.At, t.under)
	if t.holder != nil {
		old = t.holder.old.standsFor
	}
	if old != nil {
		return old.old.rank < float.old.rank
	}
	// The old trace had nothing here: it took another branch, or had not come this far.
	return t.isInBranchBefore(float) || k.leadsToStepBefore(t, float)
}

// isInBranchBefore reports whether t is under a decision whose branches had met again when float happened.
func (t token) isInBranchBefore(float *Step) bool {
	for d := t.under; d != nil; d = d.under {
		if old := d.old.standsFor; old != nil && old.old.rank < float.old.rank {
			return !float.happenedUnder(d)
		}
	}
	return false
}

// happenedUnder reports whether any token was under a decision at the same place when s happened.
func (s *Step) happenedUnder(decision *Step) bool {
	for _, d := range s.float.within {
		for ; d != nil; d = d.under {
			if d.Place() == decision.Place() {
				return true
			}
		}
	}
	return false
}

// leadsToStepBefore reports whether t may be on its way to a kept step that came before float.
func (k *keptSteps) leadsToStepBefore(t token, float *Step) bool {
	ahead := t.At.InSameRound()
	return slices.ContainsFunc(k.order, func(s *Step) bool {
		isEarlier := s.isAwaited() && s.old.rank < float.old.rank
		return isEarlier && (ahead[s.node] || scopeUnder(s.under) != scopeUnder(t.under))
	})
}
