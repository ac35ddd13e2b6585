package casefile

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
)

// Kept is the part of a case that takes control through the work which plans have kept, and judges what they set aside.
type Kept struct {
	c *Case
	// engineWaitsMidRun says that its engine asks before every activity, and takes compensations while it runs.
	engineWaitsMidRun bool
	rehearsal         *rehearsal
}

// Pass takes control through the kept steps that it can come to with no work in between.
// Those that are set aside it passes if they stand, and else undoes.
func (k *Kept) Pass() {
	c := k.c
	c.Rules.Settle()
	for s := k.next(); s != nil && c.Log.err == nil; s = k.next() {
		switch objection := c.Run.Aside().Judge(s); {
		case objection != nil:
			k.uphold(objection)
		case c.Rules.Awaits(s):
			k.StopAt(s)
		default:
			k.passStretch()
		}
	}
	if !k.AwaitsPerson() && c.Log.err == nil {
		k.UndoSetAside(c.Run.Aside().OutOfReach(), notOnTheWay)
	}
	for _, s := range c.Run.Misreads() {
		if !slices.ContainsFunc(c.Incidents.All, func(in *Incident) bool { return in.Blamed == s }) {
			reason := fmt.Sprintf(
				"During a recovery, %s set fields from values that have since been worked out again.", s.Title())
			c.Raise(Finding{Code: InputsChanged, Blamed: s, Suspects: s.Writes().Keys(), Reason: reason})
		}
	}
}

func (k *Kept) next() *enact.Step { return k.c.Run.NextKept(k.AwaitsPerson()) }

// passStretch records, in one event, all the kept steps up to one at which there is something to work out or undo.
// Each must be passed before the next is known, which is harmless: the event passes them again.
func (k *Kept) passStretch() {
	c := k.c
	var passed StepsPassed
	var doubts []Finding
	for s := k.next(); s != nil && !c.Rules.Awaits(s) && c.Run.Aside().Judge(s) == nil; s = k.next() {
		doubts = append(doubts, k.Doubts(s)...)
		passed.Steps = append(passed.Steps, s.ID)
		if err := c.Run.Pass(s); err != nil {
			c.Log.err = err
			return
		}
	}
	c.Emit(&passed, Payload{})
	c.Raise(doubts...)
}

// StopAt takes control through a kept step at which the rules have something to work out.
func (k *Kept) StopAt(s *enact.Step) {
	doubts := k.Doubts(s)
	k.c.Rules.Pass(s)
	k.c.Raise(doubts...)
}

// Doubts returns the reasons not to trust kept work as control arrives at a step.
func (k *Kept) Doubts(s *enact.Step) (doubts []Finding) {
	if drift := k.c.Run.Drift(s); len(drift) > 0 {
		reason := fmt.Sprintf(
			"%s was kept, but a value that it read has changed in a way that no plan foresaw.", s.Title())
		doubts = append(doubts, Finding{Code: InputsChanged, Step: s, Suspects: drift, Reason: reason})
		doubts = slices.DeleteFunc(doubts, k.c.Incidents.wasFound) // it has just returned from being set aside
	}
	if early := s.OvertakenBy(); early != nil {
		reason := fmt.Sprintf("The engine came to %s before the fields from %s had been worked out again, "+
			"although it came after them the first time.", early.Title(), s.Title())
		doubts = append(doubts, Finding{Code: InputsChanged, Step: early, Reason: reason})
	}
	return doubts
}

// StepsPassed records that control went through kept steps.
type StepsPassed struct {
	Steps []int `json:"steps"`
}

// Type implements [Fact].
func (*StepsPassed) Type() string { return "steps.passed" }

// Apply implements [Fact].
func (f *StepsPassed) Apply(c *Case, e Event) error {
	steps, err := c.Run.StepsWith(f.Steps)
	if err != nil {
		return err
	}
	for _, s := range steps {
		if err := c.Run.Pass(s); err != nil {
			return err
		}
	}
	c.Kept.letStand(steps, "", e)
	// Outputs that were set aside return, and arms that write one field may be passed in another order than before.
	if plan := c.Plans.LastApplied; plan != nil {
		c.Versions.addIfPassingChanged(c.Run, e, Version{Plan: plan.Number}, steps)
	}
	return nil
}
