package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// unfinished finds the steps of the trace that are started or aborted. Each is kept and ahead of control, holds
// a token, or is a rider.
//
// A rider is a row or a floating step that control has reached. No join waits for it and nothing follows from it but by
// way of another token, so it has none. Thousands may run at once, and the token game never looks at them.
type unfinished struct {
	run *Run
	// riders are by item, each list in the order in which control came to them.
	riders map[string][]*Step
	// failed has the riders that have aborted, by node. One that no longer belongs stays until a question meets it.
	failed map[*process.Node][]*Step
}

// board makes a rider of a step.
func (u *unfinished) board(s *Step) {
	if u.riders == nil {
		u.riders, u.failed = map[string][]*Step{}, map[*process.Node][]*Step{}
	}
	u.riders[s.Item()] = append(u.riders[s.Item()], s)
	u.noteState(s)
}

// noteState is told of a step that may have aborted.
func (u *unfinished) noteState(s *Step) {
	if s.State == recovery.Aborted && u.isRider(s) {
		u.failed[s.node] = append(u.failed[s.node], s)
	}
}

// alight is for a rider that has committed or is dropped.
func (u *unfinished) alight(s *Step) {
	if rest := slices.DeleteFunc(u.riders[s.Item()], func(other *Step) bool { return other == s }); len(rest) > 0 {
		u.riders[s.Item()] = rest
	} else {
		delete(u.riders, s.Item())
	}
}

func (u *unfinished) isRider(s *Step) bool { return slices.Contains(u.riders[s.Item()], s) }

// reached returns those that control has come to, oldest first.
func (u *unfinished) reached() []*Step {
	steps := u.run.tokens.holders()
	for _, riders := range u.riders {
		steps = append(steps, riders...)
	}
	return oldestFirst(steps)
}

// in returns those in a state: the ones that control has come to, and then the kept ones.
func (u *unfinished) in(state recovery.State) []*Step {
	isInState := func(s *Step) bool { return s.State == state }
	return append(only(u.reached(), isInState), u.run.kept.unfinished(isInState)...)
}

// forItem is in for one item, which may be empty. It does not look at the riders of the others.
func (u *unfinished) forItem(state recovery.State, item string) []*Step {
	isWanted := func(s *Step) bool { return s.State == state && s.Item() == item }
	reached := only(append(u.run.tokens.holders(), u.riders[item]...), isWanted)
	return append(oldestFirst(reached), u.run.kept.unfinished(isWanted)...)
}

// hasFailedAt reports whether the trace has an aborted step of a node.
func (u *unfinished) hasFailedAt(n *process.Node) bool {
	hasFailed := func(s *Step) bool { return s.node == n && s.State == recovery.Aborted && s.live }
	for failed := u.failed[n]; len(failed) > 0; failed = u.failed[n] {
		if hasFailed(failed[len(failed)-1]) {
			return true
		}
		u.failed[n] = failed[:len(failed)-1]
	}
	return slices.ContainsFunc(u.run.tokens.holders(), hasFailed) || len(u.run.kept.unfinished(hasFailed)) > 0
}

// allTokens returns the marking as it would be if each rider held a token.
func (u *unfinished) allTokens() marking {
	tokens := slices.Clone(u.run.tokens)
	for _, s := range only(u.reached(), (*Step).needsNoToken) {
		t := s.site()
		if s.Floats() {
			t = u.run.floatingToken()
		}
		t.holder = s
		tokens = append(tokens, t)
	}
	return tokens
}

func (s *Step) needsNoToken() bool { return s.Floats() || s.Item() != "" }

// only filters steps in place.
func only(steps []*Step, isWanted func(*Step) bool) []*Step {
	return slices.DeleteFunc(steps, func(s *Step) bool { return !isWanted(s) })
}

func oldestFirst(steps []*Step) []*Step {
	slices.SortFunc(steps, func(a, b *Step) int { return a.ID - b.ID })
	return steps
}
