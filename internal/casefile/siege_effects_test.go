package casefile_test

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// effects are what the executions have done to the world.
type effects struct {
	standing map[int]processtest.Call // by execution
	released map[int]release          // by the execution that compensated another
}

// release is an effect that an activity of the process has undone.
type release struct {
	of   int
	call processtest.Call
}

// act makes the effect of an execution take place. Releasing an effect twice is releasing it once.
func (s *siege) act(e *casefile.Execution) {
	if e.Activity().Compensates == "" {
		if e.Activity().HasEffect() {
			s.effects.standing[e.Number] = processtest.CallOf(e.Node(), s.inputs(e))
		}
		return
	}
	if e.Compensates == nil {
		s.t.Fatalf("execution %d has nothing to compensate", e.Number)
	}
	held := e.Compensates[0].Number
	if call, stands := s.effects.standing[held]; stands {
		s.effects.released[e.Number] = release{held, call}
		delete(s.effects.standing, held)
		s.seen["effect released by the process"]++
	}
}

// actLate is act for an execution that a plan had interrupted. A person must hear of one that is irreversible.
func (s *siege) actLate(e *casefile.Execution) {
	s.act(e)
	s.seen["late commit"]++
	if e.Activity().Effect != process.Irreversible {
		return
	}
	isAboutIt := func(in *casefile.Incident) bool { return in.Step == e.Step && in.Is(casefile.LateCommit) }
	if !slices.ContainsFunc(s.c.Incidents.All, isAboutIt) {
		s.t.Fatalf("the irreversible execution %d went through after it was cancelled, and nobody was told", e.Number)
	}
	delete(s.effects.standing, e.Number)
}

// compensate undoes the effect that is due.
func (s *siege) compensate() {
	e := s.c.Queue[0]
	_, stands := s.effects.standing[e.Number]
	switch {
	case e.Activity().Effect != process.Compensable:
		s.t.Fatalf("execution %d is to be compensated, but its activity cannot be", e.Number)
	case e.Activity().Compensates != "": // undoing a refund brings the charge back
		if r, did := s.effects.released[e.Number]; did {
			s.effects.standing[r.of] = r.call
		}
	case !stands && !s.mayThinkItStands(e):
		s.t.Fatalf("execution %d is to be compensated, but has no effect that stands", e.Number)
	}
	delete(s.effects.standing, e.Number)
	s.checkNothingIsBuiltOn(e)
	ok(s.t, s.c.Compensate(e.Number, casefile.Done, ""))
}

// mayThinkItStands reports whether an effect was released by an execution that never committed in time.
func (s *siege) mayThinkItStands(e *casefile.Execution) bool {
	for by, r := range s.effects.released {
		state := s.execution(by).State
		if r.of == e.Number && (state == recovery.Aborted || state == recovery.Cancelled) {
			return true
		}
	}
	return false
}

// giveUpIrreversibleEffects follows an approval. Those that have left the trace stay in the
// world, and are no longer the case's. That takes the approver's word.
func (s *siege) giveUpIrreversibleEffects(acknowledged bool) {
	for n := range s.effects.standing {
		if e := s.execution(n); e.Activity().Effect == process.Irreversible && !e.InTrace() {
			if !acknowledged {
				s.t.Fatalf("the irreversible execution %d was undone, and nobody had accepted that", n)
			}
			delete(s.effects.standing, n)
			s.seen["irreversible effect given up"]++
		}
	}
}
