package enact

import "github.com/backstitch-bpm/backstitch/process"

// MayComeTo reports whether control can still come to the place of a step that has left the trace,
// whatever the gateways ahead decide. An engine may run a stray at any time.
func (r *Run) MayComeTo(s *Step) bool {
	if s.stray || s.isInstance() {
		return true
	}
	var inItsRound, inEarlierRounds []*process.Node
	for _, t := range r.tokens {
		switch at, under := leaveOtherRounds(t, s); {
		case at == nil: // a loop with no way out
		case scopeUnder(under) == scopeUnder(s.under):
			inItsRound = append(inItsRound, at)
		default:
			inEarlierRounds = append(inEarlierRounds, at)
		}
	}
	return leadsTo(s.node, inItsRound, false) || leadsTo(s.node, inEarlierRounds, true)
}

// leaveOtherRounds returns where a token will be once it has left the rounds that s is not in.
func leaveOtherRounds(t token, s *Step) (at *process.Node, under *Step) {
	at, under = t.At, t.under
	scope, rounds := scopeUnder(s.under), roundsUnder(s.under)
	for scopeUnder(under) != nil {
		for ; rounds > roundsUnder(under); rounds-- {
			scope = scope.Outer
		}
		if scope == scopeUnder(under) {
			break
		}
		at, under = under.node.Meet, under.under
	}
	return at, under
}

// leadsTo reports whether flows lead from any of some nodes to goal, and uses those up.
// Unless it may go round, it leaves out what a loop does from its second round on.
func leadsTo(goal *process.Node, from []*process.Node, goesRound bool) bool {
	met := map[*process.Node]bool{nil: true}
	for len(from) > 0 {
		n := from[len(from)-1]
		from = from[:len(from)-1]
		if n == goal {
			return true
		}
		if met[n] {
			continue
		}
		met[n] = true
		for _, e := range n.Out {
			if e.Returns && !goesRound {
				from = append(from, n.Meet)
			} else {
				from = append(from, e.To)
			}
		}
	}
	return false
}
