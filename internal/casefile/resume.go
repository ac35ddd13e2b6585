package casefile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Replays says which kept executions an engine will come to again.
type Replays string

// The ways to resume.
const (
	ReplaysAll       Replays = "all"        // it restarts the instance
	ReplaysFromPoint Replays = "from_point" // it moves the instance back to where control rests
	ReplaysNone      Replays = "none"       // it starts just the redo set
)

// replayState says what an engine may still do with a kept execution.
type replayState int

const (
	settled  replayState = iota
	offered              // it is handed over if the engine comes to it
	awaited              // the engine has said that it will come to it
	repeated             // the engine ran it again, and that run stands for it from now on
)

// pendingRecovery is the plans that have been applied since the case last ran.
type pendingRecovery struct {
	plan    *Plan // the latest
	redo    []PlanRow
	changed []string
	// announced says that nothing stands in the way any more, and begun that new work has started.
	announced, begun bool
}

// Resumption is what an engine needs to go on after a plan.
type Resumption struct {
	Plan       int
	RestartAt  []string
	Redo, Keep []PlanRow
	// Set is the document as of where control rests, and Unset the fields that
	// have had a value and have none there.
	Set   versioning.Values
	Unset []string
	// Start are the start values, as corrected.
	Start versioning.Values
}

// IsReadyToResume reports whether the case waits for nothing but its engine.
func (c *Case) IsReadyToResume() bool { return c.Status() == Resuming && c.recovery.announced }

// Resumption describes how to go on after the last plan that was applied.
func (c *Case) Resumption() Resumption {
	r := Resumption{Plan: c.ready.plan.Number, Redo: c.ready.redo, Keep: c.ready.plan.Keep, Set: c.Run.DocumentAtControl(), Start: versioning.Values{}}
	r.Start.Write(c.Run.Origin().Writes())
	offers, _ := c.Run.Offers()
	for _, offer := range offers {
		r.RestartAt = append(r.RestartAt, offer.Activity)
	}
	for _, s := range c.Run.Failed() {
		r.RestartAt = append(r.RestartAt, s.Node())
	}
	r.Unset = slices.DeleteFunc(c.Process.Schema().WithDerived(c.History.Fields()), func(field string) bool { return !r.Set[field].IsNull() })
	return r
}

// beginRecovery notes a plan that moves control. before is the trace that it was made from.
func (c *Case) beginRecovery(plan *Plan, before []*process.Step) {
	c.overtakeRules(plan)
	next := &pendingRecovery{plan: plan, redo: plan.Redo}
	for _, change := range plan.Changes {
		next.changed = append(next.changed, change.Field)
	}
	if r := c.recovery; r != nil && !r.begun {
		next.redo, next.changed = slices.Concat(r.redo, next.redo), slices.Concat(r.changed, next.changed)
	}
	if c.recovery, c.completed, c.finishing = next, false, false; c.Driver != Engine {
		return
	}
	// However little an engine says that it replays, it is never made to repeat what follows the change.
	passed := false
	for _, s := range before {
		passed = passed || !s.InTrace()
		if s.Kind == process.Execution && s.InTrace() {
			if e := c.Executions[s.Number-1]; e.replay != repeated && (passed || e.replay == awaited || e.EndedAt.IsZero() || (e.Skipped && s == c.Incidents[plan.Incident-1].Step)) {
				e.replay = offered
			}
		}
	}
	c.listReplays()
}

func (c *Case) listReplays() {
	clear(c.replays)
	for _, s := range c.Run.Trace() {
		if s.Kind == process.Execution {
			c.replays[s.Node()] = append(c.replays[s.Node()], c.Executions[s.Number-1])
		}
	}
}

// nextReplay returns the first execution of an activity that the engine has yet to come to, or nil.
func (c *Case) nextReplay(activity string) *Execution {
	queue := c.replays[activity]
	for len(queue) > 0 && (queue[0].replay == settled || queue[0].replay == repeated || queue[0].State == process.Aborted) {
		queue = queue[1:]
	}
	if len(queue) == 0 {
		delete(c.replays, activity)
		return nil
	}
	c.replays[activity] = queue
	return queue[0]
}

