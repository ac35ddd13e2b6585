package casefile

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// hookStarted answers an engine that is about to run an activity.
func (c *Case) hookStarted(h Hook) (Reply, error) {
	known := c.byEngineID[h.Execution]
	switch status := c.Status(); {
	case known != nil && known.State == process.Started:
		return Reply{Action: Run, Execution: known, Values: known.Inputs}, nil
	case known != nil && known.State == process.Committed:
		if known.Skipped && !known.reusedByName && known.EngineID == h.Execution {
			c.replay(known, h.Execution)
		}
		return Reply{Action: Reuse, Execution: known, Values: known.Writes(), Note: "That execution has already committed."}, nil
	case known != nil && known.State != process.Aborted: // its outputs must not come back
		return Reply{Action: Reuse, Execution: known, Note: fmt.Sprintf("That execution is %s. A new run needs a new id.", known.State)}, nil
	case known != nil && (!known.announced || known.retry != nil): // not a retry under the same id, but a start that came late
		return Reply{Action: Wait, Execution: known, Note: "That execution has already aborted. A new run needs a new id."}, nil
	case c.cancelled:
		return Reply{}, c.refuseIfCancelled()
	case status != Active && status != Completed:
		return Reply{Action: Wait, Note: fmt.Sprintf("The case is %s.", status)}, nil
	}
	if err := c.roomForExecution(); err != nil {
		return Reply{}, err
	}

	e, placed := c.runningFor(h), false
	if e == nil || e.byEngine { // else a person has started it here
		e, placed = c.locate(h.Activity, patient)
	}
	if c.isHeld() {
		return Reply{Action: Wait, Note: "A rule is yet to set its fields."}, nil
	}
	if e != nil && e.Floats() && !e.Reached() && !slices.ContainsFunc(c.Incidents, func(in *Incident) bool { return in.Step == e.Step }) {
		c.doubt(e.Step, c.Run.Drift(e.Step))
	}
	switch {
	case len(c.Open) > 0: // a kept step on the way has come into doubt
		return Reply{Action: Wait, Note: "The case is halted."}, nil
	case e == nil && c.Run.Guesswork().Bars(h.Activity):
		return Reply{Action: Wait, Note: "It cannot be undone, and rests on a provisional value that is yet to be confirmed."}, nil
	case e == nil:
		if err := c.takeResources(h.Activity); err != nil {
			return Reply{Action: Wait, Note: err.Error()}, nil //nolint:nilerr // to an engine, busy means wait
		}
		if e = c.startForEngine(h, placed); e == nil {
			return Reply{}, c.fault
		}
	case e.State == process.Started && e.Activity().HasEffect() && e.EngineID != "":
		return Reply{Action: Wait, Execution: e, Note: "An earlier run of it is kept and has not ended. Running it again could repeat its effect."}, nil
	default:
		c.replay(e, h.Execution)
	}
	if e.State == process.Committed {
		return Reply{Action: Reuse, Execution: e, Values: e.Writes()}, nil
	}
	return Reply{Action: Run, Execution: e, Values: e.Inputs}, nil
}

// locate works out what an engine's run of an activity is, and follows in the
// graph as far as that takes. It returns the execution that the run stands for
// if there is one already, and otherwise whether control now rests at the activity.
// If it is patient, it gives up where control is held.
func (c *Case) locate(activity string, p pace) (e *Execution, placed bool) {
	if c.passKeptSteps(p); p == patient && c.isHeld() {
		return nil, false
	}
	if e := c.nextReplay(activity); e != nil && e.replay == awaited && (e.Reached() || (e.Floats() && c.Run.ComesNext(e.Step))) {
		return e, false
	}
	c.followBoundary(activity)
	for _, jump := range []bool{false, true} {
		if failed := c.failedAttempt(activity); failed != nil {
			c.emit(&attemptSuperseded{failed.about()}, Payload{})
			c.passKeptSteps(p)
		}
		// One execution out of place may be a race. Two in a row mean that the engine has left us behind.
		if last := len(c.Executions) - 1; jump && (last < 0 || !c.Executions[last].Floats() || c.Process.MayRunOutOfPlace(activity)) {
			break
		}
		if moves, found := c.Run.Route(activity, jump); found {
			if c.follow(moves, p); p == patient && c.isHeld() {
				return nil, false
			}
			if c.Run.RestsAt(activity) {
				return nil, true
			}
			if c.failedAttempt(activity) != nil {
				return c.locate(activity, p)
			}
		}
		if e := c.nextReplay(activity); e != nil && (e.Reached() || c.Run.ComesNext(e.Step)) {
			return e, false
		}
	}
	return nil, false
}

