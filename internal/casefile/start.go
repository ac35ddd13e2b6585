package casefile

import (
	"cmp"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
)

const maxExecutions = 100_000

// Start begins an execution of a ready activity, assigned to whoever starts it.
// If an engine has started one that is nobody's yet, they get that.
func (c *Case) Start(activity string) (*Execution, error) {
	if err := c.checkSeparation(activity, c.stamp.Actor); err != nil {
		return nil, err
	}
	if e := c.runningOf(activity); e != nil && e.Assignee == "" {
		c.emit(&activityAssigned{e.about(), c.stamp.Actor}, Payload{})
		return e, nil
	}
	return c.startFor(activity, "", true)
}

// startFor starts a ready activity for a person, or else for the actor. It takes
// no resources if it is to end at once, or has them from the execution that it replaces.
func (c *Case) startFor(activity, assignee string, takesResources bool) (*Execution, error) {
	offers, _ := c.Offers()
	i := slices.IndexFunc(offers, func(o process.Offer) bool { return o.Activity == activity })
	if i < 0 {
		return nil, c.notReady(activity)
	}
	if err := c.roomForExecution(); err != nil {
		return nil, err
	}

	if takesResources {
		if err := c.takeResources(activity); err != nil {
			return nil, err
		}
	}

	started := &activityStarted{about: about{len(c.Executions) + 1, activity}, Assignee: assignee}
	if c.Driver == Engine {
		c.hurryTo(activity)
		return c.start(started)
	}
	for _, choice := range offers[i].Via {
		if decision := c.choose(choice); decision != nil {
			started.Chose = append(started.Chose, decision.ID)
		}
	}
	return c.start(started)
}

func (c *Case) roomForExecution() error {
	if len(c.Executions) >= maxExecutions {
		return problem.New(problem.LimitExceeded, "This case is at the limit of 100,000 executions.")
	}
	return nil
}

// start emits the start of an execution, with what it takes over from the one that it follows.
func (c *Case) start(started *activityStarted) (*Execution, error) {
	started.Effect = started.Execution
	if earlier := c.predecessor(started.Activity); earlier != nil {
		started.Follows = earlier.Number
		if c.asksTheSame(earlier, c.Run.Inputs(started.Activity)) {
			started.Effect = earlier.effect
		}
		if earlier.SentBackBy == nil { // the choices that it made still stand, and are now this one's
			started.Chose = append(started.Chose, earlier.chose...)
		}
	}
	c.emit(started, Payload{})
	if c.fault != nil {
		return nil, c.fault
	}
	return c.Execution(started.Execution)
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
	case slices.Contains(c.Barred(), activity):
		return problem.New(problem.NotReady, "%s cannot be undone, so it waits until the provisional values that it rests on are confirmed.", title)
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
	Chose []int `json:"chose,omitempty"`
	// Follows is the execution that was sent back or released at the same place.
	Follows int `json:"follows,omitempty"`
	// Effect is the execution whose effect key it has.
	Effect int `json:"effect"`

	// Assignee is whom a rule started it for.
	Assignee string `json:"assignee,omitempty"`

	ByEngine  bool   `json:"by_engine,omitempty"`
	Announced bool   `json:"announced,omitempty"`
	EngineID  string `json:"engine_execution,omitempty"`
	Stray     bool   `json:"stray,omitempty"`
	// Repeats is a kept execution that the engine has run again.
	Repeats int `json:"repeats,omitempty"`
}

func (*activityStarted) Type() string { return "activity.started" }

func (f *activityStarted) apply(c *Case, e Event) error {
	chose, err := c.steps(f.Chose)
	if err != nil {
		return err
	}
	started := &Execution{Assignee: cmp.Or(f.Assignee, e.Actor), StartedAt: e.OccurredAt, effect: f.Effect, chose: f.Chose, byEngine: f.ByEngine, announced: f.Announced}
	if f.Stray {
		started.Step = c.Run.StartStray(f.Activity)
	} else if started.Step, err = c.Run.Start(f.Activity, chose); err != nil {
		return err
	}
	if c.name(started, f.EngineID); f.ByEngine {
		started.Assignee = e.OnBehalfOf
	}
	if f.Repeats != 0 {
		kept, err := c.Execution(f.Repeats)
		if err != nil {
			return err
		}
		kept.replay = repeated
	}
	if c.recovery != nil && f.Follows != 0 {
		c.recovery.begun = true
	}
	if f.Follows != 0 {
		earlier, err := c.Execution(f.Follows)
		if err != nil {
			return err
		}
		c.takePlace(started, earlier)
	}
	started.lastFooting = footingOf(started, c.Run.Guesswork())
	c.Executions = append(c.Executions, started)
	c.noteChange(started.Title() + " started")
	return nil
}

type activityAssigned struct {
	about
	// Assignee is empty if anyone in the activity's group may take it.
	Assignee string `json:"assignee"`
}

func (*activityAssigned) Type() string { return "activity.assigned" }

func (f *activityAssigned) apply(c *Case, _ Event) error {
	x, err := c.running(f.Execution)
	if err == nil {
		x.Assignee = f.Assignee
	}
	return err
}
