package rules

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// WouldTrigger reports whether a signal would trigger any rule in a case with that document.
func WouldTrigger(p *process.Process, doc versioning.Values, name, data string) bool {
	return slices.ContainsFunc(p.RulesOn(process.Trigger{Signal: name}), func(rule *process.CompiledRule) bool {
		scope := scopeOf(p.Schema(), rule, doc, casefile.Payload{Signal: data})
		return rule.Trigger.After != "" || leavesBlank(rule) || rule.MayAllow(scope)
	})
}

// Signal triggers the rules on a signal. The same id again changes nothing.
func (r *Rules) Signal(id, name, data string) {
	c := r.c
	if r.taken[id] || !r.isOpen() {
		return
	}
	seq := c.Log.Seq()
	r.trigger(occasion{}, casefile.Payload{Signal: data}, process.Trigger{Signal: name})
	if c.Log.Seq() != seq {
		c.Emit(&signalReceived{id, name}, casefile.Payload{})
		c.Advance()
	}
}

type signalReceived struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func (*signalReceived) Type() string { return "signal.received" }

func (f *signalReceived) Apply(c *casefile.Case, _ casefile.Event) error {
	put(&Of(c).taken, f.ID, true)
	return nil
}