// hurryTo brings control to an activity, if there is a way.
func (c *Case) hurryTo(activity string) {
	c.passKeptSteps(hurried)
	moves, _ := c.Run.Route(activity, false)
	c.follow(moves, hurried)
}

func (c *Case) follow(moves []process.Move, p pace) {
	for _, move := range moves {
		if p == patient && c.isHeld() {
			return
		}
		if !move.Gap {
			c.emit(&decisionMade{Gateway: move.Node, Flows: move.Flows, Unexplained: move.Unexplained}, Payload{})
		} else if c.emit(&nodePassedOver{move.Node, len(move.Flows) > 0}, Payload{}); len(move.Flows) > 0 {
			c.deviate(nil, "The engine went past %s without reporting it there.", c.Process.Title(move.Node))
		}
		c.passKeptSteps(p)
	}
}

// failedAttempt returns an aborted execution of the activity that control rests at, or nil.
func (c *Case) failedAttempt(activity string) *Execution {
	for _, s := range c.Run.Failed() {
		if s.Node() == activity && s.Kind == process.Execution && (s.Reached() || s.Floats()) {
			return c.Executions[s.Number-1]
		}
	}
	return nil
}

// startForEngine starts an execution where control rests, or else as a stray.
// It returns nil only after a fault.
func (c *Case) startForEngine(h Hook, placed bool) *Execution {
	e, err := c.start(&activityStarted{
		about: about{len(c.Executions) + 1, h.Activity}, EngineID: h.Execution, ByEngine: true, Announced: h.Type == HookStarted, Stray: !placed,
	})
	switch {
	case err != nil || placed || c.Process.MayRunOutOfPlace(h.Activity):
	case c.Process.Activity(h.Activity) == nil:
		c.deviate(e, "The definition has no activity %q.", h.Activity)
	default:
		c.deviate(e, "%s ran when the process was not at that point.", e.Title())
	}
	return e
}

// runningFor returns the started execution that a hook is about, or nil.
func (c *Case) runningFor(h Hook) *Execution {
	running := c.Run.Running()
	i := slices.IndexFunc(running, func(s *process.Step) bool {
		e := c.Executions[s.Number-1]
		return e == c.byEngineID[h.Execution] || (s.Node() == h.Activity && (h.Execution == "" || e.EngineID == ""))
	})
	if i < 0 {
		return nil
	}
	return c.Executions[running[i].Number-1]
}

type nodePassedOver struct {
	Node string `json:"node"`
	// GoesOn is false for a branch that the engine never took.
	GoesOn bool `json:"goes_on"`
}

func (*nodePassedOver) Type() string { return "node.passed_over" }

func (f *nodePassedOver) apply(c *Case, _ Event) error { return c.Run.PassOver(f.Node, f.GoesOn) }

// attemptSuperseded takes an abort out of the trace because its engine tries again.
type attemptSuperseded struct{ about }

func (*attemptSuperseded) Type() string { return "activity.superseded" }

func (f *attemptSuperseded) apply(c *Case, e Event) error {
	x, err := c.Execution(f.Execution)
	if err != nil {
		return err
	}
	c.noteChange(x.Title() + " was tried again by the engine")
	c.resolve(e, nil, func(in *Incident) bool { return in.Step == x.Step })
	c.Run.Release(x.Step, nil)
	c.vacate(x)
	return nil
}
