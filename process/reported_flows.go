package process

import (
	"slices"
	"strings"
)

// Turn is the way that control takes at one gateway.
type Turn struct {
	Gateway *Node
	Flows   []*Edge
}

// The endings of the keys of two gateways that a BPMN file implies.
const (
	// SplitSuffix is for the one that decides among the flows out of an activity.
	SplitSuffix = ":split"
	// TakeSuffix is for the one that asks whether a single flow of an inclusive split is taken.
	TakeSuffix = ":take"
)

// NormalWay names, at the gateway that [Process.OutcomeOf] returns, the flow that no boundary event has taken.
const NormalWay = ":normal"

// OutcomeOf returns the gateway that decides whether a boundary event has cut an activity short, or nil.
func (p *Process) OutcomeOf(activity string) *Node {
	if n := p.byKey[activity]; n != nil && len(n.Out) == 1 && n.Out[0].To.Watches == n {
		return n.Out[0].To
	}
	return nil
}

// Turns reads an engine's word that it left a node by some flows. Each is named by its id, or by the node that it
// leads to. The first turn is the node's own, and any others are those of its questions. It returns nil
// if the node decides nothing, or has no such flows.
func (p *Process) Turns(node string, flows []string) []Turn {
	n := p.byKey[node]
	if n == nil || !n.Decides() {
		n = p.byKey[node+SplitSuffix]
	}
	if n == nil || !n.Decides() {
		return nil
	}

	left := slices.Clone(flows)
	take := func(e *Edge) bool {
		before := len(left)
		isNormal := n.Watches != nil && e.To.Event != BoundaryEvent
		left = slices.DeleteFunc(left, func(name string) bool {
			return name == e.ID || name == e.Key || (name == NormalWay && isNormal)
		})
		return len(left) < before
	}
	turns := []Turn{{Gateway: n}}
	for _, e := range n.Out {
		isQuestion := strings.HasPrefix(e.To.Key, n.Key+TakeSuffix) && len(e.To.Out) == 2
		if isQuestion && take(e.To.Out[0]) {
			turns = append(turns, Turn{e.To, e.To.Out[:1]})
		} else if isQuestion {
			turns = append(turns, Turn{e.To, e.To.Out[1:]})
		}
		if isQuestion || take(e) {
			turns[0].Flows = append(turns[0].Flows, e)
		}
	}
	if len(left) > 0 || (n.Gateway == Exclusive && len(turns[0].Flows) > 1) {
		return nil
	}
	return turns
}
