package casefile_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// TestPromiseUnderAnEngine has a naive engine restart its instance after each
// plan. With reuse, its variables and its effects must end as a clean run's.
func TestPromiseUnderAnEngine(t *testing.T) { restartAfterEachPlan(t, processtest.Options{}) }

func TestPromiseUnderAnEngineWithRules(t *testing.T) {
	restartAfterEachPlan(t, processtest.Options{Rules: true})
}

func restartAfterEachPlan(t *testing.T, options processtest.Options) {
	reused := 0
	rapid.Check(t, func(t *rapid.T) {
		world := processtest.Draw(t, options)
		e := &restarter{
			siege:   siege{t: t, world: world, trouble: rapid.IntRange(1, 6).Draw(t, "trouble"), effects: map[int]processtest.Call{}},
			knowing: rapid.SampledFrom([]string{"declared", "reported", "unknown"}).Draw(t, "reads"),
		}
		def := world.Definition
		def.Activities = slices.Clone(def.Activities)
		for i := range def.Activities {
			if e.knowing != "declared" {
				def.Activities[i].Reads = nil
			}
		}
		e.c = follow(t, compile(t, def))
		defer e.logIfFailed()

		e.send(engine.Event{Type: engine.CaseStarted}, world.Start.JSON())
		variables := e.runToTheEnd()
		want, _ := world.CleanRun()
		same(t, "the engine's variables", variables, want)
		same(t, "deviations", engine.Of(e.c).Deviations, nil)
		e.checkOutcome()
		checkLogFoldsBack(t, e.c)
		reused += e.reused
	})
	if reused == 0 && !t.Failed() {
		t.Error("nothing was ever reused")
	}
}

type restarter struct {
	siege
	knowing      string
	runs, reused int
}

func follow(t failer, p *process.Process) *casefile.Case {
	c := codec.NewCase("c", p).As(casefile.Stamp{Actor: "engine", OccurredAt: noon, RecordedAt: noon})
	ok(t, engine.Of(c).Begin(casefile.Identity{Key: "K", Driver: casefile.Engine}))
	return c
}

func (e *restarter) send(h engine.Event, values casefile.Input) engine.Reply {
	replies := must(engine.Of(e.c).Receive(h, values, ""))(e.t)
	ok(e.t, e.c.Validate())
	return replies[0]
}

func (e *restarter) runToTheEnd() processtest.Doc {
	for start := e.world.Start; ; start = processtest.DocOf(e.c.Resumption().Start) {
		variables, finished := e.world.Enact(start, func() bool { return rapid.Bool().Draw(e.t, "reverse") }, e.perform)
		e.wrong = slices.DeleteFunc(e.wrong, func(x *casefile.Execution) bool { return !x.InTrace() || x.Corrections != nil })
		if finished {
			if e.send(engine.Event{Type: engine.CaseCompleted}, nil); len(e.wrong) == 0 && !e.goesWrong(2) {
				return variables
			}
		}
		for e.c.Status() != casefile.Resuming {
			switch {
			case len(e.c.Incidents.Open) > 0:
				e.mend(e.c.Incidents.Open[0])
			case len(e.c.Queue) > 0:
				e.compensate()
			case len(e.wrong) == 0 && e.trouble == 0:
				return variables
			default:
				must(e.c.Report(casefile.Report{Reason: "doubt"}))(e.t)
			}
		}
		if rapid.Bool().Draw(e.t, "waits until ready") {
			e.fireAll()
		}
		e.send(engine.Event{Type: engine.CaseResumed, Replays: engine.ReplaysAll}, nil)
	}
}

func (e *restarter) mend(in *casefile.Incident) {
	if in.Code != "" {
		e.t.Fatalf("the server opened an incident by itself: %s", in.Reason)
	}
	req, accept := e.remedy(in)
	if req.Remedy == recovery.Cancel {
		return
	}
	if plan, err := e.c.Propose(in.Number, req); err == nil && (accept == nil || accept(plan)) {
		must(e.c.Approve(plan.Number, "", false))(e.t)
		if req.Remedy == recovery.Skip && len(req.Fields) > 0 {
			e.act(e.c.Executions[in.Step.Number-1])
		}
	}
}

func (e *restarter) perform(activity string, inputs processtest.Doc) (processtest.Doc, bool) {
	e.runs++
	h := engine.Event{Type: engine.ActivityStarted, Activity: activity, Execution: fmt.Sprint("run-", e.runs)}
	reply := e.send(h, nil)
	for reply.Action == engine.Wait && e.fireOne() {
		reply = e.send(h, nil)
	}
	if reply.Action == engine.Reuse {
		e.reused++
		return processtest.DocOf(reply.Values), true
	}
	same(e.t, "the action", reply.Action, engine.Run)
	x := reply.Execution
	same(e.t, "the inputs", e.inputs(x), inputs)
	if e.knowing == "reported" {
		h.Reads = e.world.Reads(activity)
	}
	if h.Type = engine.ActivityAborted; e.goesWrong(8) {
		h.WillRetry, h.EffectUnknown = rapid.Bool().Draw(e.t, "retry"), false
		if e.send(h, nil); h.WillRetry {
			return e.perform(activity, inputs)
		}
		return nil, false
	}
	outputs := e.right(x)
	if len(outputs) > 0 && slices.Contains(e.world.Data, x.Activity().Writes[0]) && e.goesWrong(6) {
		field := pick(&e.siege, slices.Sorted(maps.Keys(outputs)))
		outputs[field], e.wrong = (outputs[field]+1)%processtest.Range, append(e.wrong, x)
	}
	h.Type = engine.ActivityCommitted
	e.send(h, outputs.JSON())
	e.act(x)
	e.fireAll()
	return outputs, true
}

func (e *restarter) fireOne() bool {
	order := rules.Of(e.c).NextOrder()
	if order != nil {
		ok(e.t, rules.Of(e.c).Fire(order, false))
	}
	return order != nil
}

func (e *restarter) fireAll() {
	if e.fireOne() {
		e.fireAll()
	}
}
