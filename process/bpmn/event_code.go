package bpmn

import (
	"cmp"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// isWorkItself reports whether an event of the file becomes an activity under its own id.
func (b *builder) isWorkItself(p *part) bool {
	all := p.reading.all()
	return p.el.is("intermediateCatchEvent") || (p.el.isThrow() && b.isRunByCode(p.el)) ||
		(p.el.isThrow() && !p.el.is("endEvent") && !all.isEmpty())
}

func (e *element) isThrow() bool {
	return e.is("intermediateThrowEvent", "implicitThrowEvent", "endEvent")
}

// makeEvent turns n into an activity that is nobody's task.
func (b *builder) makeEvent(n *node, name string, a access) {
	n.gateway = process.Gateway{}
	n.activity = &process.Activity{
		Key: n.key, Name: name, Event: true,
		Anytime: n.scope.anytimeOwner() != nil, MultiInstance: n.scope.owner.runsManyTimes(),
	}
	n.access = b.inScope(n.scope, a)
}

// placeCode adds an event wherever listeners or mappings run outside any activity. It comes
// after the graph is connected, and only lengthens paths, so it changes no way through.
func (b *builder) placeCode() {
	for _, f := range slices.Clone(b.flows) {
		if f.el != nil {
			b.placeOnFlow(f)
		}
	}
	for _, p := range b.parts {
		switch {
		case p.activity != nil:
		case p.inner != nil:
			p.code = b.placeAround(p.inner, p.reading)
		default:
			b.placeAt(p)
		}
	}
	b.placeAround(b.scopes[0], b.whole)
}

// addCode returns an event that is yet to be connected, or nil if it would use nothing.
func (b *builder) addCode(key, name string, el *element, s *scope, a access) *node {
	if a.isEmpty() || b.uses > maxUses {
		return nil
	}
	n := &node{key: b.keys.claim(toKey(key)), el: el, helper: true, scope: s}
	b.makeEvent(n, name, a)
	b.nodes = append(b.nodes, n)
	return n
}

func (b *builder) placeOnFlow(f *flow) {
	r, to := b.read(f.el), f.to
	key := cmp.Or(toKey(f.el.id()), f.from.key+":flow")
	if code := b.addCode(key, "On the way to "+to.el.title(), f.el, f.from.scope, r.all()); code != nil {
		f.redirect(code)
		b.link(code, to, "")
	}
}

// placeAround adds what runs as the process or a subprocess begins and ends.
func (b *builder) placeAround(s *scope, r reading) (placed []*node) {
	el := s.open.el
	if code := b.addCode(s.open.key+":code", "Entering "+el.title(), el, s, r.before); code != nil {
		b.insertAfter(s.open, code)
		placed = append(placed, code)
	}
	code := b.addCode(s.close.key+":code", "Leaving "+el.title(), el, s, r.after)
	switch {
	case code == nil:
		return placed
	case s.owner != nil:
		b.insertAfter(s.close, code)
	default:
		b.insertBefore(s.close, code)
		if len(code.in) > 1 {
			b.insertBefore(code, b.helper(code, "join", "End of "+el.title(), process.Inclusive))
		}
	}
	return append(placed, code)
}

// placeAt adds what runs at a gateway, or at an event that stays one.
func (b *builder) placeAt(p *part) {
	r := p.reading
	a := union(r.before, r.after)
	switch {
	case p.el.is("startEvent") && p.scope.owner == nil: // its form or its message gives the start values
	case p.el.is("boundaryEvent") && a.isEmpty() && r.own.writes.isEmpty() && r.own.reads.doubt == nil:
		// The flow to it has its reads. If those are unknown, an overlay needs an activity to give them for.
	default:
		a = r.all()
	}
	code := b.addCode(p.key+":code", "At "+p.el.title(), p.el, p.scope, a)
	if code == nil {
		return
	}
	p.code = []*node{code}
	if len(p.out) == 1 && p.out[0].test == nil {
		b.insertAfter(p.node, code)
		return
	}
	b.insertBefore(p.node, code) // the conditions may read what it writes
	if len(code.in) > 1 && p.gateway.Type != process.Exclusive {
		b.insertBefore(code, b.helper(p.node, "join", "Before "+p.el.title(), p.gateway.Type))
	}
}

// insertAfter has the flows that left n leave the new node next.
func (b *builder) insertAfter(n, next *node) {
	next.out, n.out = n.out, nil
	for _, f := range next.out {
		f.from = next
	}
	b.link(n, next, "")
}

// insertBefore has the flows that led to n lead to the new node first.
func (b *builder) insertBefore(n, first *node) {
	first.in, n.in = n.in, nil
	for _, f := range first.in {
		f.to = first
	}
	b.link(first, n, "")
}
