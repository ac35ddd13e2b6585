package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const maxExecutions = 100_000

// Start begins an execution of a ready activity, assigned to whoever starts it.
func (c *Case) Start(activity string) (*Execution, error) {
	offers, _ := c.Offers()
	i := slices.IndexFunc(offers, func(o process.Offer) bool { return o.Activity == activity })
	if i < 0 {
		return nil, c.notReady(activity)
	}
	if len(c.Executions) >= maxExecutions {
		return nil, problem.New(problem.LimitExceeded, "This case is at the limit of 100,000 executions.")
	}

	started := &activityStarted{about: about{len(c.Executions) + 1, activity}}
	for _, choice := range offers[i].Via {
		if decision := c.choose(choice); decision != nil {
			started.Chose = append(started.Chose, decision.ID)
		}
	}
	started.Effect = started.Execution
	if earlier := c.ToRedo(activity); earlier != nil {
		started.RedoOf = earlier.Number
		if earlier.isRetriedWith(c.Run.Inputs(activity)) {
			started.Effect = earlier.effect
		}
	}
	c.emit(started, Payload{})
	if c.fault != nil {
		return nil, c.fault
	}
	return c.Execution(started.Execution)
}

// ToRedo returns the execution that the activity's next one will do again, or nil.
func (c *Case) ToRedo(activity string) *Execution {
	if waiting := c.toRedo[activity]; len(waiting) > 0 {
		return waiting[0]
	}
	return nil
}

// isRetriedWith reports whether doing e again with these inputs asks for the
// same effect, and so keeps its key. Once an effect has been compensated it is
// not the same: a bank would answer with the payment that it has refunded.
func (e *Execution) isRetriedWith(inputs versioning.Values) bool {
	if e.State != process.Aborted || (e.Compensation != nil && e.Compensation.Result == Done) {
		return false
	}
	return e.SentBackBy.Remedy == recovery.Retry || len(versioning.Diff(e.Inputs, inputs)) == 0
}

// Choose takes the flow from a gateway with no guards to the node to. It is for
// a branch on which no activity comes first; any other is taken by starting one.
func (c *Case) Choose(gateway, to string) error {
	_, choices := c.Offers()
	i := slices.IndexFunc(choices, func(choice process.Choice) bool { return choice.Gateway == gateway && choice.To == to })
	if i < 0 {
		if err := c.refuseIfCancelled(); err != nil {
			return err
		}
		return problem.New(problem.NotReady, "The case is not waiting for a choice from %.80q to %.80q.", gateway, to)
	}
	c.choose(choices[i])
	return nil
}

func (c *Case) choose(choice process.Choice) *process.Step {
	decision := &decisionMade{Gateway: choice.Gateway, Flows: []int{choice.Flow}}
	c.emit(decision, Payload{})
	c.advance()
	return decision.step
}

func (c *Case) notReady(activity string) error {
	title := c.Process.Title(activity)
	switch status := c.Status(); {
	case c.cancelled:
		return c.refuseIfCancelled()
	case c.Process.Activity(activity) == nil:
		return problem.InField(problem.NotReady, "activity", "There is no activity %.80q in %s.", activity, c.Process.Definition().Title())
	case status != Active:
		return problem.New(problem.NotReady, "%s cannot start while the case is %s.", title, status)
	}
	for _, s := range c.Run.Running() {
		if s.Node() == activity {
			return problem.New(problem.NotReady, "%s has already been started, by %s.", title, c.Executions[s.Number-1].Assignee)
		}
	}
	return problem.New(problem.NotReady, "%s is not ready: the case is not at that point.", title)
}

type activityStarted struct {
	about
	// Chose are the decisions that starting it made.
	Chose  []int `json:"chose,omitempty"`
	RedoOf int   `json:"redo_of,omitempty"`
	// Effect is the execution whose effect key it has.
	Effect int `json:"effect"`
}

func (*activityStarted) Type() string { return "activity.started" }

func (f *activityStarted) apply(c *Case, e Event) error {
	chose, err := c.steps(f.Chose)
	if err != nil {
		return err
	}
	step, err := c.Run.Start(f.Activity, chose)
	if err != nil {
		return err
	}
	started := &Execution{Step: step, Assignee: e.Actor, StartedAt: e.OccurredAt, effect: f.Effect}
	if f.RedoOf != 0 {
		if started.RedoOf, err = c.Execution(f.RedoOf); err != nil {
			return err
		}
		c.toRedo[f.Activity] = slices.DeleteFunc(c.toRedo[f.Activity], func(x *Execution) bool { return x == started.RedoOf })
	}
	c.Executions = append(c.Executions, started)
	c.noteChange(step.Title() + " started")
	return nil
}
