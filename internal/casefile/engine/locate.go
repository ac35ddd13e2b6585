package engine

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// location is what an engine's run of an activity turns out to be. With neither field set, it is a stray.
type location struct {
	// existing is the execution that the run stands for, if the case has one already.
	existing *casefile.Execution
	// hasControl says that control now rests at the activity.
	hasControl bool
}

// locate works out what an engine's run of an activity is, and follows in the graph as far as that takes.
func (f *Follower) locate(w work) location {
	run, activity := f.c.Run, w.activity
	f.c.Kept.Pass()
	if w.item != "" {
		return f.locateInstance(w)
	}
	if e := f.nextReplay(w); e != nil && f.note(e).replay == awaited {
		if e.Reached() || (e.Floats() && run.ComesNext(e.Step)) {
			return location{existing: e}
		}
	}
	f.followBoundary(activity)
	if at, found := f.approach(activity, false); found || !f.hasFallenBehind(activity) {
		return at
	}
	at, _ := f.approach(activity, true)
	return at
}

// approach brings control toward an activity. With jump it may pass over activities that were never reported.
func (f *Follower) approach(activity string, jump bool) (at location, found bool) {
	run, w := f.c.Run, work{activity: activity}
	f.supersede(w)
	if moves, hasRoute := run.Route(activity, jump); hasRoute {
		ahead := f.nextReplay(w)
		wasAhead := ahead != nil && !ahead.Reached()
		f.follow(moves, w)
		if f.c.Kept.AwaitsPerson() { // control waits on the way
			return location{}, true
		}
		if wasAhead && ahead.InTrace() && ahead.Reached() && !ahead.Floats() { // control may have gone on into a later round
			return location{existing: ahead}, true
		}
		if run.RestsAt(activity) {
			return location{hasControl: true}, true
		}
		if f.attemptToRetry(w) != nil && f.c.Log.Err() == nil { // control has come to a kept abort
			return f.locate(w), true
		}
	}
	if e := f.nextReplay(w); e != nil && (e.Reached() || run.ComesNext(e.Step)) {
		if !e.IsSetAside() {
			return location{existing: e}, true
		}
		f.c.Kept.UndoSetAside([]*enact.Step{e.Step}, "The engine came to it before its inputs were known.")
		if f.c.Log.Err() == nil {
			return f.approach(activity, jump)
		}
	}
	return location{}, false
}

// supersede takes an attempt that has failed out of the trace, since the engine tries again.
func (f *Follower) supersede(w work) {
	if failed := f.attemptToRetry(w); failed != nil {
		f.c.Emit(&casefile.AttemptSuperseded{About: failed.About()}, casefile.Payload{})
		f.c.Kept.Pass()
	}
}

// attemptToRetry returns the failed attempt that the engine's next run of some work tries again, or nil.
// One that failed out of place comes after the kept rounds of its loop, and must not be lost to their replay.
func (f *Follower) attemptToRetry(w work) *casefile.Execution {
	failed := f.failedAttempt(w)
	if failed == nil || !failed.Floats() || w.item != "" { // an instance always floats
		return failed
	}
	if kept := f.nextReplay(w); kept != nil && f.note(kept).replay == awaited && kept.ID < failed.ID {
		return nil
	}
	return failed
}

// hasFallenBehind reports whether the engine has left control behind. One
// execution out of place may be a race, but this would be the second in a row.
func (f *Follower) hasFallenBehind(activity string) bool {
	all := f.c.Executions
	return len(all) > 0 && all[len(all)-1].Floats() && all[len(all)-1].Item() == "" && !f.c.Process.MayRunOutOfPlace(activity)
}

// MoveTo implements [casefile.EnginePart].
func (f *Follower) MoveTo(activity string) {
	f.c.Kept.Pass()
	moves, _ := f.c.Run.Route(activity, false)
	f.follow(moves, work{activity: activity})
}

// follow makes the moves toward some work.
func (f *Follower) follow(moves []enact.Move, goal work) {
	for _, move := range moves {
		if f.c.Kept.AwaitsPerson() {
			return
		}
		if !f.c.Run.RestsAt(move.Node) { // a decision that was set aside has stood there
			continue
		}
		if move.Listing {
			f.leaveInstances(move.Node, goal)
			continue
		}
		if move.Gap {
			f.passOver(f.c.Process.Node(move.Node), len(move.Flows) > 0)
		} else {
			f.c.RecordDecision(&casefile.DecisionMade{Gateway: move.Node, Flows: move.Flows, Unexplained: move.Unexplained})
		}
		f.c.Kept.Pass()
	}
}

// passOver takes control past a node that the engine did not report or, unless it goes on, ends a branch there.
func (f *Follower) passOver(n *process.Node, goesOn bool) {
	if goesOn && n.IsEvent() && n.Activity.HasEffect() {
		started := &casefile.ActivityStarted{About: casefile.About{Activity: n.Key}, ByEngine: true, Unreported: true}
		if e, err := f.c.RecordStart(started, ""); err == nil { // the log keeps the error
			f.c.Emit(&casefile.ActivityCommitted{About: e.About()}, casefile.Payload{})
		}
		return
	}
	f.c.Emit(&nodePassedOver{n.Key, goesOn}, casefile.Payload{})
	if goesOn && !n.IsEvent() {
		f.deviate(nil, "The engine went past %s without reporting it there.", n.Title)
	}
}

// canComeTo reports whether the new run could be at some work by now, with no instances left out on the way.
func (f *Follower) canComeTo(w work) bool {
	moves, found := f.c.Run.Route(w.activity, false)
	if w.item != "" {
		moves, found = f.c.Run.Items().Route(f.describe(w))
	}
	leavesOut := slices.ContainsFunc(moves, func(m enact.Move) bool { return m.Listing && m.Unexplained })
	return (found && !leavesOut) || f.nextReplay(w) != nil || f.failedAttempt(w) != nil
}

// failedAttempt returns an aborted execution of the work that control rests at, or nil.
func (f *Follower) failedAttempt(w work) *casefile.Execution {
	for _, s := range f.c.Run.Failed() {
		if workOf(s) == w && s.Kind == recovery.Execution && (s.Reached() || s.Floats()) {
			return f.c.ExecutionOf(s)
		}
	}
	return nil
}

type nodePassedOver struct {
	Node string `json:"node"`
	// GoesOn is false for a branch that the engine never took.
	GoesOn bool `json:"goes_on"`
}

func (*nodePassedOver) Type() string { return "node.passed_over" }

func (n *nodePassedOver) Apply(c *casefile.Case, _ casefile.Event) error {
	return c.Run.PassOver(n.Node, n.GoesOn)
}
