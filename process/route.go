package process

import (
	"fmt"
	"slices"
)

// Move is something that an engine must have done on its way to an activity.
type Move struct {
	Node string
	// Flows are the flows that it took from the node.
	Flows []int
	// Gap is false for a decision. It is true for an activity that the engine
	// passed without a word or, with no flows, for a branch that it never took.
	Gap bool
	// Unexplained marks a decision that the guards do not account for.
	Unexplained bool
}

// Route infers the moves by which control came to an activity that an engine
// has started. After them it rests there, or at a kept execution of it.
//
// With jump, the way may lead over activities that were never reported, unless
// they have an effect.
func (r *Run) Route(activity string, jump bool) (moves []Move, found bool) {
	goal := r.process.byKey[activity]
	if goal == nil || goal.activity == nil || r.tokens.free(goal) >= 0 {
		return nil, goal != nil && goal.activity != nil
	}
	s := search{run: r, jump: jump, tokens: slices.Clone(r.tokens), passed: map[*Step]bool{}, decided: map[*node]bool{}}
	for range 2 * len(r.process.nodes) {
		if s.passKept(goal) || s.tokens.free(goal) >= 0 {
			return s.moves, true
		}
		if !s.advance(goal, goal.in, map[*node]bool{}) {
			break
		}
	}
	return nil, false
}

// PassOver makes a move that is a gap.
func (r *Run) PassOver(key string, goesOn bool) error {
	n := r.process.byKey[key]
	i := r.tokens.free(n)
	if i < 0 {
		return fmt.Errorf("control is not at %q", key)
	}
	s := r.newStep(Gap, n, i)
	if s.State = Committed; goesOn {
		s.flows = n.out
	}
	r.moveOn(s)
	return nil
}

// search moves the tokens of a copy of the marking toward a goal, always the nearest one.
type search struct {
	run     *Run
	jump    bool
	tokens  marking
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
		return s.decide(nearest, func(e *edge) int {
			if slices.Contains(flows, e) {
				return 1
			}
			return distance[e.to]
		})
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
		case t.at.decides() && !t.at.asks() && !s.decided[t.at]:
			return s.decide(i, func(*edge) int { return 1 })
		default:
			return s.gap(i, nil)
		}
	}
	return false
}

// decide takes a flow that leads to the goal: one that the guards choose if that
// is no detour over activities, or else the nearest.
func (s *search) decide(i int, distance func(*edge) int) bool {
	t := s.tokens[i]
	var nearest *edge
	for _, e := range t.at.out {
		if d := distance(e); d > 0 && (nearest == nil || d < distance(nearest)) {
			nearest = e
		}
	}
	if nearest == nil {
		return false
	}
	flows := s.run.evaluate(t.at, t.under)
	explained := !t.at.asks() && slices.ContainsFunc(flows, func(e *edge) bool {
		return e == nearest || (!s.decided[t.at] && distance(e) > 0 && distance(e)/costOfJump == distance(nearest)/costOfJump)
	})
	if !explained && t.at.gateway == Inclusive && !nearest.fallback {
		flows = append(slices.DeleteFunc(flows, func(e *edge) bool { return e.fallback }), nearest)
	} else if !explained {
		flows = []*edge{nearest}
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

// A gateway costs 1, so a way of gateways alone is shorter than any through an activity.
const (
	costOfKept = 1 << 13
	costOfJump = 1 << 26
)

// distances returns how far each node is from one of the flows into goal. A node that cannot get there has none.
func (s *search) distances(goal *node, flows []*edge) map[*node]int {
	kept := map[*node]bool{}
	for at, queue := range s.run.kept.waiting {
		kept[at.node] = kept[at.node] || !s.passed[queue[0]]
	}
	distance := map[*node]int{}
	var queue []*node
	relax := func(n *node, beyond int) {
		cost := 1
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
		relax(e.from, 1)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].in {
			relax(e.from, distance[queue[0]])
		}
	}
	return distance
}

func flowIndexes(flows []*edge) (indexes []int) {
	for _, e := range flows {
		indexes = append(indexes, e.index)
	}
	return indexes
}
