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

// fault is something wrong with how control flows through a node.
type fault struct {
	at            *node
	code, message string
}

// unsound plays the token game with every outcome of every decision, and
// reports the joins that can deadlock and the merges that can fire twice.
// Guards are not evaluated, so any flow counts as possible.
//
// Only the token furthest upstream ever moves. That keeps the search close to
// linear however many arms there are, and two tokens on one path then meet
// right after the merge that let both through.
func (p *Process) unsound() []fault {
	rank := p.upstreamFirst()
	found := map[*node]fault{}
	met := map[string]bool{}
	work := 0
	for stack := []marking{{{at: p.byKey[Start]}}}; len(stack) > 0 && work < maxSearch; {
		m := stack[len(stack)-1]
		stack, work = stack[:len(stack)-1], work+len(m)
		slices.SortFunc(m, func(a, b token) int {
			return cmp.Or(rank[a.at.index]-rank[b.at.index], a.flowIndex()-b.flowIndex())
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
			found[m[0].at] = m.deadlock()
		}
	}
	if work >= maxSearch {
		found[p.byKey[Start]] = fault{p.byKey[Start], "unchecked", "the graph has too many states to check every join"}
	}
	var faults []fault
	for _, n := range p.nodes {
		if f, ok := found[n]; ok {
			faults = append(faults, f)
		}
	}
	return faults
}

func (t token) flowIndex() int {
	if t.via == nil {
		return -1
	}
	return t.via.index
}

func (m marking) key() string {
	var key []byte
	for _, t := range m {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(t.at.index)), int64(t.flowIndex()))
	}
	return string(key)
}

// successors returns what can follow from moving the first token of m that can move.
func (m marking) successors() (next []marking) {
	for i, t := range m {
		if t.via != nil {
			if (i > 0 && m[i-1].at == t.at) || !m.canJoin(t.at) {
				continue
			}
			joined := slices.Clone(m)
			joined.join(t.at)
			return []marking{joined}
		}
		for _, flows := range t.at.outcomes() {
			moved := slices.Clone(m)
			moved.leave(i, flows, nil)
			next = append(next, moved)
		}
		return next
	}
	return nil
}

// outcomes lists the sets of flows that n can take.
func (n *node) outcomes() (sets [][]*edge) {
	if !n.decides() {
		return [][]*edge{slices.DeleteFunc(slices.Clone(n.out), (*edge).rearms)}
	}
	var always, guarded []*edge
	for _, e := range n.out {
		switch {
		case n.gateway == Exclusive:
			sets = append(sets, []*edge{e})
		case e.guard != nil:
			guarded = append(guarded, e)
		case !e.fallback:
			always = append(always, e)
		}
	}
	if n.gateway == Exclusive {
		return sets
	}
	for _, some := range subsets(guarded) {
		if set := slices.Concat(always, some); len(set) > 0 {
			sets = append(sets, set)
		} else if i := slices.IndexFunc(n.out, func(e *edge) bool { return e.fallback }); i >= 0 {
			sets = append(sets, n.out[i:i+1])
		}
	}
	return sets
}

// subsets lists every subset of a few flows, and of many: none, each alone, and all.
func subsets(flows []*edge) [][]*edge {
	sets := [][]*edge{nil}
	for _, e := range flows {
		if len(flows) > maxSubsetFlows {
			sets = append(sets, []*edge{e})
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
func (m marking) doubled() (fault, bool) {
	for i := 1; i < len(m); i++ {
		if m[i] != m[i-1] {
			continue
		}
		n := m[i].at
		if m[i].via != nil {
			n = m[i].via.from
		}
		for len(n.in) == 1 {
			n = n.in[0].from
		}
		return fault{n, "fires_twice", fmt.Sprintf(
			"%q can fire twice, because flows that run side by side merge there; join them with a parallel or inclusive gateway",
			n.key)}, true
	}
	return fault{}, false
}

func (m marking) deadlock() fault {
	join := m[0].at
	empty := slices.IndexFunc(join.in, func(e *edge) bool {
		return !slices.ContainsFunc(m, func(t token) bool { return t.via == e })
	})
	return fault{join, "deadlock", fmt.Sprintf(
		"the join %q can deadlock, waiting for a token from %q that never comes; after a choice, join with an exclusive or inclusive gateway",
		join.key, join.in[empty].from.key)}
}

// upstreamFirst ranks the nodes in reverse post-order. Taking the shortest way
// to the end first puts a loop's body before whatever follows the loop.
func (p *Process) upstreamFirst() []int {
	distance := map[*node]int{p.byKey[End]: 1}
	for queue := []*node{p.byKey[End]}; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].in {
			if distance[e.from] == 0 {
				distance[e.from], queue = distance[queue[0]]+1, append(queue, e.from)
			}
		}
	}
	rank, left, met := make([]int, len(p.nodes)), len(p.nodes), p.newNodeSet()
	var visit func(n *node)
	visit = func(n *node) {
		met.add(n)
		for _, e := range slices.SortedStableFunc(slices.Values(n.out), func(a, b *edge) int { return distance[a.to] - distance[b.to] }) {
			if !met.has(e.to) {
				visit(e.to)
			}
		}
		left--
		rank[n.index] = left
	}
	visit(p.byKey[Start])
	return rank
}
