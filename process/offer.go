package process

import (
	"cmp"
	"slices"
)

// Offer is an activity that can start.
type Offer struct {
	Activity string
	// Via are the choices that starting it makes, in order.
	Via []Choice

	guardsRead []string // by the gateways that are yet to decide on the way to it
}

// Choice is one way out of an exclusive split that has no guards.
type Choice struct {
	Gateway string
	Flow    int
	// To is the node that the flow leads to, and Title what people call the flow.
	To, Title string
	// Group is who may choose: the group of the nearest activity before the gateway.
	Group string
}

// Offers returns the activities that can start, in the order of the definition.
// At a split with no guards these are the first activities of each branch. A
// branch on which no activity comes first, such as one straight to the end,
// cannot be taken by starting one, so it is returned as a bare choice.
func (r *Run) Offers() (offers []Offer, bare []Choice) {
	look := lookAhead{run: r}
	for i, t := range r.tokens {
		switch {
		case !t.isFree() || r.kept.at(t) != nil:
		case t.at.activity != nil:
			look.offers = append(look.offers, Offer{Activity: t.at.key})
		case t.at.decides() && !t.at.waitsForChoice(): // an engine has yet to show which way it went
			look.met = map[*node]bool{}
			look.collect(r.tokens.only(i), nil)
		case t.at.waitsForChoice():
			for _, e := range t.at.out {
				look.met = map[*node]bool{t.at: true}
				if !look.down(r.tokens, i, e, nil) {
					bare = append(bare, e.choice())
				}
			}
		}
	}
	slices.SortStableFunc(look.offers, func(a, b Offer) int {
		return cmp.Or(r.process.byKey[a.Activity].index-r.process.byKey[b.Activity].index, len(a.Via)-len(b.Via))
	})
	return slices.CompactFunc(look.offers, func(a, b Offer) bool { return a.Activity == b.Activity }), bare
}

func (e *edge) choice() Choice {
	return Choice{Gateway: e.from.key, Flow: e.index, To: e.to.key, Title: cmp.Or(e.name, e.to.title), Group: e.from.groupBefore()}
}

func (n *node) groupBefore() string {
	met := map[*node]bool{n: true}
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		if activity := queue[0].activity; activity != nil {
			return activity.Group
		}
		for _, e := range queue[0].in {
			if !met[e.from] {
				met[e.from], queue = true, append(queue, e.from)
			}
		}
	}
	return ""
}

// lookAhead plays choices on copies of the marking, to see what they lead to.
type lookAhead struct {
	run    *Run
	met    map[*node]bool // the gateways passed, so that a loop is followed once
	read   []string       // by the guards on the present way
	offers []Offer
}

// down sends token i of m down the flow e and collects the offers that follow.
// It reports whether every way on from there begins with an activity.
func (l *lookAhead) down(m marking, i int, e *edge, via []Choice) bool {
	m = m.only(i)
	m.suppose(l.run.process, i, []*edge{e})
	return l.collect(m, append(slices.Clone(via), e.choice()))
}

// only returns a copy of m in which no token but i is free.
func (m marking) only(i int) marking {
	m = slices.Clone(m)
	for j := range m {
		if j != i {
			m[j].holder = &Step{}
		}
	}
	return m
}

func (l *lookAhead) collect(m marking, via []Choice) bool {
	defer func(before []string) { l.read = before }(l.read)
	l.followGuards(&m)
	found, open := false, false
	for j, t := range m {
		switch {
		case !t.isFree() || l.run.kept.at(t) != nil:
		case t.at.activity != nil:
			l.offers, found = append(l.offers, Offer{t.at.key, via, l.read}), true
		case t.at.waitsForChoice() && !l.met[t.at]:
			l.met[t.at], found = true, true
			for _, next := range t.at.out {
				open = !l.down(m, j, next, via) || open
			}
		}
	}
	return found && !open
}

func (l *lookAhead) followGuards(m *marking) {
	for i := 0; i < len(*m); i++ {
		t := (*m)[i]
		if !t.isFree() || !t.at.decides() || t.at.waitsForChoice() || l.met[t.at] || l.run.kept.at(t) != nil {
			continue
		}
		l.met[t.at], l.read = true, slices.Concat(l.read, t.at.reads)
		if flows := l.run.evaluate(t.at, t.under); len(flows) > 0 {
			m.suppose(l.run.process, i, flows)
			i = -1
		}
	}
}

// suppose moves token i as if its gateway had decided on flows.
func (m *marking) suppose(p *Process, i int, flows []*edge) {
	decision := &Step{Kind: Decision, node: (*m)[i].at, flows: flows}
	decision.placeUnder((*m)[i].under)
	m.leave(i, flows, decision)
	m.settle(p)
}
