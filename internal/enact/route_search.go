package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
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
	decided map[*process.Node]bool
	// last is the gateway whose guards were last worked out for the values, with what came of that.
	last      process.Turn
	lastDoubt error
}

// passKept does what the run does between moves, and reports whether it came to a kept step at goal.
func (s *search) passKept(goal *process.Node) bool {
	for i := 0; i < len(s.tokens); i++ {
		t := s.tokens[i]
		switch kept := s.run.kept.at(t); {
		case kept == nil || s.passed[kept] || kept.isDecidedAnew():
			continue
		case t.At == goal && (kept.Kind == recovery.Execution || kept.Kind == recovery.Decision):
			return true
		case !kept.State.HasCommitted():
			s.tokens[i].holder = kept
		case kept.Kind == recovery.Decision:
			s.tokens.leave(i, kept.branch.flows, kept)
		case kept.Kind == recovery.Gap:
			s.tokens.leave(i, kept.branch.flows, t.under)
		default:
			s.values.Write(kept.Result())
			s.last = process.Turn{}
			s.tokens.leave(i, t.At.Out, t.under)
		}
		s.passed[s.run.kept.at(t)], i = true, -1
		s.tokens.settle(s.run)
	}
	return false
}

// advance makes one move toward any of the flows into goal, and reports whether there is one.
func (s *search) advance(goal *process.Node, flows []*process.Edge, joins map[*process.Node]bool) bool {
	distance := s.distances(goal, flows)
	nearest := -1
	for i, t := range s.tokens {
		canMove := distance[t.At] > 0 && t.holder == nil && !joins[t.At]
		if canMove && (nearest < 0 || distance[t.At] < distance[s.tokens[nearest].At]) {
			nearest = i
		}
	}
	if nearest < 0 {
		return false
	}
	switch t := s.tokens[nearest]; {
	case t.Via != nil:
		return s.fire(t.At, joins)
	case s.run.items.mayList(t.At):
		return s.list(nearest)
	case t.At.Activity != nil:
		return s.mayJump(t.At) && s.gap(nearest, t.At.Out)
	default:
		var best *process.Edge
		var least int64
		for _, e := range t.At.Out {
			beyond := distance[e.To]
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
func (s *search) fire(join *process.Node, joins map[*process.Node]bool) bool {
	joins[join] = true
	empty := slices.DeleteFunc(slices.Clone(join.In), func(e *process.Edge) bool {
		return slices.ContainsFunc(s.tokens, func(t token) bool { return t.Via == e })
	})
	if join.Gateway == process.Parallel {
		return s.advance(join, empty, joins)
	}
	for i, t := range s.tokens {
		isAwaited := slices.ContainsFunc(empty, func(e *process.Edge) bool { return e.Awaits(t.At) })
		switch {
		case t.holder != nil || joins[t.At] || !isAwaited:
		case t.Via != nil:
			return s.fire(t.At, joins)
		case t.At.Decides() && !t.At.Asks() && !s.decided[t.At] && len(s.flowsAt(t)) > 0:
			return s.decide(i, s.flowsAt(t)[0])
		case s.run.items.isVisiting(t.At) && s.run.items.mayList(t.At):
			return s.list(i)
		case t.At.IsEvent():
			return s.gap(i, t.At.Out)
		case t.At.Asks() && t.At.Edge(join.Key) != nil:
			return s.decide(i, t.At.Edge(join.Key))
		default:
			return s.gap(i, nil)
		}
	}
	return false
}

// choose returns the flows that are sure to be taken at a token's gateway, and whether a guard there has no answer.
// The caller must not change them.
func (s *search) choose(t token) (flows []*process.Edge, isInDoubt bool) {
	if t.At.CountsRounds() {
		return t.At.ChooseAfter(roundsAt(t.At, t.under)), false
	}
	if s.last.Gateway != t.At {
		s.last.Gateway = t.At
		s.last.Flows, s.lastDoubt = s.run.written.choose(t.At, s.values)
	}
	return s.last.Flows, s.lastDoubt != nil
}

func (s *search) flowsAt(t token) []*process.Edge {
	flows, _ := s.choose(t)
	return flows
}

// decide takes the flow e, and any that the guards take along with it.
func (s *search) decide(i int, e *process.Edge) bool {
	t := s.tokens[i]
	flows, isInDoubt := s.choose(t)
	explained := !t.At.Asks() && !isInDoubt && slices.Contains(flows, e)
	if !explained && t.At.Gateway == process.Inclusive && !e.Fallback {
		flows = append(slices.DeleteFunc(slices.Clone(flows), func(other *process.Edge) bool { return other.Fallback || other == e }), e)
	} else if !explained {
		flows = []*process.Edge{e}
	}
	s.decided[t.At] = true
	s.moves = append(s.moves, Move{Node: t.At.Key, Flows: flowKeys(flows), Unexplained: !explained})
	isLeftOut := func(e *process.Edge) bool { return !slices.Contains(flows, e) }
	s.tokens.suppose(s.run, i, slices.DeleteFunc(slices.Clone(t.At.Out), isLeftOut))
	return true
}

func (s *search) gap(i int, flows []*process.Edge) bool {
	t := s.tokens[i]
	s.moves = append(s.moves, Move{Node: t.At.Key, Flows: flowKeys(flows), Gap: true})
	s.tokens.leave(i, flows, t.under)
	s.tokens.settle(s.run)
	return true
}

func (s *search) list(i int) bool {
	n := s.tokens[i].At
	s.gap(i, n.Out)
	move := &s.moves[len(s.moves)-1]
	move.Listing = true
	move.Unexplained = !s.run.items.isVisiting(n) && !n.IsEvent()
	return true
}

func (s *search) mayJump(n *process.Node) bool {
	if !s.jump || n.IsEvent() {
		return n.IsEvent()
	}
	return !n.Activity.Effect.IsKnown() ||
		slices.ContainsFunc(s.run.executions, func(e *Step) bool { return e.node == n && e.isLiveFloat() })
}

// The likeliest way is the cheapest. A gateway costs 1, and from a kept step on each cost outweighs any number of those before.
const (
	costOfEvent       = 1 << 4
	costOfKept        = 1 << 13
	costOfUnexplained = 1 << 26
	costOfJump        = 1 << 39
)

// costOf is the cost of taking a flow, which is high if the guards say otherwise.
func (s *search) costOf(e *process.Edge) int64 {
	t := tokenAt(e.From)
	if i := s.tokens.free(e.From); i >= 0 {
		t = s.tokens[i]
	}
	switch {
	case !t.At.Decides() || t.At.Asks() || slices.Contains(s.flowsAt(t), e):
		return 0
	case t.At.CountsRounds(): // an engine that leaves a loop early does so by its condition
		return 2 * costOfUnexplained
	default:
		return costOfUnexplained
	}
}

// distances returns how far each node is from one of the flows into goal. A node that cannot get there has none.
func (s *search) distances(goal *process.Node, flows []*process.Edge) map[*process.Node]int64 {
	kept := map[*process.Node]bool{}
	for _, queue := range s.run.kept.waiting {
		if first := queue[0]; !s.passed[first] {
			kept[first.node] = true
		}
	}
	distance := map[*process.Node]int64{}
	var queue []*process.Node
	relax := func(n *process.Node, beyond int64) {
		cost := int64(1)
		switch {
		case n == goal:
			return
		case n.Activity != nil && kept[n], s.run.items.isVisiting(n) && s.run.items.mayList(n):
			cost = costOfKept
		case n.IsEvent(): // an engine that reports it would have said so
			cost = costOfEvent
		case s.run.items.mayList(n):
			cost = costOfUnexplained
		case n.Activity != nil && s.mayJump(n):
			cost = costOfJump
		case n.Activity != nil:
			return
		}
		if d := beyond + cost; distance[n] == 0 || d < distance[n] {
			distance[n] = d
			queue = append(queue, n)
		}
	}
	for _, e := range flows {
		relax(e.From, 1+s.costOf(e))
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].In {
			relax(e.From, distance[queue[0]]+s.costOf(e))
		}
	}
	return distance
}
