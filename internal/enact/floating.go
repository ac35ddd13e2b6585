package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// floating is what a step has in place of a node in the graph.
type floating struct {
	// within are the innermost decisions that the tokens were under when it happened.
	within []*Step
	// follows is the kept step that a write was put after, until the next rewind.
	follows *Step
	// assumed are, until control comes to a write that was put ahead, the stored fields that it read.
	assumed versioning.Values

	// stops says that control must not pass the step in silence: see [Stops.Add].
	stops bool
	// overtakenBy is a step that should have waited for this one, and that an engine ran first.
	overtakenBy *Step
}

func (m marking) floatHere() *floating {
	f := &floating{}
	for _, t := range m {
		if t.under != nil {
			f.within = append(f.within, t.under)
		}
	}
	return f
}

// floatingToken stands for the place that a floating step lacks. It is at the end, from where nothing can be reached.
func (r *Run) floatingToken() token { return tokenAt(r.process.Node(process.End)) }

func (r *Run) passFloating(steps []*Step) {
	for _, s := range steps {
		r.unfinished.board(s)
		r.reach(s)
	}
}

// dueBefore returns the floating steps that control passes before a new step.
func (k *keptSteps) dueBefore(s *Step) []*Step {
	if s.Remade == recovery.WithCause {
		return k.dueBeforeRules(s.Cause)
	}
	return k.dueAt(s.site())
}

// dueAt returns the floating steps that come before a step with a token.
func (k *keptSteps) dueAt(t token) []*Step {
	if !k.floating {
		return nil
	}
	if s := k.find(t); s != nil {
		return k.dueBelow(s)
	}
	return k.dueAtNewPlace(t.item)
}

// dueAtNewPlace returns the floating steps that come before work which
// the old trace did not have. These are all that wait for nothing.
func (k *keptSteps) dueAtNewPlace(item string) []*Step {
	if !k.floating {
		return nil
	}
	awaited := slices.IndexFunc(k.order, (*Step).isAwaited)
	return k.dueIf(k.order, item, func(s *Step, due []*Step) bool {
		if cause := s.triggeredBy(); cause != nil {
			return cause.isPassedWith(due)
		}
		return awaited < 0 || s.old.rank < k.order[awaited].old.rank
	})
}

// dueBeforeRules is dueAtNewPlace for what a step's rules set. That is a
// part of the step, so no write from outside gets in between.
func (k *keptSteps) dueBeforeRules(of *Step) []*Step {
	return slices.DeleteFunc(k.dueAtNewPlace(of.Item()), func(s *Step) bool {
		cause := s.triggeredBy()
		return s.isFromOutside() || (cause != nil && !cause.reached)
	})
}

// dueBelow returns the floating steps that come before a kept step or a vacancy.
// What a rule set waits for its cause, which a parallel arm may have left behind.
func (k *keptSteps) dueBelow(old *Step) []*Step {
	among, rank := k.order, old.old.rank
	if !k.hasFollowers {
		end, _ := slices.BinarySearchFunc(among, rank, func(s *Step, rank int) int { return s.old.rank - rank })
		among = among[:end]
	}
	return k.dueIf(among, old.Item(), func(s *Step, due []*Step) bool {
		cause := s.triggeredBy()
		return s.old.rank < rank && (cause == nil || cause.isPassedWith(due) || cause.old.rank == rank)
	})
}

// isPassedWith reports whether control has passed s, or passes it as one of the writes that are due.
func (s *Step) isPassedWith(due []*Step) bool {
	return s.reached || (s.Kind == recovery.Write && slices.Contains(due, s))
}

// dueIf returns those floating steps of a beginning of the order that are ready,
// given those that are due before them.
// A write from outside is not, while work that it overwrote has yet to be passed in some other arm.
// The item is that of the step which they are to come before.
func (k *keptSteps) dueIf(among []*Step, item string, ready func(s *Step, due []*Step) bool) (due []*Step) {
	if !k.floating {
		return nil
	}
	stillInUse := map[string]bool{} // by the earlier steps that control has yet to pass
	isDue := func(s *Step) bool {
		isEarly := s.isFromOutside() && slices.ContainsFunc(s.node.Writes, func(f string) bool { return stillInUse[f] })
		switch follows := s.float.follows; {
		case isEarly || s.float.stops || s.aside || k.items.holdsBack(s, item):
			return false
		case follows != nil && (follows.live || follows.reached || follows.isAwaited()):
			return follows.reached || slices.Contains(due, follows)
		default:
			return ready(s, due)
		}
	}
	for _, s := range among {
		waits := s.isLiveFloat() && !s.reached
		if waits && isDue(s) {
			due = append(due, s)
		} else if k.hasOutsideWrites && (waits || s.isAwaited()) {
			for _, field := range s.pendingFields() {
				stillInUse[field] = true
			}
		}
	}
	return due
}

// pendingFields returns the fields that no later write may change before control has passed s.
func (s *Step) pendingFields() []string {
	if !s.isStop() {
		return s.node.Writes
	}
	return slices.Concat(s.node.Writes, s.node.Reads, s.node.Rules.Writes, s.node.Rules.Reads)
}
