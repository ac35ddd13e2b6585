package casefile

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Advance does all that needs nobody: it passes through kept steps, makes the
// decisions that guards can make, starts calls, and completes the case. The
// first two go on in a halted case too, since they start no work.
func (c *Case) Advance() {
	defer c.Rules.SetClocks()
	for c.Log.err == nil && !c.Ending.Cancelled {
		c.Kept.Pass()
		if c.Driver == Server && !c.Kept.AwaitsPerson() { // else what happens next is for an engine or a person to say
			if verdict, found := c.Run.NextDecision(); found {
				c.decide(verdict)
				continue
			}
			if listing, unsure, found := c.Run.Items().NextListing(); found {
				c.Kept.List(listing)
				c.askAboutRows(listing.Activity, unsure)
				continue
			}
		}
		if c.MayGoOn() && !c.Recovery.Ready {
			c.Emit(&recoveryReady{c.Recovery.Plan.Number}, Payload{})
		}
		if c.Calls.startDue() {
			continue
		}
		c.conclude()
		return
	}
}

func (c *Case) decide(v enact.Verdict) {
	decision := &DecisionMade{Gateway: v.Gateway, Flows: v.Flows}
	c.RecordDecision(decision)
	switch title := c.Process.Title(v.Gateway); {
	case v.Endless:
		c.Raise(Finding{
			Code: EndlessLoop, Step: decision.step,
			Reason: fmt.Sprintf("The loop through “%s” has no activity that could end it.", title),
		})
	case v.Doubt != nil:
		c.Raise(Finding{
			Code: NoFlow, Step: decision.step,
			Reason: fmt.Sprintf("No flow is taken at “%s”, because %v.", title, v.Doubt),
		})
	case len(v.Flows) == 0:
		c.Raise(Finding{
			Code: NoFlow, Step: decision.step,
			Reason: fmt.Sprintf("No condition holds at “%s”, and it has no default flow.", title),
		})
	}
}

// conclude completes a case that has nothing left to do, and opens an incident
// on one that would otherwise wait for ever.
func (c *Case) conclude() {
	if c.Status() != Active {
		return
	}
	if c.Driver == Engine {
		if c.Ending.isEngineDone && len(c.Run.Guesses().Deferred()) == 0 {
			c.Emit(&CaseCompleted{}, Payload{})
		}
		return
	}
	if join, found := c.Run.Deadlock(); found {
		reason := fmt.Sprintf("“%s” waits for a flow that nothing can reach any more.", c.Process.Title(join))
		c.Raise(Finding{Code: Deadlock, Reason: reason})
		return
	}
	if !c.Run.Ended() || slices.ContainsFunc(c.Run.Running(), func(s *enact.Step) bool { return !s.IsSetAside() }) {
		return
	}
	c.Kept.UndoSetAside(c.Run.Aside().Steps(), "The new run ended without coming to it.")
	if len(c.Run.Guesses().Deferred()) > 0 {
		return
	}
	for _, s := range c.Run.Unreached() {
		wasRaised := func(in *Incident) bool { return in.Step == s && in.Is(NotReached) }
		if s.Kind == recovery.Execution && !slices.ContainsFunc(c.Incidents.All, wasRaised) {
			reason := fmt.Sprintf("%s was kept, but the new run ended without coming to it.", s.Title())
			c.Raise(Finding{Code: NotReached, Step: s, Reason: reason})
		}
	}
	if c.Status() == Active {
		c.Emit(&CaseCompleted{}, Payload{})
	}
}

// Choose takes the flow from a gateway with no guards to the node to. It is for
// a branch on which no activity comes first; any other is taken by starting one.
func (c *Case) Choose(gateway, to string) error {
	if err := c.RefuseIfCancelled(); err != nil {
		return err
	}
	_, choices := c.Offers()
	i := slices.IndexFunc(choices, func(choice enact.Choice) bool { return choice.Gateway == gateway && choice.To == to })
	if i < 0 {
		return problem.New(problem.NotReady, "The case is not waiting for a choice from %.80q to %.80q.", gateway, to)
	}
	c.choose(choices[i])
	return nil
}

// choose returns nil only if the log has an error.
func (c *Case) choose(choice enact.Choice) *enact.Step {
	decision := &DecisionMade{Gateway: choice.Gateway, Flows: []string{choice.Flow}}
	c.RecordDecision(decision)
	c.Advance()
	return decision.step
}

// RecordDecision emits a decision, and undoes what was set aside on the branches that it no longer takes.
func (c *Case) RecordDecision(decision *DecisionMade) {
	c.Emit(decision, Payload{})
	if c.Log.err != nil {
		return
	}
	if stranded := c.Run.Aside().StrandedBy(decision.step); len(stranded) > 0 {
		c.Kept.UndoSetAside(stranded, otherBranch(decision.step))
	}
}

// DecisionMade records the way that control took at a gateway.
type DecisionMade struct {
	Gateway string `json:"gateway"`
	// Flows are the keys of the gateway's edges. None means that it is stuck.
	Flows []string `json:"taken"`
	// Unexplained marks an engine's decision that the guards do not account for.
	Unexplained bool `json:"unexplained,omitempty"`
	// Reads are what its conditions read, and are nil unless an engine has said.
	Reads []string `json:"reads,omitzero"`

	step *enact.Step // set by Apply
}

// Type implements [Fact].
func (*DecisionMade) Type() string { return "decision.made" }

// Apply implements [Fact].
func (f *DecisionMade) Apply(c *Case, _ Event) (err error) {
	f.step, err = c.Run.Decide(f.Gateway, f.Flows, f.Unexplained)
	if err == nil && f.Reads != nil {
		c.Run.Reports().DecisionReads(f.step, f.Reads)
	}
	return err
}
