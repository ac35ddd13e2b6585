package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// refire triggers again, for what they set, the rules of a kept step that
// control has just passed. before is the document as control knew it until then.
func (c *Case) refire(s *process.Step, before versioning.Values) {
	happenings := []process.Trigger{{Case: "started"}}
	if s.Kind == process.Execution {
		happenings = []process.Trigger{{Started: s.Node()}}
		if s.State == process.Committed {
			happenings = append(append(happenings, c.modifiedSince(before)...), process.Trigger{Committed: s.Node()})
		}
	}
	c.trigger(happenings, occasion{Cause: new(s.ID), Part: setsOnly}, Payload{Before: before})
}

// awaitsSets reports whether a rule is yet to set fields where control now is.
// Control then passes no kept execution, so that the write lands where it did the first time.
func (c *Case) awaitsSets() bool {
	return c.Driver == Server && slices.ContainsFunc(c.pending, func(f *ruleTriggered) bool {
		return f.Part != noSets && f.Cause != nil && c.Run.Step(*f.Cause).Reached() && len(c.Process.Rule(f.Rule).Sets()) > 0
	})
}

// rulesPostponed leaves what a step's rules set until control passes it.
type rulesPostponed struct {
	Step int `json:"step"`
}

func (*rulesPostponed) Type() string { return "rules.postponed" }

func (f *rulesPostponed) apply(c *Case, _ Event) error {
	c.toRefire[f.Step] = true
	return nil
}
