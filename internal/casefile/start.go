package casefile

import (
	"cmp"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
)

const (
	maxExecutions = 100_000
	// maxInputs is for all the executions of a case together. Each has its own list of them in memory.
	maxInputs = 10_000_000
)

// Start is [Case.StartFor] for an activity that runs once.
func (c *Case) Start(activity string) (*Execution, error) { return c.StartFor(activity, "") }

// StartFor begins an execution of a ready activity, for one of its rows if it is for each, and assigns it to whoever
// starts it. If an engine has started one that is nobody's yet, they get that.
func (c *Case) StartFor(activity, item string) (*Execution, error) {
	actor := c.Log.Stamp.Actor
	if err := c.CheckSeparation(activity, actor); err != nil {
		return nil, err
	}
	if e := c.RunningOf(activity, item); e != nil && e.Assignee == "" {
		c.Assign(e, actor)
		return e, nil
	}
	return c.StartOffered(activity, StartOptions{Item: item})
}

// StartOptions are for a start that nobody asks for in person.
type StartOptions struct {
	// Item is the row, for an activity that is for each.
	Item string
	// Assignee is whom it is for, if not the actor.
	Assignee string
	// NoResources is for one that is to end at once, or has them from the execution that it replaces.
	NoResources bool
}

// StartOffered starts a ready activity, and makes the choices on the way to it.
func (c *Case) StartOffered(activity string, options StartOptions) (*Execution, error) {
	w, err := c.workFor(activity, options.Item)
	if err != nil {
		return nil, err
	}
	offers, _ := c.Offers()
	i := slices.IndexFunc(offers, func(o enact.Offer) bool { return o.Activity == activity })
	if i < 0 || (w.Item != "" && (!c.Run.Items().IsReady(w) || c.Run.Guesses().Endangers(w))) {
		return nil, c.notReady(w)
	}
	if err := c.RefuseIfFull(); err != nil {
		return nil, err
	}
	if !options.NoResources {
		if err := c.Resources.Take(c.Process.Activity(activity)); err != nil {
			return nil, err
		}
	}

	started := &ActivityStarted{About: About{Activity: activity, Item: w.Item}, Row: w.Row, Assignee: options.Assignee}
	if c.Driver == Engine {
		c.Engine.MoveTo(activity)
		return c.RecordStart(started, "")
	}
	for _, choice := range offers[i].Via {
		if decision := c.choose(choice); decision != nil {
			started.Chose = append(started.Chose, decision.ID)
		}
	}
	return c.RecordStart(started, "")
}

// workFor checks that an item is given if and only if the activity is for each row.
func (c *Case) workFor(activity, item string) (enact.Work, error) {
	w, n := enact.Work{Activity: activity, Item: item}, c.Process.Node(activity)
	switch {
	case n == nil || n.Activity == nil:
		return w, nil
	case c.Driver == Server && n.IsCall():
		return w, problem.New(problem.NotReady, "%s is a call, which starts by itself.", n.Title)
	case c.Driver == Engine && n.HasInstances() && (item != "" || n.Activity.Effect.IsKnown() || n.Rows != nil):
		return w, problem.New(problem.NotReady, "Only its engine knows the instances of %s, so that must start them.", n.Title)
	case n.Rows == nil && item != "":
		return w, problem.InField(problem.InvalidRequest, "item", "%s is not done for each row, so it takes no item.", n.Title)
	case n.Rows == nil:
		return w, nil
	case item == "":
		return w, problem.InField(problem.ItemRequired, "item",
			"%s is done for each row of “%s”. Say which in item.", n.Title, n.Rows.Table.Title())
	}
	row, err := n.Rows.Table.ParseRowKey(item)
	if err != nil {
		return w, problem.InField(problem.InvalidRequest, "item", "The item %v.", err)
	}
	return enact.Work{Activity: activity, Item: row.String(), Row: row.String()}, nil
}

// RefuseIfFull refuses if the case has no room for another execution.
func (c *Case) RefuseIfFull() error {
	if len(c.Executions) >= maxExecutions {
		return problem.New(problem.LimitExceeded, "This case is at the limit of 100,000 executions.")
	}
	if c.Inputs >= maxInputs {
		return problem.New(problem.LimitExceeded, "This case is at the limit of 10,000,000 inputs for all its executions. "+
			"An activity that does not declare its reads has every field and cell as an input.")
	}
	return nil
}

