package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Stops are the kept floating steps at which control must stop, to work something out there or to keep their place.
// [Run.NextKept] returns each once every token is past the work that came before it.
//
// Until then, later work in a parallel arm waits too, if the order of the two matters.
type Stops struct {
	kept   *keptSteps
	access *access
	// canWait is false under an engine, whose arms go on whatever the server says.
	canWait bool
}

// Stops returns a view that follows the run as it changes.
func (r *Run) Stops() Stops {
	return Stops{kept: &r.kept, access: &r.access, canWait: !r.followsEngine}
}

// Add makes control stop at a step, if it floats and control has yet to reach it.
func (st Stops) Add(s *Step) {
	if s.Floats() && !s.reached {
		s.float.stops = true
		st.kept.hasStops = true
	}
}

// OutsideWritesAfter returns the IDs of the writes from outside that stay, and that come after
// a vacancy or a step which is to be dropped or set aside. Passed in silence, such a write could get ahead of redo
// work: by way of another arm, or because the redo takes a branch that the old order knows nothing of.
func (r *Run) OutsideWritesAfter(inQuestion []int) (ids []int) {
	isInQuestion := make(map[int]bool, len(inQuestion))
	for _, id := range inQuestion {
		isInQuestion[id] = true
	}
	isAfterRedo := false
	for _, s := range slices.Concat(r.passed, r.unfinished.reached(), r.kept.outstanding()) {
		if s.isVacancy() || s.aside || isInQuestion[s.ID] {
			isAfterRedo = true
		} else if isAfterRedo && s.isFromOutside() {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// Ahead returns those at which control is yet to stop, in their old order.
func (st Stops) Ahead() []*Step { return st.kept.stops() }

func (k *keptSteps) stops() (stops []*Step) {
	if !k.floating || !k.hasStops {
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

// holdsUpStops reports whether s is work that the stops after it must wait for.
func (s *Step) holdsUpStops() bool { return s.isOnTheWay() && !s.old.isReplaced }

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

// stopOutOfTurn returns a stop that some token is past, and on which the work still before
// it has no bearing, or nil. It is for an engine, whose arms cannot be made to wait for each other.
func (k *keptSteps) stopOutOfTurn(tokens marking, a *access) *Step {
	for _, stop := range k.stops() {
		isPast := func(t token) bool { return t.Via == nil && !k.isBefore(t, stop) }
		bearsOnIt := func(n *process.Node) bool { return a.orderMatters(n, stop.node) }
		if slices.ContainsFunc(tokens, isPast) && !slices.ContainsFunc(k.workBefore(stop, tokens), bearsOnIt) {
			return stop
		}
	}
	return nil
}

// workBefore returns the nodes that control may yet come to before a stop, on whichever branch.
func (k *keptSteps) workBefore(stop *Step, tokens marking) (nodes []*process.Node) {
	for _, s := range k.order {
		if s.old.rank >= stop.old.rank {
			break
		}
		if s.holdsUpStops() || s.isStop() {
			nodes = append(nodes, s.node)
		}
		if s.holdsUpStops() && (s.isVacancy() || s.aside) && s.Kind == recovery.Decision {
			nodes = append(nodes, branchesOf(s.node)...)
		}
	}
	for _, t := range tokens {
		if decision := t.branchBefore(stop); decision != nil {
			nodes = append(nodes, branchesOf(decision.node)...)
		}
	}
	return nodes
}

// branchesOf returns the activities and gateways that control can come to from a gateway before its branches meet.
func branchesOf(gateway *process.Node) []*process.Node {
	nodes := []*process.Node{gateway}
	for i := 0; i < len(nodes); i++ {
		for _, e := range nodes[i].Out {
			if e.To != gateway.Meet && !slices.Contains(nodes, e.To) {
				nodes = append(nodes, e.To)
			}
		}
	}
	return nodes
}

// holdUp reports whether a free token may not go on until control has come to a stop in another arm.
func (st Stops) holdUp(t token) bool { return st.canWait && st.owedBy(t, t.At) != nil }

// noteOvertaking is called as a step takes a token. Only an engine takes one that should wait.
func (st Stops) noteOvertaking(s *Step, t token) {
	switch {
	case st.canWait:
	case s.Kind == recovery.Decision:
		st.kept.leaveStopsUnder(s, t)
	case s.Kind == recovery.Listing:
	case s.node.Activity != nil:
		if s.isInstance() {
			t = s.site()
		}
		stop := st.owedBy(t, s.node)
		if stop != nil && stop.OvertakenBy() == nil && (!s.isInstance() || !stop.isInstance()) { // those have no order
			stop.float.overtakenBy = s
		}
	}
}

// leaveStopsUnder notes that the stops which a token is past will now come while control is under
// its decision. A later plan finds the decision ahead of them, and would else put its branches there too.
func (k *keptSteps) leaveStopsUnder(decision *Step, t token) {
	for _, stop := range k.stops() {
		if !k.isBefore(t, stop) {
			stop.float.within = append(slices.Clip(stop.float.within), decision)
		}
	}
}

// owedBy returns a stop that a token is past, and that should come before a step at n, or nil.
func (st Stops) owedBy(t token, n *process.Node) *Step {
	for _, stop := range st.Ahead() {
		if st.kept.isBefore(t, stop) {
			return nil
		}
		bearsOnIt := func(m *process.Node) bool { return st.access.orderMatters(m, stop.node) }
		// Whoever makes a choice takes the first step after it as well. A decision that
		// got ahead would take its branches along, since the next plan would find it there.
		if n.WaitsForChoice() || bearsOnIt(n) || (n.Decides() && slices.ContainsFunc(branchesOf(n), bearsOnIt)) {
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
	if t.rows != nil {
		t = t.forRow(t.rows.current())
	}
	old := k.find(t)
	if t.holder != nil {
		old = t.holder.old.standsFor
	}
	// A vacancy has less to say than its branch: one that an earlier redo did not take is out of its order.
	if (old == nil || old.isVacancy()) && t.branchBefore(float) != nil {
		return true
	}
	if old != nil && (old.old.rank < float.old.rank || !float.migrated) { // another version may have another order
		return old.old.rank < float.old.rank
	}
	// The old trace had nothing here: it took another branch, or had not come this far.
	return k.leadsToStepBefore(t, float)
}

// branchBefore returns the outermost decision that t is under whose branches had met again when float happened, or nil.
func (t token) branchBefore(float *Step) (decision *Step) {
	for d := t.under; d != nil; d = d.under {
		if old := d.old.standsFor; old == nil || old.old.rank >= float.old.rank {
			continue
		}
		if float.happenedUnder(d) {
			break
		}
		decision = d
	}
	return decision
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
	ahead := map[string]bool{}
	for n := range t.At.InSameRound() {
		ahead[n.Key] = true
	}
	// If control was in this very round when float happened, no later round can have come before it.
	mayGoRound := t.under == nil || !float.happenedUnder(t.under)
	isRoundAhead := func(s *Step) bool {
		gateway := nextRound(scopeUnder(t.under), scopeUnder(s.under))
		return gateway != "" && ahead[gateway]
	}
	return slices.ContainsFunc(k.order, func(s *Step) bool {
		hadBegun := float.migrated && s.Kind == recovery.Execution && s.node != t.At && float.cameDuring(s)
		isEarlier := s.holdsUpStops() && (s.old.rank < float.old.rank || hadBegun)
		return isEarlier && (ahead[s.node.Key] || (mayGoRound && isRoundAhead(s)))
	})
}
