package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// refiring says which rules of a kept step set their fields when control passes it.
type refiring int

const (
	noRules     refiring = iota
	commitRules          // it committed while control was elsewhere
	allRules             // a plan has undone what they set
)

// refire triggers again, for what they set, the rules of a kept step that
// control has just passed. before is the document as control knew it until then.
func (c *Case) refire(s *process.Step, which refiring, before versioning.Values) {
	var happenings []process.Trigger
	if s.Kind == process.Origin {
		happenings = []process.Trigger{{Case: "started"}}
	} else if which == allRules {
		happenings = []process.Trigger{{Started: s.Node()}}
	}
	if s.Kind == process.Execution && s.State == process.Committed {
		happenings = append(append(happenings, modified(before, c.Run.DocumentForRules())...), process.Trigger{Committed: s.Node()})
	}
	c.trigger(happenings, occasion{Cause: new(s.ID), Part: setsOnly}, Payload{Before: before})
}

// overtakeRules brings the rules that have yet to fire in line with a plan that
// moves control. Those of the work that it takes back lapse, since the redo sets
// them off anew. Those of a step that it refires leave their fields to that.
func (c *Case) overtakeRules(plan *Plan) {
	var left []*ruleTriggered
	for _, f := range c.pending {
		refired := f.Cause != nil && slices.Contains(plan.Refire, *f.Cause)
		switch {
		case f.Incident != 0: // an abort has happened, whatever is done about it
		case c.Process.Rule(f.Rule).FollowsCompletion(),
			f.Cause != nil && (plan.Remedy == recovery.Cancel || slices.Contains(plan.Affected, *f.Cause)),
			refired && f.Part == setsOnly:
			continue
		case refired:
			f = new(*f) // an order may be reading the old one
			f.Part = noSets
		}
		left = append(left, f)
	}
	c.pending = left

	if c.completed { // its timers died with it. A time that is still to come counts again.
		c.timers = slices.DeleteFunc(c.timers, func(t *timerSet) bool {
			return c.Process.Rule(t.Rule).Trigger.After != "" || !t.Due.After(plan.DecidedAt)
		})
	}
}

// awaitsControl reports whether a plan has put control before the step that
// triggered a rule. The rule then waits, so that it sees and sets the values of that place.
func (c *Case) awaitsControl(f *ruleTriggered) bool {
	if f.Cause == nil || f.Part == noSets || f.Incident != 0 || c.completed || c.cancelled {
		return false
	}
	cause := c.Run.Step(*f.Cause)
	return cause.InTrace() && !cause.Reached()
}

// awaitsSets reports whether a rule is yet to set fields where control now is.
// Control then passes no kept execution, so that the write lands where it did the first time.
func (c *Case) awaitsSets() bool {
	return slices.ContainsFunc(c.pending, func(f *ruleTriggered) bool {
		return f.Part != noSets && f.Incident == 0 && f.Cause != nil && c.Run.Step(*f.Cause).Reached() && len(c.Process.Rule(f.Rule).Sets()) > 0
	})
}

// isHeld reports whether an engine's recovery waits for such a rule: one that is
// part of the kept work, or has kept work ahead. At other times an engine is not kept waiting.
func (c *Case) isHeld() bool {
	return c.Driver == Engine && c.awaitsSets() &&
		(slices.ContainsFunc(c.pending, func(f *ruleTriggered) bool { return f.Part == setsOnly && !c.awaitsControl(f) }) ||
			slices.ContainsFunc(c.Run.Unreached(), func(s *process.Step) bool { return s.Kind == process.Execution }))
}

// rulesPostponed leaves what the rules on a commit set until control passes its step.
type rulesPostponed struct {
	Step int `json:"step"`
}

func (*rulesPostponed) Type() string { return "rules.postponed" }

func (f *rulesPostponed) apply(c *Case, _ Event) error {
	c.toRefire[f.Step] = max(c.toRefire[f.Step], commitRules)
	return nil
}
