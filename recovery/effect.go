package recovery

import "github.com/backstitch-bpm/backstitch/process"

// standingEffect returns the effect that s has, or may have, left in the world.
// An execution and the one that compensated it cancel out: undoing a refund
// alone would leave the charge.
func (s *Step) standingEffect() process.Effect {
	activity := s.activity()
	mayRefundTwice := s.State == Aborted && activity.Effect == process.Irreversible
	if !activity.HasEffect() || !s.Acted || s.Compensated || (len(s.Compensates) > 0 && !mayRefundTwice) {
		return process.NoEffect
	}
	return activity.Effect
}

// blocks reports whether affecting s makes a plan infeasible: it would undo or
// interrupt something irreversible, or repeat finished work whose effect nobody knows.
func (s *Step) blocks() bool {
	return s.standingEffect() == process.Irreversible || s.hasUnknownEffect() ||
		(s.State == Started && s.activity().Effect == process.Irreversible)
}

// hasUnknownEffect leaves out an attempt that failed: see [Step.mayHaveUnknownEffect].
func (s *Step) hasUnknownEffect() bool {
	return s.standingEffect() == process.UnknownEffect && s.State.HasCommitted() && !s.Failed
}

// mayHaveUnknownEffect also holds for an attempt that failed and may have acted. A plain retry may repeat that, as
// its engine would, under the same effect key. Any other plan may give it other inputs, and so a second effect.
func (s *Step) mayHaveUnknownEffect() bool { return s.standingEffect() == process.UnknownEffect }

// mayNeedCompensation also holds for a running execution, which may commit after it is interrupted.
func (s *Step) mayNeedCompensation() bool {
	return s.standingEffect() == process.Compensable ||
		(s.State == Started && s.activity().Effect == process.Compensable)
}

// needsUndo reports whether an affected execution leaves anything to take back.
func (s *Step) needsUndo() bool {
	activity := s.activity()
	mayWrite := activity.Writes == nil || len(s.MayWrite) > 0
	return (s.State.HasCommitted() && !s.Failed && mayWrite) || (activity.HasEffect() && s.Acted)
}