// RecordStart emits the start of an execution. It fills in its number, and what it takes over from the one it follows.
// Its arguments are JSON, or empty.
func (c *Case) RecordStart(started *ActivityStarted, arguments string) (*Execution, error) {
	w, payload := started.work(), Payload{Arguments: arguments}
	started.Execution = len(c.Executions) + 1
	started.Effect = started.Execution
	started.StartValues = c.Run.NextStartValues(w)
	started.CompensatesAll = !started.Echoes && c.Run.Items().CompensatesAll(w)
	if earlier := c.Kept.Predecessor(w); earlier != nil {
		started.Follows = earlier.Number
		// A start value that only the new one shows is no reason for a second effect.
		if earlier.asksTheSame(c.Run.NextInputs(w, earlier.StartValues()), payload.ArgumentsValue(), &c.Plans) {
			started.Effect = earlier.effect
		}
		if earlier.SentBackBy == nil { // the choices that it made still stand, and are now this one's
			started.Chose = append(started.Chose, earlier.chose...)
		}
	}
	c.Emit(started, payload)
	if c.Log.err != nil {
		return nil, c.Log.err
	}
	return c.Execution(started.Execution)
}

func (c *Case) notReady(w enact.Work) error {
	activity, title := w.Activity, c.Process.TitleFor(w.Activity, w.Item)
	a, running := c.Process.Activity(activity), c.RunningOf(activity, w.Item)
	isBarred := slices.Contains(c.Barred(), activity) || (c.Run.Items().IsReady(w) && c.Run.Guesses().Endangers(w))
	switch status := c.Status(); {
	case c.Ending.Cancelled:
		return c.RefuseIfCancelled()
	case a == nil:
		return problem.InField(problem.NotReady, "activity",
			"There is no activity %.80q in %s.", activity, c.Process.Definition().Title())
	case isBarred && a.Effect == process.Irreversible:
		return problem.New(problem.NotReady,
			"%s cannot be undone, so it waits until the provisional values that it rests on are confirmed.", title)
	case isBarred:
		return problem.New(problem.NotReady,
			"%s would tie irreversible work to a provisional value, so it waits until that is confirmed.", title)
	case status != Active:
		return problem.New(problem.NotReady, "%s cannot start while the case is %s.", title, status)
	case running != nil:
		return problem.New(problem.NotReady, "%s has already been started, by %s.", title, running.Assignee)
	default:
		return problem.New(problem.NotReady, "%s is not ready: the case is not at that point.", title)
	}
}

// ActivityStarted records a new execution.
type ActivityStarted struct {
	About
	// Row is the row of its table that its item stands for.
	Row string `json:"row,omitempty"`
	// Chose are the decisions that starting it made.
	Chose []int `json:"chose,omitempty"`
	// Follows is the execution that was sent back or released at the same place.
	Follows int `json:"follows,omitempty"`
	// Effect is the execution whose effect key it has.
	Effect int `json:"effect"`
	// StartValues are the fields that it reads because it shows their start values.
	StartValues []string `json:"start_values,omitempty"`

	// CompensatesAll says that it undoes every execution of the activity that it compensates.
	CompensatesAll bool `json:"compensates_all,omitempty"`
	// Assignee is whom a rule started it for.
	Assignee string `json:"assignee,omitempty"`

	// Calls says that a child does its work. TakesOver is the execution that has had that child so far, or 0.
	Calls     bool `json:"calls,omitempty"`
	TakesOver int  `json:"takes_over,omitempty"`
	// Bare says that the effects which were built on that one have left the trace with it.
	Bare bool `json:"bare,omitempty"`

	ByEngine bool `json:"by_engine,omitempty"`
	// Asked says that the engine asked before it ran.
	Asked    bool   `json:"announced,omitempty"`
	EngineID string `json:"engine_execution,omitempty"`
	Stray    bool   `json:"stray,omitempty"`
	// NoEffect marks an event that the definition lacks.
	NoEffect bool `json:"no_effect,omitempty"`
	// Unreported marks an event with an effect that the engine went past without a word.
	Unreported bool `json:"unreported,omitempty"`
	// Repeats is a kept execution that the engine has run again.
	Repeats int `json:"repeats,omitempty"`
	// Echoes says that it came to the same outputs, so that only its effect is new.
	Echoes bool `json:"echoes,omitempty"`
}

