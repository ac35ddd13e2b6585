package process

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
)

const (
	// maxSearch bounds the search for faults, in tokens looked at.
	maxSearch = 4_000_000
	// An inclusive split with more flows than this is not tried with every subset.
	maxSubsetFlows = 8
)

// marking is where all the tokens rest.
type marking []Position

// flowFault is something wrong with how control flows through a node.
type flowFault struct {
	at            *Node
	code, message string
}

// flowFaults plays the token game with every outcome of every decision, and
// reports the joins that can deadlock and the merges that can fire twice.
// Guards are not evaluated, so any flow counts as possible.
//
// Only the token furthest upstream ever moves. That keeps the search close to
// linear however many arms there are, and two tokens on one path then meet
// right after the merge that let both through.
func (p *Process) flowFaults() []flowFault {
	rank := p.upstreamFirst()
	found := map[*Node]flowFault{}
	met := map[string]bool{}
	work := 0
	for stack := []marking{{{At: p.byKey[Start]}}}; len(stack) > 0 && work < maxSearch; {
		m := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		work += len(m)
		slices.SortFunc(m, func(a, b Position) int {
			return cmp.Or(rank[a.At.Index]-rank[b.At.Index], a.flowIndex()-b.flowIndex())
		})
		key := m.key()
		if met[key] || len(m) == 0 {
			continue
		}
		met[key] = true
		if f, twice := m.doubled(); twice {
			found[f.at] = f
		} else if next := m.successors(); len(next) > 0 {
			stack = append(stack, next...)
		} else {
			found[m[0].At] = m.deadlock()
		}
	}
	if work >= maxSearch {
		start := p.byKey[Start]
		found[start] = flowFault{start, "unchecked", "the graph has too many states to check every join"}
	}
	var faults []flowFault
	for _, n := range p.nodes {
		if f, ok := found[n]; ok {
			faults = append(faults, f)
		}
	}
	return faults
}

func (t Position) flowIndex() int {
	if t.Via == nil {
		return -1
	}
	return t.Via.index
}

func (m marking) key() string {
	var key []byte
	for _, t := range m {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(t.At.Index)), int64(t.flowIndex()))
	}
	return string(key)
}

// successors returns what can follow from moving the first token of m that can move.
func (m marking) successors() (next []marking) {
	for i, t := range m {
		if t.Via != nil {
			if (i > 0 && m[i-1].At == t.At) || !t.At.CanJoin(slices.Values(m)) {
				continue
			}
			return []marking{m.joined(t.At)}
		}
		for _, flows := range t.At.outcomes() {
			next = append(next, m.moved(i, flows))
		}
		return next
	}
	return nil
}

// moved returns m after token i has gone down each of flows.
func (m marking) moved(i int, flows []*Edge) marking {
	next := slices.Concat(m[:i], m[i+1:])
	for _, e := range flows {
		if arrival, stays := e.Arrival(); stays {
			next = append(next, arrival)
		}
	}
	return next
}

// joined returns m after the join n has fired. No flow of m has two tokens.
func (m marking) joined(n *Node) marking {
	others := slices.DeleteFunc(slices.Clone(m), func(t Position) bool { return t.At == n && t.Via != nil })
	return append(others, Position{At: n})
}

// outcomes lists the sets of flows that n can take.
func (n *Node) outcomes() (sets [][]*Edge) {
	if !n.Decides() {
		return [][]*Edge{slices.DeleteFunc(slices.Clone(n.Out), (*Edge).rearms)}
	}
	var always, guarded []*Edge
	for _, e := range n.Out {
		switch {
		case n.Gateway == Exclusive:
			sets = append(sets, []*Edge{e})
		case e.guard != nil:
			guarded = append(guarded, e)
		case !e.Fallback:
			always = append(always, e)
		}
	}
	if n.Gateway == Exclusive {
		return sets
	}
	for _, some := range subsets(guarded) {
		if set := slices.Concat(always, some); len(set) > 0 {
			sets = append(sets, set)
		} else if i := slices.IndexFunc(n.Out, func(e *Edge) bool { return e.Fallback }); i >= 0 {
			sets = append(sets, n.Out[i:i+1])
		}
	}
	return sets
}

// subsets lists every subset of a few flows, and of many: none, each alone, and all.
func subsets(flows []*Edge) [][]*Edge {
	sets := [][]*Edge{nil}
	for _, e := range flows {
		if len(flows) > maxSubsetFlows {
			sets = append(sets, []*Edge{e})
			continue
		}
		for _, set := range sets {
			sets = append(sets, append(slices.Clone(set), e))
		}
	}
	if len(flows) > maxSubsetFlows {
		sets = append(sets, flows)
	}
	return sets
}

// doubled looks for two tokens in one place of a sorted marking, and blames the merge before them.
func (m marking) doubled() (flowFault, bool) {
	for i := 1; i < len(m); i++ {
		if m[i] != m[i-1] {
			continue
		}
		n := m[i].At
		if m[i].Via != nil {
			n = m[i].Via.From
		}
		for len(n.In) == 1 {
			n = n.In[0].From
		}
		return flowFault{n, "fires_twice", fmt.Sprintf(
			"%q can fire twice, because flows that run side by side merge there; "+
				"join them with a parallel or inclusive gateway",
			n.Key)}, true
	}
	return flowFault{}, false
}

func (m marking) deadlock() flowFault {
	join := m[0].At
	empty := slices.IndexFunc(join.In, func(e *Edge) bool {
		return !slices.ContainsFunc(m, func(t Position) bool { return t.Via == e })
	})
	return flowFault{join, "deadlock", fmt.Sprintf(
		"the join %q can deadlock, waiting for a token from %q that never comes; "+
			"after a choice, join with an exclusive or inclusive gateway",
		join.Key, join.In[empty].From.Key)}
}

// upstreamFirst ranks the nodes in reverse post-order. Taking the shortest way
// to the end first puts a loop's body before whatever follows the loop.
func (p *Process) upstreamFirst() []int {
	distance := map[*Node]int{p.byKey[End]: 1}
	for queue := []*Node{p.byKey[End]}; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].In {
			if distance[e.From] == 0 {
				distance[e.From] = distance[queue[0]] + 1
				queue = append(queue, e.From)
			}
		}
	}
	nearerEndFirst := func(a, b *Edge) int { return distance[a.To] - distance[b.To] }
	rank := make([]int, len(p.nodes))
	left := len(p.nodes)
	met := p.newNodeSet()
	var visit func(n *Node)
	visit = func(n *Node) {
		met.add(n)
		for _, e := range slices.SortedStableFunc(slices.Values(n.Out), nearerEndFirst) {
			if !met.has(e.To) {
				visit(e.To)
			}
		}
		left--
		rank[n.Index] = left
	}
	visit(p.byKey[Start])
	return rank
}
