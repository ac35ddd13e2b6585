package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// place returns that of a step which takes the token. Only the rounds among its decisions
// count, because after an inclusive join the others depend on which arms ran.
func (t token) place() recovery.Place {
	return recovery.Place{Node: t.At.Key, Scope: scopeUnder(t.under), Item: t.item}
}

func scopeUnder(decision *Step) *recovery.Scope {
	if decision == nil {
		return nil
	}
	return decision.branch.scope
}

func roundsUnder(decision *Step) int {
	if decision == nil {
		return 0
	}
	return decision.branch.rounds
}

// roundsAt counts how often a gateway has sent control round, on the way to a step under a decision.
// Going by what a step is under keeps the count right through a recovery, and starts it anew for each visit to the loop.
func roundsAt(gateway *process.Node, decision *Step) (rounds int) {
	for ; decision != nil; decision = decision.under {
		if decision.node != gateway {
			continue
		}
		if !slices.ContainsFunc(decision.branch.flows, (*process.Edge).IsCounted) {
			break // an earlier visit ended there
		}
		rounds++
	}
	return rounds
}

// nextRound returns the key of the first gateway that must send control round on its way
// from one scope into another. It is empty if control has made all the rounds of the other.
func nextRound(from, to *recovery.Scope) (gateway string) {
	made := map[*recovery.Scope]bool{}
	for ; from != nil; from = from.Outer {
		made[from] = true
	}
	for ; to != nil && !made[to]; to = to.Outer {
		gateway = to.Round
	}
	return gateway
}

// scopes holds the one copy of each scope of a run.
type scopes map[recovery.Scope]*recovery.Scope

// placeUnder puts a step under a decision, or under none.
func (all scopes) placeUnder(s, decision *Step) {
	s.under = decision
	if s.branch == nil {
		return
	}
	s.branch.depth = depthOf(decision) + 1
	s.branch.scope = scopeUnder(decision)
	s.branch.rounds = roundsUnder(decision)
	if !slices.ContainsFunc(s.branch.flows, func(e *process.Edge) bool { return e.Returns }) {
		return
	}
	round := recovery.Scope{Round: s.node.Key, Outer: s.branch.scope}
	if all[round] == nil {
		all[round] = new(round)
	}
	s.branch.scope = all[round]
	s.branch.rounds++
}

// depthOf counts a decision, which may be nil, and those that it is under.
func depthOf(decision *Step) int {
	if decision == nil {
		return 0
	}
	return decision.branch.depth
}

// commonDecision returns the innermost decision that a and b both are, or are under.
func commonDecision(a, b *Step) *Step {
	for a != b && a != nil && b != nil {
		if depthOf(a) < depthOf(b) {
			a, b = b, a
		}
		a = a.under
	}
	if a != b {
		return nil
	}
	return a
}

func (s *Step) isUnder(decision *Step) bool {
	return s.under != nil && commonDecision(s.under, decision) == decision
}
