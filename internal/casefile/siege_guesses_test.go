package casefile_test

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
)

// confirm gives a deferred execution its real outputs, in the way that the caller chooses.
// A wrong guess may undo only what was marked as resting on one, and nothing irreversible that started after it.
func (s *siege) confirm(e *casefile.Execution, give func(outputs casefile.Input)) {
	marked, plans := s.c.Run.Guesses().Guesswork(), len(s.c.Plans.All)
	reported := s.callersIncidents()
	give(s.right(e).JSON())
	same(s.t, "the callers' incidents after a confirmation", s.callersIncidents(), reported)
	s.sawIf(e.Provisional, "wrong guess")
	s.sawIf(!e.Provisional, "right guess")
	for _, plan := range s.c.Plans.All[plans:] {
		in := s.c.Incidents.All[plan.Incident-1]
		checkAgainstNaivePass(s.t, s.c, in, correctionOf(in), plan)
		for _, row := range plan.Redo {
			if e := s.execution(row.Execution); !marked.Has(e.ID) && !e.IsSetAside() {
				s.t.Fatalf("execution %d was not marked as resting on a guess, but: %s", row.Execution, row.Reason)
			}
			if row.Irreversible && row.Execution > s.operator.deferredAfter[e.Number] {
				s.t.Fatalf("the irreversible execution %d was offered on a guess: %s", row.Execution, row.Reason)
			}
		}
	}
}

// checkGuesswork holds the provisional marks against the naive pass, which
// must reach nothing irreversible that started after the guesses were made.
func (s *siege) checkGuesswork() {
	for n := range s.operator.deferredAfter {
		if e := s.execution(n); e.InTrace() && e.Confirmed == nil && !e.Provisional {
			s.t.Fatalf("execution %d is no longer provisional, although nobody has confirmed it", n)
		}
	}
	if len(s.c.Run.Guesses().Deferred()) == 0 {
		return
	}
	trace, marked := s.c.Run.Trace(), s.c.Run.Guesses().Guesswork()
	reached := naiveReachOfGuesses(trace)
	lastDeferral := 0
	for _, step := range s.c.Run.Guesses().Deferred() {
		lastDeferral = max(lastDeferral, s.operator.deferredAfter[step.Number])
	}
	for _, step := range trace.Steps {
		if reached[step.ID] && step.Number > lastDeferral && step.Activity.Effect == process.Irreversible {
			s.t.Fatalf("the irreversible execution %d was offered, although a wrong guess would undo it", step.Number)
		}
		if want := step.Provisional || reached[step.ID]; marked.Has(step.ID) != want {
			s.t.Fatalf("step %d (%s) rests on a guess: %v, but is marked otherwise", step.ID, step.Title, want)
		}
	}
}
