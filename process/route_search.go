package process

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// search moves the tokens of a copy of the marking toward a goal, always the nearest one.
type search struct {
	run     *Run
	jump    bool
	tokens  marking
	values  versioning.Values
	moves   []Move
	passed  map[*Step]bool
	decided map[*node]bool
}

// passKept does what the run does between moves, and reports whether it came to a kept step at goal.
func (s *search) passKept(goal *node) bool {
	for i := 0; i < len(s.tokens); i++ {
		t := s.tokens[i]
		switch kept := s.run.kept.at(t); {
		case kept == nil || s.passed[kept]:
			continue
		case t.at == goal && kept.Kind == Execution:
			return true
		case kept.State != Committed:
			s.tokens[i].holder = kept
		case kept.Kind == Decision:
			s.tokens.leave(i, kept.flows, kept)
		case kept.Kind == Gap:
			s.tokens.leave(i, kept.flows, t.under)
		default:
			s.values.Write(kept.Writes())
			s.tokens.leave(i, t.at.out, t.under)
		}
		s.passed[s.run.kept.at(t)], i = true, -1
		s.tokens.settle(s.run.process)
	}
	return false
}

// advance makes one move toward any of the flows into goal, and reports whether there is one.
func (s *search) advance(goal *node, flows []*edge, joins map[*node]bool) bool {
	distance := s.distances(goal, flows)
	nearest := -1
	for i, t := range s.tokens {
		if d := distance[t.at]; d > 0 && t.holder == nil && !joins[t.at] && (nearest < 0 || d < distance[s.tokens[nearest].at]) {
			nearest = i
		}
	}
	if nearest < 0 {
		return false
	}
	switch t := s.tokens[nearest]; {
	case t.via != nil:
		return s.fire(t.at, joins)
	case t.at.activity != nil:
		return s.mayJump(t.at) && s.gap(nearest, t.at.out)
	default:
		var best *edge
		var least int64
		for _, e := range t.at.out {
			beyond := distance[e.to]
			if slices.Contains(flows, e) {
				beyond = 1
			}
			if d := beyond + s.costOf(e); beyond > 0 && (best == nil || d < least) {
				best, least = e, d
			}
		}
		return s.decide(nearest, best)
	}
}

// fire makes one move toward firing a join. The engine is past it, so whatever
// an inclusive join still waits for is a branch that the engine did not take.
func (s *search) fire(join *node, joins map[*node]bool) bool {
	joins[join] = true
	empty := slices.DeleteFunc(slices.Clone(join.in), func(e *edge) bool {
		return slices.ContainsFunc(s.tokens, func(t token) bool { return t.via == e })
	})
	if join.gateway == Parallel {
		return s.advance(join, empty, joins)
	}
	for i, t := range s.tokens {
		switch {
		case t.holder != nil || joins[t.at] || !slices.ContainsFunc(empty, func(e *edge) bool { return e.upstream.has(t.at) }):
		case t.via != nil:
			return s.fire(t.at, joins)
		case t.at.decides() && !t.at.asks() && !s.decided[t.at] && len(s.run.guardsChoose(t.at, s.values)) > 0:
			return s.decide(i, s.run.guardsChoose(t.at, s.values)[0])
		case t.at.asks() && t.at.flowTo(join) != nil:
			return s.decide(i, t.at.flowTo(join))
		default:
			return s.gap(i, nil)
		}
	}
	return false
}

// decide takes the flow e, and any that the guards take along with it.
func (s *search) decide(i int, e *edge) bool {
	t := s.tokens[i]
	flows := s.run.guardsChoose(t.at, s.values)
	explained := !t.at.asks() && slices.Contains(flows, e)
	if !explained && t.at.gateway == Inclusive && !e.fallback {
		flows = append(slices.DeleteFunc(flows, func(other *edge) bool { return other.fallback }), e)
	} else if !explained {
		flows = []*edge{e}
	}
	s.decided[t.at] = true
	s.moves = append(s.moves, Move{Node: t.at.key, Flows: flowIndexes(flows), Unexplained: !explained})
	s.tokens.suppose(s.run.process, i, slices.SortedFunc(slices.Values(flows), func(a, b *edge) int { return a.index - b.index }))
	return true
}

func (s *search) gap(i int, flows []*edge) bool {
	t := s.tokens[i]
	s.moves = append(s.moves, Move{Node: t.at.key, Flows: flowIndexes(flows), Gap: true})
	s.tokens.leave(i, flows, t.under)
	s.tokens.settle(s.run.process)
	return true
}

func (s *search) mayJump(n *node) bool {
	return s.jump && (!n.activity.HasEffect() ||
		slices.ContainsFunc(s.run.executions, func(e *Step) bool { return e.node == n && e.floats && e.live }))
}

// The likeliest way is the cheapest. Each cost outweighs any number of the one before; a gateway costs 1.
const (
	costOfKept        = 1 << 13
	costOfUnexplained = 1 << 26
	costOfJump        = 1 << 39
)

// costOf is the cost of taking a flow, which is high if the guards say otherwise.
func (s *search) costOf(e *edge) int64 {
	if n := e.from; n.decides() && !n.asks() && !slices.Contains(s.run.guardsChoose(n, s.values), e) {
		return costOfUnexplained
	}
	return 0
}

// distances returns how far each node is from one of the flows into goal. A node that cannot get there has none.
func (s *search) distances(goal *node, flows []*edge) map[*node]int64 {
	kept := map[*node]bool{}
	for at, queue := range s.run.kept.waiting {
		kept[at.node] = kept[at.node] || !s.passed[queue[0]]
	}
	distance := map[*node]int64{}
	var queue []*node
	relax := func(n *node, beyond int64) {
		cost := int64(1)
		switch {
		case n == goal:
			return
		case n.activity != nil && kept[n]:
			cost = costOfKept
		case n.activity != nil && s.mayJump(n):
			cost = costOfJump
		case n.activity != nil:
			return
		}
		if d := beyond + cost; distance[n] == 0 || d < distance[n] {
			distance[n], queue = d, append(queue, n)
		}
	}
	for _, e := range flows {
		relax(e.from, 1+s.costOf(e))
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].in {
			relax(e.from, distance[queue[0]]+s.costOf(e))
		}
	}
	return distance
}

func (n *node) flowTo(to *node) *edge {
	if i := slices.IndexFunc(n.out, func(e *edge) bool { return e.to == to }); i >= 0 {
		return n.out[i]
	}
	return nil
}

func flowIndexes(flows []*edge) (indexes []int) {
	for _, e := range flows {
		indexes = append(indexes, e.index)
	}
	return indexes
}
