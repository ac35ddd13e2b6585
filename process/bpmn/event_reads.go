package bpmn

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// addWaitsToFlows has a decision among events read what each of them does.
// With a longer timer, another event may have come first.
func (b *builder) addWaitsToFlows() {
	for _, n := range b.nodes {
		isGuarded := slices.ContainsFunc(n.out, func(f *flow) bool { return f.When != "" })
		if n.gateway.Type != process.Exclusive || isGuarded {
			continue
		}
		for _, f := range n.out {
			if f.awaited != nil {
				reads := b.readsOfWait(f.awaited)
				f.ReadsMore = f.ReadsMore || reads.doubt != nil || b.uses > maxUses
				if b.uses <= maxUses {
					f.Reads = distinct(slices.Concat(f.Reads, reads.names))
				}
			}
		}
	}
}

// readsOfWait returns what an event's timer, correlation key or condition reads.
func (b *builder) readsOfWait(event *part) set {
	key := event.key
	if event.code != nil {
		key = event.code[0].key
	}
	if given := b.overlay.Activities[key].Reads; given != nil && (event.activity != nil || event.code != nil) {
		return set{names: given}
	}
	if b.uses > maxUses {
		return set{}
	}
	return b.inScope(event.scope, event.reading.own).reads
}
