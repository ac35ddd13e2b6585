package casefile_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// outcome is what a case comes to.
type outcome struct {
	doc            processtest.Doc
	calls, effects map[processtest.Call]int
}

func (s *siege) checkOutcome() {
	want := outcome{s.world.Derive(s.world.Start), map[processtest.Call]int{}, map[processtest.Call]int{}}
	if s.c.Status() != casefile.Cancelled {
		same(s.t, "the status", s.c.Status(), casefile.Completed)
		if s.writesAtAnyTime {
			s.checkTraceReadsAsOneRun()
			return
		}
		s.checkRaces()
		want = s.cleanRun()
	}
	got := s.outcome()
	if s.engine == onlyReports { // it repeats kept work, of which a person has been told
		got.countOnce()
		want.countOnce()
	}
	same(s.t, "the document", got.doc.Without(s.races()), want.doc.Without(s.races()))
	same(s.t, "the executions that stand", got.calls, want.calls)
	same(s.t, "the effects that stand", got.effects, want.effects)
}

func (s *siege) outcome() outcome {
	o := outcome{processtest.DocOf(s.c.Run.Document().Whole()), map[processtest.Call]int{}, map[processtest.Call]int{}}
	for _, e := range s.c.Executions {
		if e.InTrace() {
			o.calls[processtest.CallOf(e.Node(), s.inputs(e))]++
		}
	}
	for n, call := range s.effects.standing {
		if !s.execution(n).InTrace() {
			s.t.Fatalf("execution %d has left the trace, but its effect stands", n)
		}
		o.effects[call]++
	}
	return o
}

func (o outcome) countOnce() {
	for _, counts := range []map[processtest.Call]int{o.calls, o.effects} {
		for call := range counts {
			counts[call] = 1
		}
	}
}

// cleanRun runs the process once with nothing going wrong. It takes from
// the case only the inputs that came from a race, or that a pin has accepted.
func (s *siege) cleanRun() outcome {
	o := outcome{calls: map[processtest.Call]int{}, effects: map[processtest.Call]int{}}
	made := map[string][]processtest.Call{}
	forward := func() bool { return false }
	o.doc, _ = s.world.Enact(s.world.Start, forward, func(key string, inputs processtest.Doc) (processtest.Doc, bool) {
		if standing, n := s.c.Standing(key), len(made[key]); n < len(standing) {
			inputs = s.withOpenInputsOf(standing[n], inputs)
		}
		call := processtest.CallOf(key, inputs)
		made[key] = append(made[key], call)
		o.calls[call]++
		if a := s.c.Process.Activity(key); a.Compensates != "" {
			held := made[a.Compensates]
			o.effects[held[len(held)-1]]--
		} else if a.HasEffect() {
			o.effects[call]++
		}
		return s.world.Perform(key, inputs), true
	})
	maps.DeleteFunc(o.effects, func(_ processtest.Call, count int) bool { return count == 0 })
	return o
}

func (s *siege) withOpenInputsOf(e *casefile.Execution, inputs processtest.Doc) processtest.Doc {
	accepted := s.c.Process.Schema().WithDerived(s.operator.accepted[e.Number])
	s.sawIf(!maps.Equal(inputs.Only(accepted), s.inputs(e).Only(accepted)), "pin with other inputs")
	open := slices.Concat(accepted, s.races())
	inputs = inputs.Without(open)
	maps.Copy(inputs, s.inputs(e).Only(open))
	return inputs
}

// races returns the fields whose values hang on the order of parallel arms.
func (s *siege) races() []string {
	if !s.Races {
		return nil
	}
	return s.c.Run.Trace().Conflicted
}

// checkRaces requires that whoever won a race still counts: no value may come from work that was undone.
func (s *siege) checkRaces() {
	steps, races := s.c.Run.Steps(), s.races()
	check := func(reader string, values versioning.Values) {
		for field, v := range values.Only(races) {
			wroteIt := func(step *enact.Step) bool { return step.Writes()[field].Equal(v) }
			if !v.IsNull() && !slices.ContainsFunc(steps, wroteIt) {
				s.t.Fatalf("%s has %s = %s, which no step of the trace wrote", reader, field, v)
			}
		}
	}
	check("the document", s.c.Run.Document().Whole())
	for _, step := range steps {
		check(step.Title(), step.Inputs)
	}
}

// checkTraceReadsAsOneRun is for a case with no known clean run. It takes the order of the trace as given.
// Each execution must have read the values of its place, and each write from outside be worked out from those.
func (s *siege) checkTraceReadsAsOneRun() {
	arrivals := map[int]processtest.Arrival{}
	for _, arrival := range s.arrivals() {
		arrivals[arrival.Step] = arrival
	}
	steps := s.c.Run.Steps()
	for i, step := range steps {
		doc, wrote := s.documentSeenBy(step, steps[:i]), processtest.DocOf(step.Writes())
		if arrival, isFromOutside := arrivals[step.ID]; isFromOutside {
			same(s.t, fmt.Sprint("the write of step ", step.ID), wrote, arrival.Writes(doc))
			delete(arrivals, step.ID)
		} else if step.Kind == recovery.Execution {
			e := s.c.ExecutionOf(step)
			same(s.t, fmt.Sprint("the inputs of execution ", e.Number), s.inputs(e), doc.Only(s.world.Reads(e.Node())))
			same(s.t, fmt.Sprint("the outputs of execution ", e.Number), wrote, s.right(e))
		}
	}
	same(s.t, "the writes from outside that are lost", len(arrivals), 0)
	s.outcome()
}

// documentSeenBy folds the steps before one, without the writes that came while it ran.
func (s *siege) documentSeenBy(reader *enact.Step, before []*enact.Step) processtest.Doc {
	stored := versioning.Values{}
	stored.Write(s.c.Run.Origin().Writes())
	for _, step := range before {
		if !slices.Contains(s.outside.ranDuring[step.ID], reader.ID) {
			stored.Write(step.Writes())
		}
	}
	return s.world.Derive(processtest.DocOf(stored))
}
