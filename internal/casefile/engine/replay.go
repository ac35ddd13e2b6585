package engine

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// replayState says what an engine may still do with a kept execution.
type replayState int

const (
	settled  replayState = iota // the engine has no more to do with it
	offered                     // it is handed over if the engine comes to it
	awaited                     // the engine has said that it will come to it
	repeated                    // the engine ran it again, and that run stands for it while it is in the trace
)

// offerKeptWork follows a plan. However little an engine says that it replays, it is never made to
// repeat what comes after the change, what is still running, or what the plan has skipped.
func (f *Follower) offerKeptWork(r *casefile.Recovery) {
	failed := f.c.Incidents.All[r.Plan.Incident-1].Step
	isAfterChange := false
	for _, s := range r.OldSteps {
		if !s.InTrace() || s.IsSetAside() {
			isAfterChange = true
		}
		if s.Kind != recovery.Execution || !s.InTrace() || s.IsEcho() {
			continue
		}
		e := f.c.ExecutionOf(s)
		n := f.note(e)
		if n.replay == repeated && !n.repeatedBy.InTrace() {
			n.replay = settled
		}
		isOwed := isAfterChange || n.replay == awaited || e.EndedAt.IsZero() || (e.Skipped && s == failed)
		if isOwed && n.replay != repeated {
			n.replay = offered
		}
	}
	f.listReplays()
}

// offerIfDoneHere keeps for the engine what a person has committed before the engine came to it.
func (f *Follower) offerIfDoneHere(e *casefile.Execution) {
	if f.note(e).byEngine || e.EngineID != "" {
		return
	}
	f.note(e).replay = offered
	if f.replays == nil {
		f.replays = map[work][]*casefile.Execution{}
	}
	f.replays[workOf(e.Step)] = append(f.replays[workOf(e.Step)], e)
}

// awaitKeptWork marks the executions that an engine has said it will come to.
func (f *Follower) awaitKeptWork(replays Replays) {
	f.listReplays()
	for _, executions := range f.replays {
		for _, e := range executions {
			isAhead := !e.Reached() && (!e.Floats() || e.IsSetAside())
			willCome := replays == ReplaysAll || (replays == ReplaysFromPoint && isAhead)
			if n := f.note(e); willCome && n.replay != repeated && !e.IsUnseen() {
				n.replay = awaited
			}
		}
	}
}

func (f *Follower) listReplays() {
	f.replays = map[work][]*casefile.Execution{}
	for _, s := range f.c.Run.Steps() {
		if s.Kind == recovery.Execution && !s.IsEcho() {
			f.replays[workOf(s)] = append(f.replays[workOf(s)], f.c.ExecutionOf(s))
		}
	}
}

// nextReplay returns the first execution of an activity that the engine has yet to come to, or nil.
// Those that it has said it will come to go first: the others may be rounds of a loop that it has left behind.
func (f *Follower) nextReplay(w work) *casefile.Execution {
	queue := f.replays[w]
	first := func(state replayState) int {
		return slices.IndexFunc(queue, func(e *casefile.Execution) bool {
			return f.note(e).replay == state && e.State != recovery.Aborted
		})
	}
	i := first(awaited)
	if i < 0 {
		i = first(offered)
	}
	if i < 0 {
		delete(f.replays, w)
		return nil
	}
	f.replays[w] = queue[i:]
	return queue[i]
}

// replay hands a kept execution to the engine's new run, which may give it a new id.
func (f *Follower) replay(e *casefile.Execution, id string) {
	if slices.Contains(f.c.Run.Stops().Ahead(), e.Step) {
		f.c.Rules.Pass(e.Step)
	}
	f.c.Emit(&activityReplayed{e.About(), id}, casefile.Payload{})
}

type activityReplayed struct {
	casefile.About
	EngineID string `json:"engine_execution,omitempty"`
}

func (*activityReplayed) Type() string { return "activity.replayed" }

func (r *activityReplayed) Apply(c *casefile.Case, _ casefile.Event) error {
	x, err := c.Execution(r.Execution)
	if err != nil {
		return err
	}
	f := Of(c)
	f.name(x, r.EngineID)
	f.note(x).replay = settled
	if x.Skipped && x.EngineID == r.EngineID {
		f.note(x).reusedUnderOwnID = true
	}
	if x.Item() != "" {
		c.Run.Items().Join(x.Step)
	}
	if x.Floats() {
		return c.Run.Pass(x.Step)
	}
	return nil
}
