package rules

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// owed says which rules of a kept step set their fields when control passes it.
type owed int

const (
	noRules     owed = iota
	commitRules      // it committed while control was elsewhere
	allRules         // a plan has undone what they set
)

// followPlan brings the agenda and the timers in line with a plan that has just been applied.
func (r *Rules) followPlan(plan *casefile.Plan) {
	for _, id := range slices.Concat(plan.SetAgain, plan.Cleared) {
		put(&r.owed, id, allRules)
	}
	r.dropFiringsOf(plan.Affected)
	current := r.c.Recovery
	if current == nil || current.Plan != plan { // it has not moved control
		return
	}
	r.agenda.pending = slices.DeleteFunc(r.agenda.pending, func(t *triggered) bool { return t.lapsesWith(plan) })
	for _, t := range r.agenda.pending {
		if t.Incident == 0 && t.Cause != nil && slices.Contains(plan.SetAgain, *t.Cause) {
			t.Part = noSets
		}
	}
	if current.Reopens { // its timers died with it. A time that is still to come counts again.
		r.timers.running = slices.DeleteFunc(r.timers.running, func(t *timer) bool {
			return t.rule.Trigger.After != "" || !t.Due.After(plan.DecidedAt)
		})
	}
}

// dropFiringsOf takes the rules that some undone steps triggered off the agenda. A redo triggers them anew.
func (r *Rules) dropFiringsOf(undone []int) {
	r.agenda.pending = slices.DeleteFunc(r.agenda.pending, func(t *triggered) bool {
		return t.Incident == 0 && t.Cause != nil && slices.Contains(undone, *t.Cause)
	})
}

// lapsesWith reports whether a plan leaves nothing for a firing to do, although it does not undo its cause.
func (t *triggered) lapsesWith(plan *casefile.Plan) bool {
	switch {
	case t.Incident != 0: // an abort has happened, whatever is done about it
		return false
	case t.rule.FollowsCompletion():
		return true
	case t.Cause == nil:
		return false
	default:
		return plan.Remedy == recovery.Cancel || (t.Part == setsOnly && slices.Contains(plan.SetAgain, *t.Cause))
	}
}

// awaitsControl reports whether a plan has put control before the step that triggered
// a rule. Its job then waits, so that its conditions see the values of that place.
// Nothing at all is done in the name of a step that is set aside, until control has found that it stands.
func (r *Rules) awaitsControl(t *triggered) bool {
	if t.Cause != nil && t.Incident == 0 {
		if cause := r.c.Run.Step(*t.Cause); cause.IsSetAside() && cause != r.arrived {
			return true
		}
	}
	hasEnded := r.c.Ending.Completed || r.c.Ending.Cancelled
	if t.Cause == nil || t.scope != nil || t.Part == noSets || t.Incident != 0 || hasEnded {
		return false
	}
	cause := r.c.Run.Step(*t.Cause)
	return cause.InTrace() && !cause.Reached() && !cause.Floats() && cause != r.arrived
}

// Awaits implements [casefile.RulesPart]. Control comes to a floating step only in order to stop there.
func (r *Rules) Awaits(s *enact.Step) bool {
	waitsForIt := func(t *triggered) bool { return t.Cause != nil && *t.Cause == s.ID }
	return s.Floats() || r.owed[s.ID] != noRules || slices.ContainsFunc(r.agenda.immediate(), waitsForIt) || r.missed.mayFireAt(s)
}

// Pass implements [casefile.RulesPart]. It triggers the rules of a kept step again, for what they
// set and in the order of the first time: those on its start before its writes, and the others after.
func (r *Rules) Pass(s *enact.Step) {
	c := r.c
	which := r.owed[s.ID]
	if recipe := r.recipes[s.ID]; recipe != nil && which != noRules {
		r.rework(s, recipe)
		return
	}
	if tr := r.Transfers.byStep[s.ID]; tr != nil && which != noRules {
		r.Transfers.pass(tr)
		return
	}
	isWork := s.Kind == recovery.Execution && !s.IsEcho()
	if s.Kind == recovery.Execution {
		r.arrived = s
		if which == allRules {
			r.trigger(by(s, setsOnly), casefile.Payload{}, process.Trigger{Started: s.Node()})
			r.Settle()
		}
		if isWork {
			r.missed.fire(process.Trigger{Started: s.Node()}, s, casefile.Payload{})
		}
		r.arrived = nil
	}
	cells := r.cellsOf(s.Result())
	before := c.Run.SeenByRules(s, cells...)
	c.Emit(&casefile.StepsPassed{Steps: []int{s.ID}}, casefile.Payload{})
	if which != noRules && s.State == recovery.Committed && !s.Failed {
		happenings := r.modified(before, c.Run.SeenByRules(s, cells...))
		if s.Kind == recovery.Execution {
			happenings = append(happenings, process.Trigger{Committed: s.Node()})
		}
		if released := s.StartOf(); released != nil {
			happenings = append(happenings, process.Trigger{Started: released.Node()})
		}
		r.trigger(by(s, setsOnly), casefile.Payload{Before: before}, happenings...)
	}
	r.Settle()
	if isWork && s.State == recovery.Committed && !s.Failed {
		r.missed.fire(process.Trigger{Committed: s.Node()}, s, casefile.Payload{Before: before})
	}
}

// postpone leaves what the rules of a step set until control passes it.
func (r *Rules) postpone(s *enact.Step) {
	r.c.Emit(&rulesPostponed{Step: s.ID, Stop: s.Floats()}, casefile.Payload{})
}

type rulesPostponed struct {
	Step int `json:"step"`
	// Stop says that the step floats, so that control must be made to stop there.
	Stop bool `json:"stop,omitempty"`
}

func (*rulesPostponed) Type() string { return "rules.postponed" }

func (f *rulesPostponed) Apply(c *casefile.Case, _ casefile.Event) error {
	r, s := Of(c), c.Run.Step(f.Step)
	if s == nil {
		return fmt.Errorf("there is no step %d", f.Step)
	}
	put(&r.owed, f.Step, max(r.owed[f.Step], commitRules))
	if f.Stop {
		c.Run.Stops().Add(s)
	}
	return nil
}
