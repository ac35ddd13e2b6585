package enact

import (
	"cmp"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// StrandedBy returns the steps that control will not come to because of a decision that has just been made.
// They are directly under the one that was reopened at its place. Some may have left the trace.
func (a *Aside) StrandedBy(decision *Step) []*Step {
	old := a.reopened[decision.Place()]
	if old == nil || a.IsEmpty() {
		return nil
	}
	return a.Stranded(old, decision.branch.flows)
}

// Stranded returns the steps directly under a decision that are on none of the flows which it takes once more.
// A decision that takes no flow at all strands nothing, since a plan is yet to say how the case goes on.
func (a *Aside) Stranded(old *Step, flows []*process.Edge) (stranded []*Step) {
	if len(flows) == 0 {
		return nil
	}
	ahead := nodesOnBoth(old.node, old.branch.flows, flows)
	for _, id := range a.knownTies().Under(old.ID) {
		if s := a.run.steps[id]; !ahead[s.node] && (s.isAhead() || s.isVacancy()) {
			stranded = append(stranded, s)
		}
	}
	return stranded
}

// nodesOnBoth returns the nodes that a gateway's old and new flows both lead to, by the same flow and in the same round.
func nodesOnBoth(gateway *process.Node, old, now []*process.Edge) map[*process.Node]bool {
	goesRound := func(flows []*process.Edge) bool {
		return slices.ContainsFunc(flows, func(e *process.Edge) bool { return e.Returns })
	}
	if goesRound(old) != goesRound(now) {
		return nil
	}
	nodes := map[*process.Node]bool{}
	todo := slices.DeleteFunc(slices.Clone(now), func(e *process.Edge) bool { return !slices.Contains(old, e) })
	for ; len(todo) > 0; todo = todo[1:] {
		n := todo[0].To
		if n == gateway.Meet || nodes[n] {
			continue
		}
		nodes[n] = true
		if n != gateway {
			todo = append(todo, n.Out...)
		}
	}
	return nodes
}

// wouldStrandIrreversible reports whether sending a token down some flows leaves behind irreversible work that is set aside.
func (a *Aside) wouldStrandIrreversible(t token, flows ...*process.Edge) bool {
	if a.wouldLeaveMigrated(t.At, flows) {
		return true
	}
	old := cmp.Or(a.run.kept.at(t), a.reopened[t.place()])
	if old == nil || a.IsEmpty() {
		return false
	}
	for todo := a.Stranded(old, flows); len(todo) > 0; todo = todo[1:] {
		if todo[0].aside && todo[0].IsIrreversible() {
			return true
		}
		for _, id := range a.knownTies().Under(todo[0].ID) {
			todo = append(todo, a.run.steps[id])
		}
	}
	return false
}

// IsIrreversible reports whether undoing the step would leave an effect behind that nothing can compensate.
// An unknown one counts once its work has committed.
func (s *Step) IsIrreversible() bool {
	if s.Activity().Effect == process.UnknownEffect {
		return s.Acted && s.State.HasCommitted() && !s.covered
	}
	return s.Activity().Effect == process.Irreversible && (s.Acted || s.State == recovery.Started)
}
