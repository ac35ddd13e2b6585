package casefile

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// advance does all that needs nobody: it passes through kept steps, makes the
// decisions that guards can make, and completes the case. It goes on in a
// halted case too, since none of this starts any work.
func (c *Case) advance() {
	defer c.setClocks()
	for c.fault == nil && !c.cancelled {
		c.passKeptSteps(patient)
		if c.Driver == Engine { // what happens next is for it to say
			if c.announce(); c.finishing && c.Status() == Active && len(c.Run.Deferred()) == 0 {
				c.emit(&caseCompleted{}, Payload{})
			}
			return
		}
		verdict, found := c.Run.NextDecision()
		if !found {
			c.announce()
			c.conclude()
			return
		}
		c.decide(verdict)
	}
}

// pace says whether control waits among kept steps for the rules that set fields there.
type pace int

const (
	patient pace = iota
	hurried      // something beyond them has happened already
)

// passKeptSteps records a whole stretch of kept steps in one event. A stretch
// ends at a step whose rules must set their fields again.
func (c *Case) passKeptSteps(p pace) {
	for again := true; again && c.fault == nil; {
		var passed stepsPassed
		var afterward []func()
		again = false
		for !again && c.fault == nil {
			s := c.Run.NextKept(p == patient && c.awaitsSets())
			if s == nil {
				break
			}
			if drift := c.Run.Drift(s); len(drift) > 0 {
				afterward = append(afterward, func() { c.doubt(s, drift) })
			}
			if which := c.toRefire[s.ID]; which != noRules {
				again = true
				before := c.Run.DocumentBefore(s)
				afterward = append(afterward, func() { c.refire(s, which, before) })
			}
			passed.Steps, c.fault = append(passed.Steps, s.ID), c.Run.Pass(s)
		}
		if len(passed.Steps) > 0 {
			c.emit(&passed, Payload{})
		}
		for _, do := range afterward {
			do()
		}
	}
	if p == hurried || !c.awaitsSets() {
		c.doubtMisreads()
	}
}

// doubtMisreads opens an incident, once, on each write that was worked out from values which a redo has replaced.
func (c *Case) doubtMisreads() {
	for _, s := range c.Run.Misreads() {
		if !slices.ContainsFunc(c.Incidents, func(in *Incident) bool { return in.Blamed == s }) {
			c.blame(s, codeInputsChanged, s.Writes().Keys(), Payload{Note: fmt.Sprintf(
				"During a recovery, %s set fields from values that have since been worked out again.", s.Title())})
		}
	}
}

// doubt opens an incident on a kept step if any of the fields that it read have drifted.
func (c *Case) doubt(s *process.Step, drift []string) {
	if len(drift) > 0 {
		c.openIncident(s, codeInputsChanged, drift, fmt.Sprintf("%s was kept, but a value that it read has changed in a way that no plan foresaw.", s.Title()))
	}
}

func (c *Case) decide(v process.Verdict) {
	decision := &decisionMade{Gateway: v.Gateway, Flows: v.Flows}
	c.emit(decision, Payload{})
	switch title := c.Process.Title(v.Gateway); {
	case v.Endless:
		c.openIncident(decision.step, codeEndlessLoop, nil, fmt.Sprintf("The loop through “%s” has no activity that could end it.", title))
	case len(v.Flows) == 0:
		c.openIncident(decision.step, codeNoFlow, nil, fmt.Sprintf("No condition holds at “%s”, and it has no default flow.", title))
	}
}

// conclude completes a case that has nothing left to do, and opens an incident
// on one that would otherwise wait for ever.
func (c *Case) conclude() {
	if c.Status() != Active {
		return
	}
	if join, found := c.Run.Deadlock(); found {
		c.openIncident(nil, codeDeadlock, nil, fmt.Sprintf("“%s” waits for a flow that nothing can reach any more.", c.Process.Title(join)))
		return
	}
	if !c.Run.Ended() || len(c.Run.Running()) > 0 || len(c.Run.Deferred()) > 0 {
		return
	}
	for _, s := range c.Run.Unreached() {
		raised := func(in *Incident) bool { return in.Step == s && in.Code == codeNotReached }
		if s.Kind == process.Execution && !slices.ContainsFunc(c.Incidents, raised) {
			c.openIncident(s, codeNotReached, nil, fmt.Sprintf("%s was kept, but the new run ended without coming to it.", s.Title()))
		}
	}
	if c.Status() == Active {
		c.emit(&caseCompleted{}, Payload{})
	}
}

type decisionMade struct {
	Gateway string `json:"gateway"`
	// Flows are indexes into the definition's flows. None means that the gateway is stuck.
	Flows []int `json:"flows"`
	// Unexplained marks an engine's decision that the guards do not account for.
	Unexplained bool `json:"unexplained,omitempty"`

	step *process.Step // set by apply
}

func (*decisionMade) Type() string { return "decision.made" }

func (f *decisionMade) apply(c *Case, _ Event) (err error) {
	f.step, err = c.Run.Decide(f.Gateway, f.Flows, f.Unexplained)
	return err
}

type stepsPassed struct {
	Steps []int `json:"steps"`
}

func (*stepsPassed) Type() string { return "steps.passed" }

func (f *stepsPassed) apply(c *Case, e Event) error {
	steps, err := c.steps(f.Steps)
	if err != nil {
		return err
	}
	for _, s := range steps {
		delete(c.toRefire, s.ID)
		if err := c.Run.Pass(s); err != nil {
			return err
		}
	}
	// Parallel arms that write one field may be passed in another order than before.
	if c.applied != nil {
		c.addVersionIfChanged(e, Version{Plan: c.applied.Number}, 0)
	}
	return nil
}

func (c *Case) steps(ids []int) ([]*process.Step, error) {
	steps := make([]*process.Step, len(ids))
	for i, id := range ids {
		if steps[i] = c.Run.Step(id); steps[i] == nil {
			return nil, fmt.Errorf("there is no step %d", id)
		}
	}
	return steps, nil
}

func stepIDs(steps []*process.Step) []int {
	var ids []int
	for _, s := range steps {
		ids = append(ids, s.ID)
	}
	return ids
}
