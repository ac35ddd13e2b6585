package enact

import (
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Move is something that an engine must have done on its way to an activity.
type Move struct {
	Node string
	// Flows are the keys of the flows that it took from the node.
	Flows []string
	// Gap is false for a decision. It is true for an activity that the engine
	// passed without a word or, with no flows, for a branch that it never took.
	Gap bool
	// Listing marks the gap by which control leaves an activity whose instances have all started.
	Listing bool
	// Unexplained marks a decision that the guards do not account for, or a listing with no instance before it.
	Unexplained bool
}

// Route infers the moves by which control came to an activity that an engine has started, or to
// a gateway at which it has decided. After them it rests there, or at a kept step there.
//
// The way may lead over events that were never reported. With jump it may lead over tasks too, unless
// they are known to have an effect.
func (r *Run) Route(node string, jump bool) (moves []Move, found bool) {
	goal := r.process.Node(node)
	if goal == nil || (goal.Activity == nil && !goal.Decides()) {
		return nil, false
	}
	if r.tokens.free(goal) >= 0 {
		return nil, true
	}
	return r.newSearch(jump).to(goal)
}

func (r *Run) newSearch(jump bool) *search {
	s := &search{
		run: r, jump: jump, tokens: slices.Clone(r.tokens), values: r.written.after(r.kept.dueAtNewPlace("")),
		passed: map[*Step]bool{}, decided: map[*process.Node]bool{},
	}
	if len(r.kept.waiting) > 0 { // the search writes what they wrote
		s.values = maps.Clone(s.values)
	}
	return s
}

func (s *search) to(goal *process.Node) (moves []Move, found bool) {
	nodes, _ := s.run.process.Size()
	for range 2 * nodes {
		if s.passKept(goal) || s.tokens.free(goal) >= 0 {
			return s.moves, true
		}
		if !s.advance(goal, goal.In, map[*process.Node]bool{}) {
			break
		}
	}
	return nil, false
}

// PassOver makes a move that is a gap.
func (r *Run) PassOver(key string, goesOn bool) error {
	n := r.process.Node(key)
	i := r.tokens.free(n)
	if i < 0 {
		return fmt.Errorf("control is not at %q", key)
	}
	s := r.add(&Step{Kind: recovery.Gap, node: n, branch: &branch{}}, i)
	s.State = recovery.Committed
	if goesOn {
		s.branch.flows = n.Out
	}
	r.moveOn(s)
	return nil
}
