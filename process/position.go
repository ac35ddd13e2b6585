package process

import "iter"

// Position is where a token rests. A running case and the check for deadlocks
// share it, and with it the rule by which joins fire.
type Position struct {
	At *Node
	// Via is the flow on which the token waits at a join. It is nil at any
	// other node, and once the join has fired.
	Via *Edge
}

// Arrival returns where a token that is sent down e comes to rest, or false if it leaves the process.
func (e *Edge) Arrival() (Position, bool) {
	if e.To.joins() {
		return Position{At: e.To, Via: e}, true
	}
	return Position{At: e.To}, e.To.Key != End
}

// CanJoin reports whether the join n, which has a token, waits for no other.
// An inclusive join waits for the tokens that can still reach one of its empty flows.
func (n *Node) CanJoin(tokens iter.Seq[Position]) bool {
	full := map[*Edge]bool{}
	for t := range tokens {
		if t.At == n && t.Via != nil {
			full[t.Via] = true
		}
	}
	if len(full) == len(n.In) || n.Gateway == Parallel {
		return len(full) == len(n.In)
	}
	for t := range tokens {
		for _, e := range n.In {
			if !full[e] && e.Awaits(t.At) {
				return false
			}
		}
	}
	return true
}

// Awaits reports whether a token at n can reach e, a flow into an inclusive join, in the same round.
func (e *Edge) Awaits(n *Node) bool { return e.upstream.has(n) }
