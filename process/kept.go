package process

import "slices"

// place is where in an enactment a step happens: a node, and which time round
// the loops. It leaves out the other decisions that the step is under, because
// after an inclusive join those depend on which arms ran.
type place struct {
	node  *node
	round *Step
}

func placeOf(n *node, under *Step) place {
	if under == nil {
		return place{node: n}
	}
	return place{n, under.round}
}

// keptSteps are the steps that control is yet to pass through.
//
// Most wait at their place in the graph. A floating one has only its place in
// the old order, and is passed just before whatever came after it. That may be
// a redo, so if any step floats, the order also keeps the holes that dropped
// steps have left.
type keptSteps struct {
	order    []*Step
	waiting  map[place][]*Step
	floating bool
}

func newKeptSteps(order []*Step) keptSteps {
	k := keptSteps{order: order, waiting: map[place][]*Step{}}
	if k.floating = slices.ContainsFunc(order, func(s *Step) bool { return s.live && s.floats }); !k.floating {
		k.order = slices.DeleteFunc(order, func(s *Step) bool { return !s.live })
	}
	for i, s := range k.order {
		s.reached, s.rank, s.follows = false, i, nil
		if at := placeOf(s.node, s.Under); s.live && !s.floats {
			k.waiting[at] = append(k.waiting[at], s)
		}
	}
	return k
}

// insertAfter puts a floating step into the old order.
func (k *keptSteps) insertAfter(before, s *Step) {
	i := slices.Index(k.order, before) + 1
	for _, later := range k.order[i:] {
		later.rank++
	}
	s.rank, k.order, k.floating = before.rank+1, slices.Insert(k.order, i, s), true
}

// at returns the kept step that t has arrived at, or nil.
func (k *keptSteps) at(t token) *Step {
	if queue := k.waiting[placeOf(t.at, t.under)]; t.isFree() && len(queue) > 0 {
		return queue[0]
	}
	return nil
}

func (k *keptSteps) leaveQueue(t token) {
	at := placeOf(t.at, t.under)
	if k.waiting[at] = k.waiting[at][1:]; len(k.waiting[at]) == 0 {
		delete(k.waiting, at)
	}
}

// trim drops what can no longer matter, so that later commits do not pay for an old plan.
func (k *keptSteps) trim() {
	if k.floating && !slices.ContainsFunc(k.order, func(s *Step) bool { return s.live && s.floats && !s.reached }) {
		k.floating, k.order = false, slices.DeleteFunc(k.order, func(s *Step) bool { return !s.live })
	}
	for len(k.order) > 0 && k.order[0].reached {
		k.order = k.order[1:]
	}
}

// outstanding returns the kept steps that are not reached and the holes that are not filled.
func (k *keptSteps) outstanding() []*Step {
	return slices.DeleteFunc(slices.Clone(k.order), func(s *Step) bool { return s.reached })
}

// find returns the kept step or hole that a step at n would be, or nil.
func (k *keptSteps) find(n *node, under *Step) *Step {
	if !k.floating {
		return nil
	}
	for _, s := range k.order {
		if !s.reached && s.node == n && lapUnder(s.Under) == lapUnder(under) {
			return s
		}
	}
	return nil
}

func (k *keptSteps) hole(n *node, under *Step) *Step {
	if s := k.find(n, under); s != nil && !s.live {
		return s
	}
	return nil
}

// floatingBefore returns the floating steps that come before a step at n. For
// work that the old trace did not have, these are all that wait for nothing.
// What a step's rules set is a part of that step, so no write from outside gets in between.
func (k *keptSteps) floatingBefore(n *node, under *Step) []*Step {
	if !k.floating {
		return nil
	}
	if s := k.find(n, under); s != nil {
		return k.floatingBelow(s.rank)
	}
	end := slices.IndexFunc(k.order, (*Step).isAwaited)
	due := k.floatingIf(func(s *Step) bool {
		if cause := s.setOffBy(); cause != nil {
			return cause.reached
		}
		return end < 0 || s.rank < k.order[end].rank
	})
	return slices.DeleteFunc(due, func(s *Step) bool { return n != nil && n.ruled && s.isFromOutside() })
}

// floatingBelow returns the floating steps that come before the step of that rank.
// What a rule set waits for its cause, which a parallel arm may have left behind.
func (k *keptSteps) floatingBelow(rank int) []*Step {
	return k.floatingIf(func(s *Step) bool {
		cause := s.setOffBy()
		return s.rank < rank && (cause == nil || cause.reached || cause.rank == rank)
	})
}

// floatingIf returns the floating steps that are due. A write from outside is
// not, while work that it overwrote has yet to be passed in some other arm.
func (k *keptSteps) floatingIf(due func(*Step) bool) (steps []*Step) {
	if !k.floating {
		return nil
	}
	isDue := func(s *Step) bool {
		if s.follows != nil {
			return s.follows.reached || slices.Contains(steps, s.follows)
		}
		return due(s)
	}
	toBeWritten := map[string]bool{}
	for _, s := range k.order {
		waits := s.live && s.floats && !s.reached
		early := s.isFromOutside() && slices.ContainsFunc(s.node.writes, func(field string) bool { return toBeWritten[field] })
		if waits && !early && isDue(s) {
			steps = append(steps, s)
		} else if waits || s.isAwaited() {
			for _, field := range s.node.writes {
				toBeWritten[field] = true
			}
		}
	}
	return steps
}

// isAwaited reports whether control is sure to come to a kept step, or to the hole that it has left.
func (s *Step) isAwaited() bool {
	return !s.reached && !s.floats && (s.Under == nil || s.Under.live || s.live)
}
