package processtest

import (
	"fmt"

	"github.com/backstitch-bpm/backstitch/process"
)

// addWithRule adds an activity after which a rule may copy one field to another,
// or take it to the next value, which shows if the rule takes effect twice.
func (g *generator) addWithRule(a process.Activity, s scope) block {
	when, from, to := g.guard(s), g.one(s.readable), g.one(s.writable)
	next, source := g.between(0, 1) == 0, from
	if next {
		from, source = to, fmt.Sprintf("%s == %d ? 0 : %[1]s + 1", to, Range-1)
	}
	g.Definition.Rules = append(g.Definition.Rules, process.Rule{
		Key: g.name("rule"), Trigger: process.Trigger{Committed: a.Key}, When: when.String(),
		Do: []process.Action{{Set: map[string]string{to: source}}},
	})
	plain := g.add(a)
	return block{a.Key, a.Key, func(r *cleanRun) {
		if plain.run(r); !r.holds(when) {
			return
		}
		if v, set := r.stored[from]; set && next {
			r.stored[to] = (v + 1) % Range
		} else if set {
			r.stored[to] = v
		} else {
			delete(r.stored, to)
		}
	}}
}
