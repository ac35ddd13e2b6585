package engine

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// pilot brings control to where the engine turns out to be, by the decisions that the engine must have made.
// It knows nothing of events or replies: only the graph, and the kept work that the engine has yet to come to.
type pilot struct {
	c          *casefile.Case
	replays    *replays
	deviations *deviations
}

// location is what an engine's run of an activity turns out to be. With neither field set, it is a stray.
type location struct {
	// existing is the execution that the run stands for, if the case has one already.
	existing *casefile.Execution
	// hasControl says that control now rests at the activity.
	hasControl bool
}

// locate works out what an engine's run of an activity is, and follows in the graph as far as that takes.
func (p *pilot) locate(w work) location {
	run, activity := p.c.Run, w.activity
	p.c.Kept.Pass()
	if w.item != "" {
		return p.locateInstance(w)
	}
	if e := p.replays.next(w); e != nil && p.replays.state(e) == awaited {
		if e.Reached() || (e.Floats() && run.ComesNext(e.Step)) {
			return location{existing: e}
		}
	}
	p.followBoundary(activity)
	if at, found := p.approach(activity, false); found || !p.hasFallenBehind(activity) {
		return at
	}
	at, _ := p.approach(activity, true)
	return at
}

// approach brings control toward an activity. With jump it may pass over activities that were never reported.
func (p *pilot) approach(activity string, jump bool) (at location, found bool) {
	run, w := p.c.Run, work{activity: activity}
	p.supersede(w)
	if moves, hasRoute := run.Route(activity, jump); hasRoute {
		ahead := p.replays.next(w)
		wasAhead := ahead != nil && !ahead.Reached()
		p.follow(moves, w)
		if p.c.Kept.AwaitsPerson() { // control waits on the way
			return location{}, true
		}
		if wasAhead && ahead.InTrace() && ahead.Reached() && !ahead.Floats() { // control may have gone on into a later round
			return location{existing: ahead}, true
		}
		if run.RestsAt(activity) {
			return location{hasControl: true}, true
		}
		if p.attemptToRetry(w) != nil && p.c.Log.Err() == nil { // control has come to a kept abort
			return p.locate(w), true
		}
	}
	if e := p.replays.next(w); e != nil && (e.Reached() || run.ComesNext(e.Step)) {
		if !e.IsSetAside() {
			return location{existing: e}, true
		}
		p.c.Kept.UndoSetAside([]*enact.Step{e.Step}, "The engine came to it before its inputs were known.")
		if p.c.Log.Err() == nil {
			return p.approach(activity, jump)
		}
	}
	return location{}, false
}

// supersede takes an attempt that has failed out of the trace, since the engine tries again.
func (p *pilot) supersede(w work) {
	if failed := p.attemptToRetry(w); failed != nil {
		p.c.Rules.Releasing(failed.Step)
		p.c.Emit(&casefile.AttemptSuperseded{About: failed.About()}, casefile.Payload{})
		p.c.Kept.Pass()
	}
}

// attemptToRetry returns the failed attempt that the engine's next run of some work tries again, or nil.
// One that failed out of place comes after the kept rounds of its loop, and must not be lost to their replay.
func (p *pilot) attemptToRetry(w work) *casefile.Execution {
	failed := p.failedAttempt(w)
	if failed == nil || !failed.Floats() || w.item != "" { // an instance always floats
		return failed
	}
	if kept := p.replays.next(w); kept != nil && p.replays.state(kept) == awaited && kept.ID < failed.ID {
		return nil
	}
	return failed
}

// hasFallenBehind reports whether the engine has left control behind. One
// execution out of place may be a race, but this would be the second in a row.
func (p *pilot) hasFallenBehind(activity string) bool {
	all := p.c.Executions
	return len(all) > 0 && all[len(all)-1].Floats() && all[len(all)-1].Item() == "" && !p.c.Process.MayRunOutOfPlace(activity)
}

// follow makes the moves toward some work.
func (p *pilot) follow(moves []enact.Move, goal work) {
	for _, move := range moves {
		if p.c.Kept.AwaitsPerson() {
			return
		}
		if !p.c.Run.RestsAt(move.Node) { // a decision that was set aside has stood there
			continue
		}
		if move.Listing {
			p.leaveInstances(move.Node, goal)
			continue
		}
		if move.Gap {
			p.passOver(p.c.Process.Node(move.Node), len(move.Flows) > 0)
		} else {
			p.c.RecordDecision(&casefile.DecisionMade{Gateway: move.Node, Flows: move.Flows, Unexplained: move.Unexplained})
		}
		p.c.Kept.Pass()
	}
}

// passOver takes control past a node that the engine did not report or, unless it goes on, ends a branch there.
func (p *pilot) passOver(n *process.Node, goesOn bool) {
	if goesOn && n.IsEvent() && n.Activity.HasEffect() {
		started := &casefile.ActivityStarted{About: casefile.About{Activity: n.Key}, ByEngine: true, Unreported: true}
		if e, err := p.c.RecordStart(started, ""); err == nil { // the log keeps the error
			p.c.Emit(&casefile.ActivityCommitted{About: e.About()}, casefile.Payload{})
		}
		return
	}
	p.c.Emit(&nodePassedOver{n.Key, goesOn}, casefile.Payload{})
	if goesOn && !n.IsEvent() {
		p.deviations.note(nil, "The engine went past %s without reporting it there.", n.Title)
	}
}

// canComeTo reports whether the new run could be at some work by now, with no instances left out on the way.
func (p *pilot) canComeTo(w work) bool {
	moves, found := p.c.Run.Route(w.activity, false)
	if w.item != "" {
		moves, found = p.c.Run.Items().Route(p.describe(w))
	}
	leavesOut := slices.ContainsFunc(moves, func(m enact.Move) bool { return m.Listing && m.Unexplained })
	return (found && !leavesOut) || p.replays.next(w) != nil || p.failedAttempt(w) != nil
}

// moveTo brings control to an activity, by the decisions that the engine will make.
func (p *pilot) moveTo(activity string) {
	p.c.Kept.Pass()
	moves, _ := p.c.Run.Route(activity, false)
	p.follow(moves, work{activity: activity})
}

// failedAttempt returns an aborted execution of the work that control rests at, or nil.
func (p *pilot) failedAttempt(w work) *casefile.Execution {
	for _, s := range p.c.Run.Items().Failed(w.item) {
		if workOf(s) == w && s.Kind == recovery.Execution && (s.Reached() || s.Floats()) {
			return p.c.ExecutionOf(s)
		}
	}
	return nil
}

// followBoundary ends the execution that a boundary event has cut short, if
// that is how an engine came to the activity.
func (p *pilot) followBoundary(activity string) {
	s := p.c.Run.Reports().CutShort(activity)
	if s == nil || len(p.c.Incidents.Open) > 0 {
		return
	}
	if _, hasOtherWay := p.c.Run.Route(activity, false); !hasOtherWay {
		p.c.Emit(&activityInterrupted{About: p.c.ExecutionOf(s).About()}, casefile.Payload{})
	}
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