func (f *ActivityStarted) work() enact.Work {
	return enact.Work{Activity: f.Activity, Item: f.Item, Row: f.Row}
}

func (f *ActivityStarted) addStep(c *Case, chose []*enact.Step) (*enact.Step, error) {
	switch {
	case f.Item != "" && c.Driver == Engine:
		return c.Run.Items().StartInstance(f.work()), nil
	case f.Item != "":
		return c.Run.Items().StartRow(f.work())
	case f.Stray:
		return c.Run.StartStray(f.Activity), nil
	default:
		return c.Run.Start(f.Activity, chose)
	}
}

// Type implements [Fact].
func (*ActivityStarted) Type() string { return "activity.started" }

// Apply implements [Fact].
func (f *ActivityStarted) Apply(c *Case, e Event) error {
	chose, err := c.Run.StepsWith(f.Chose)
	if err != nil {
		return err
	}
	var repeated *Execution
	if f.Repeats != 0 || f.Echoes {
		if repeated, err = c.Execution(f.Repeats); err != nil {
			return err
		}
	}
	x := &Execution{Assignee: cmp.Or(f.Assignee, e.Actor), StartedAt: e.OccurredAt, effect: f.Effect, chose: f.Chose}
	if f.ByEngine {
		x.Assignee = e.OnBehalfOf
	}
	if x.Step, err = f.addStep(c, chose); err != nil {
		return err
	}
	x.Arguments = e.Payload.ArgumentsValue()
	c.Run.ShowStartValues(x.Step, f.StartValues)
	if f.Calls {
		if err := c.Calls.begin(x, f.TakesOver, f.Bare); err != nil {
			return err
		}
	}
	if f.NoEffect {
		x.DenyEffect()
	}
	if f.Unreported {
		x.MarkUnreported()
	}
	if f.CompensatesAll {
		c.Run.Items().CompensateAll(x.Step)
	}
	if f.Echoes {
		x.Echo(repeated.Step)
	}
	if f.Follows != 0 {
		earlier, err := c.Execution(f.Follows)
		if err != nil {
			return err
		}
		c.vacancies.fill(earlier)
		x.follow(earlier, c.Run)
		if c.Recovery != nil {
			c.Recovery.Begun = true
		}
	}
	x.lastMarks = x.marksIn(c.Run.Guesses().Guesswork())
	c.Executions = append(c.Executions, x)
	c.Inputs += len(x.Inputs)
	return nil
}

// ActivityOvertaken records an execution of an engine's old run that was first heard of after the plan.
type ActivityOvertaken struct {
	About
	EngineID string `json:"engine_execution,omitempty"`
	NoEffect bool   `json:"no_effect,omitempty"`
}

// Type implements [Fact].
func (*ActivityOvertaken) Type() string { return "activity.overtaken" }

// Apply implements [Fact].
func (f *ActivityOvertaken) Apply(c *Case, e Event) error {
	s := c.Run.StartCancelled(enact.Work{Activity: f.Activity, Item: f.Item})
	if f.NoEffect {
		s.DenyEffect()
	}
	c.Executions = append(c.Executions, &Execution{
		Step:     s,
		Assignee: e.OnBehalfOf, StartedAt: e.OccurredAt, EndedAt: e.OccurredAt,
		SentBackBy: c.Plans.LastApplied, SentBackFor: "It belonged to the run that had been overtaken.",
		effect: f.Execution,
	})
	return nil
}

// Assign gives a started execution to a person or, if that is empty, back to its group.
func (c *Case) Assign(e *Execution, person string) {
	c.Emit(&activityAssigned{e.About(), person}, Payload{})
}

type activityAssigned struct {
	About
	Assignee string `json:"assignee"`
}

func (*activityAssigned) Type() string { return "activity.assigned" }

func (f *activityAssigned) Apply(c *Case, _ Event) error {
	x, err := c.Running(f.Execution)
	if err != nil {
		return err
	}
	if x.Assignee != f.Assignee {
		c.Run.Items().Stir(x.Step)
		x.Assignee = f.Assignee
	}
	return nil
}