// replay hands a kept execution to the engine's new run.
func (c *Case) replay(e *Execution, engineID string) {
	c.emit(&activityReplayed{e.about(), engineID}, Payload{})
}

// mayGoOn reports whether the recovery has been announced, or has at most a rule to wait for.
func (c *Case) mayGoOn() bool { return c.recovery.announced || (len(c.Open) == 0 && len(c.Queue) == 0) }

// announce says, once, that a plan's compensations are done and nothing else halts the case.
func (c *Case) announce() {
	if r := c.recovery; r != nil && !r.announced && c.mayGoOn() && !c.isHeld() {
		c.emit(&recoveryReady{r.plan.Number}, Payload{})
	}
}

func (c *Case) hookResumed(h Hook) (Reply, error) {
	plan, err := c.Plan(h.Plan)
	switch r := c.recovery; {
	case h.Plan != 0 && err != nil:
		return Reply{}, err
	case h.Plan != 0 && plan.Status != Applied:
		return Reply{}, problem.New(problem.NotReady, "Plan %d has not been applied.", h.Plan)
	case r == nil && h.Replays == ReplaysAll && c.ready != nil && c.Status() == Active && (h.Plan == 0 || plan == c.ready.plan):
		c.emit(&caseResumed{c.ready.plan.Number, ReplaysAll}, Payload{}) // it has restarted once more
		return Reply{}, nil
	case r == nil:
		return Reply{Note: "The case is not waiting for the engine to resume."}, nil
	case h.Plan != 0 && plan.appliedAt < r.plan.appliedAt:
		return Reply{Note: fmt.Sprintf("Plan %d has been applied since. Resume from that.", r.plan.Number)}, nil
	case len(c.Queue) > 0 && !r.announced:
		return Reply{}, problem.New(problem.NotReady, "The case cannot resume before %s is compensated.", c.Queue[0].Title())
	case h.Replays == ReplaysFromPoint && !r.announced && c.isHeld():
		return Reply{}, problem.New(problem.NotReady, "The point to resume from is not known until the rules have set their fields again.")
	}
	c.emit(&caseResumed{c.recovery.plan.Number, h.Replays}, Payload{})
	return Reply{}, nil
}

type recoveryReady struct {
	Plan int `json:"plan"`
}

func (*recoveryReady) Type() string { return "recovery.ready" }

func (f *recoveryReady) apply(c *Case, _ Event) error {
	if c.recovery == nil {
		return fmt.Errorf("plan %d is not being recovered from", f.Plan)
	}
	if c.ready, c.recovery.announced = c.recovery, true; c.Driver == Server {
		c.recovery = nil
	}
	return nil
}

type caseResumed struct {
	Plan    int     `json:"plan"`
	Replays Replays `json:"replays"`
}

func (*caseResumed) Type() string { return "case.resumed" }

func (f *caseResumed) apply(c *Case, _ Event) error {
	c.ready, c.recovery = cmp.Or(c.recovery, c.ready), nil
	c.listReplays()
	for _, executions := range c.replays {
		for _, e := range executions {
			if e.replay != repeated && (f.Replays == ReplaysAll || (f.Replays == ReplaysFromPoint && !e.Reached() && !e.Floats())) {
				e.replay = awaited
			}
		}
	}
	return nil
}

type activityReplayed struct {
	about
	EngineID string `json:"engine_execution,omitempty"`
}

func (*activityReplayed) Type() string { return "activity.replayed" }

func (f *activityReplayed) apply(c *Case, _ Event) error {
	x, err := c.Execution(f.Execution)
	if err != nil {
		return err
	}
	c.name(x, f.EngineID)
	x.replay, x.reusedByName = settled, x.reusedByName || (x.Skipped && x.EngineID == f.EngineID)
	if x.Floats() {
		return c.Run.Pass(x.Step)
	}
	return nil
}

// name lets the engine call an execution by an id. Once it has committed, it keeps the one that it ran under.
func (c *Case) name(e *Execution, engineID string) {
	if engineID == "" {
		return
	}
	if c.byEngineID[engineID] = e; e.EngineID == "" || e.State == process.Started {
		e.EngineID = engineID
	}
}
