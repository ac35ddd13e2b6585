package processtest

import "github.com/backstitch-bpm/backstitch/process"

// addWithRule adds an activity after which a rule may copy one field to another.
// An activity must follow it: a gateway would decide before the rule has fired.
func (g *generator) addWithRule(a process.Activity, s scope) block {
	when, from, to := g.guard(s), g.one(s.readable), g.one(s.writable)
	g.Definition.Rules = append(g.Definition.Rules, process.Rule{
		Key: g.name("rule"), Trigger: process.Trigger{Committed: a.Key}, When: when.String(),
		Do: []process.Action{{Set: map[string]string{to: from}}},
	})
	plain := g.add(a)
	return block{a.Key, a.Key, func(r *cleanRun) {
		if plain.run(r); !r.holds(when) {
			return
		}
		if v, set := r.stored[from]; set {
			r.stored[to] = v
		} else {
			delete(r.stored, to)
		}
	}}
}
