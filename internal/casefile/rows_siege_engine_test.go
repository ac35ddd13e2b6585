package casefile_test

import (
	"encoding/json"
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
)

// workAsEngine runs the model from its beginning, again after each plan, and asks before every job.
func (s *rowSiege) workAsEngine() {
	s.tell(engine.Event{Type: engine.CaseStarted, IfChanged: s.pick(3) > 0}, nil)
	for range 200 {
		run := modelRun{sheet: sheet{fields: map[string]int{}}, pick: s.pick, perform: s.ask}
		if run.through(s.model.body) {
			s.tell(engine.Event{Type: engine.CaseCompleted}, nil)
		}
		for s.c.Recovery == nil || len(s.c.Incidents.Open)+len(s.c.Queue) > 0 {
			switch {
			case len(s.c.Incidents.Open) > 0:
				s.recover()
			case len(s.c.Queue) > 0:
				s.compensate()
			case s.c.Status() != casefile.Completed:
				s.t.Fatalf("the engine has stopped, and the case is %s", s.c.Status())
			case s.fails(1):
				s.report()
			default:
				return
			}
		}
		s.tell(engine.Event{Type: engine.CaseResumed, Replays: engine.ReplaysAll}, nil)
	}
	s.t.Fatalf("the case does not end")
}

func (s *rowSiege) tell(event engine.Event, outputs casefile.Input) engine.Reply {
	reply := must(engine.Of(s.c).Receive(event, outputs, "failed"))(s.t)[0]
	ok(s.t, s.c.Validate())
	if len(reply.Deviations) > 0 {
		s.t.Fatalf("the engine is said to have strayed: %v", reply.Deviations)
	}
	return reply
}

// ask returns the outputs of a job, or nil if the run cannot go on.
func (s *rowSiege) ask(j *job, item, inputs string) casefile.Input {
	event := engine.Event{Type: engine.ActivityStarted, Activity: j.Key, Item: item, Execution: fmt.Sprint("run-", s.c.Log.Seq())}
	if j.byArguments {
		event.Arguments = inputs
	}
	reply := s.tell(event, nil)
	for ; reply.Action == engine.Wait && s.c.Status() == casefile.Compensating; reply = s.tell(event, nil) {
		if j.byArguments {
			s.seen["other arguments"]++
		}
		s.compensate()
	}
	if reply.Action == engine.Wait {
		return nil
	}
	same(s.t, "the work that is answered", s.callOf(reply.Execution), call{j.Key, item, inputs})
	outputs := casefile.Input{}
	if reply.Action == engine.Reuse {
		s.seen["instance reused"]++
		ok(s.t, json.Unmarshal([]byte(nested(s.c.Process, reply.Values)), &outputs))
		return outputs
	}
	event.Type = engine.ActivityAborted
	if event.WillRetry = s.pick(20) == 19; event.WillRetry {
		s.seen["instance retried"]++
		s.tell(event, nil)
		outputs = s.ask(j, item, inputs)
		same(s.t, "the attempt that follows", reply.Execution.NextAttempt != nil, true)
		return outputs
	} else if s.fails(20) {
		s.tell(event, nil)
		return nil
	}
	event.Type, outputs = engine.ActivityCommitted, answer(j, inputs, s.truth)
	s.act(reply.Execution)
	s.tell(event, outputs)
	return outputs
}
