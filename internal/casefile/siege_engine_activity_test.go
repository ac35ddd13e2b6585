package casefile_test

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
)

// perform runs one activity for the engine. It fails if the activity does, or if a plan has overtaken the run.
func (n *naiveEngine) perform(activity string, inputs processtest.Doc) (processtest.Doc, bool) {
	if done := n.behind[activity]; len(done) > 0 {
		n.behind[activity] = done[1:]
		n.seen["work left behind the point"]++
		return done[0], true
	}
	n.checkPoint(activity, inputs)
	n.meanwhile()
	if n.isOvertaken() {
		return nil, false
	}
	n.runs++
	event := engine.Event{Activity: activity, Execution: fmt.Sprint("run-", n.runs)}
	if n.engine != onlyReports {
		switch action, values := n.ask(event); action {
		case engine.Wait:
			return nil, false
		case engine.Reuse:
			n.seen["reuse"]++
			return values, true
		case engine.Run:
			if n.mayLosePlaceOfWrite() && n.hasOvertakenWrite() {
				n.leaveToAPerson()
			}
			same(n.t, "the inputs", values.Only(n.world.Reads(activity)), inputs)
			n.meanwhile()
		}
	}
	if n.reads == "reported" {
		event.Reads = n.world.Reads(activity)
	}
	if !n.isOvertaken() && !n.wouldRepeat(activity) && n.goesWrong(8) {
		return n.abort(event, inputs)
	}
	return n.commit(event, inputs), !n.isOvertaken()
}

// checkPoint requires that the first activity after a move back is one that the engine was sent to, with its values.
func (n *naiveEngine) checkPoint(activity string, inputs processtest.Doc) {
	point := n.point
	n.point = nil
	if point == nil {
		return
	}
	if !slices.Contains(point.RestartAt, activity) {
		n.t.Fatalf("the engine goes on at %s, but was told to restart at %v", activity, point.RestartAt)
	}
	same(n.t, "the variables at the point", processtest.DocOf(point.Set).Only(n.world.Reads(activity)), inputs)
}

// ask asks until it gets an answer. That is to wait only if a plan has overtaken the run.
func (n *naiveEngine) ask(event engine.Event) (engine.Action, processtest.Doc) {
	event.Type = engine.ActivityStarted
	for !n.isOvertaken() {
		reply := n.receive(event, nil)
		n.afterMove()
		if reply.Action != engine.Wait {
			return reply.Action, processtest.DocOf(reply.Values)
		}
		n.sawIf(n.c.Status() == casefile.Compensating, "engine waits in mid-run")
		n.sawIf(n.c.Status() == casefile.Active, "barred by a guess")
		if !n.makeOneOf(n.otherMoves()) {
			n.t.Fatalf("the engine waits for nothing: %s", reply.Note)
		}
	}
	return engine.Wait, nil
}

// wouldRepeat reports whether an engine that only reports may be running kept work again. That is left to go well.
func (n *naiveEngine) wouldRepeat(activity string) bool {
	return n.engine == onlyReports && n.c.LastReady != nil && len(n.c.Standing(activity)) > 0
}

func (n *naiveEngine) abort(event engine.Event, inputs processtest.Doc) (processtest.Doc, bool) {
	event.Type = engine.ActivityAborted
	event.Code = n.anyCode()
	event.WillRetry = n.happens(3)
	event.EffectUnknown = !event.WillRetry && n.happens(3)
	e := n.receive(event, nil).Execution
	if event.EffectUnknown {
		n.act(e)
	}
	n.afterMove()
	if event.WillRetry {
		return n.perform(event.Activity, inputs)
	}
	return nil, false
}

func (n *naiveEngine) commit(event engine.Event, inputs processtest.Doc) processtest.Doc {
	event.Type = engine.ActivityCommitted
	outputs := n.world.Perform(event.Activity, inputs)
	isWrong := !n.wouldRepeat(event.Activity) && n.spoil(event.Activity, outputs)
	if n.engine == onlyReports && len(n.c.Run.Unreached()) > 0 && n.happens(2) {
		n.checkPlanGoesStale(event, outputs)
	}
	executions, incidents := len(n.c.Executions), len(n.c.Incidents.All)
	e := n.receive(event, outputs.JSON()).Execution
	if isWrong {
		n.wrong = append(n.wrong, e.Number)
	}
	switch {
	case e.InTrace():
		n.act(e)
	case e.Acts():
		n.actLate(e)
	}
	if n.engine == onlyReports && e.Activity().HasEffect() {
		same(n.t, "the execution of an effect that was never announced", e.Number, executions+1)
		n.checkRepeatIsNoticed(e, n.c.Incidents.All[incidents:])
	}
	n.afterMove()
	return outputs
}

// checkRepeatIsNoticed requires an incident on an effect that has no place of its own in the process.
func (n *naiveEngine) checkRepeatIsNoticed(e *casefile.Execution, opened []*casefile.Incident) {
	isNoticed := slices.ContainsFunc(opened, func(in *casefile.Incident) bool { return in.Is(casefile.Repeated) })
	same(n.t, fmt.Sprintf("whether execution %d is reported as a repeat", e.Number), isNoticed, e.Floats())
	n.sawIf(isNoticed, "effect repeated")
}

// checkPlanGoesStale tries an event on a copy of the case in which a plan waits. The end of
// kept work may add nothing to the trace but the decisions on the way, which is enough.
func (n *naiveEngine) checkPlanGoesStale(event engine.Event, outputs processtest.Doc) {
	c := n.load()
	in := must(c.Report(casefile.Report{Reason: "doubt"}))(n.t)
	plan := must(c.Propose(in.Number, retry))(n.t)
	before, executions := outlineOfTrace(c.Run.Trace()), len(c.Executions)
	must(engine.Of(c).Receive(event, outputs.JSON(), ""))(n.t)
	after := outlineOfTrace(c.Run.Trace())
	if !slices.Equal(after, before) {
		same(n.t, "the status of a plan after the trace has changed", plan.Status, casefile.Stale)
	}
	n.sawIf(len(after) > len(before) && len(c.Executions) == executions, "plan overtaken by a decision alone")
}
