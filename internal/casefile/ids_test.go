package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func TestAnExecutionIDNamesOneActivity(t *testing.T) {
	for _, typ := range []engine.EventType{
		engine.ActivityStarted, engine.ActivityCommitted, engine.ActivityAborted, engine.ActivityCompensated,
	} {
		s := driven(t)
		s.hear("+a1 +b1")
		_, err := engine.Of(s.Case).Receive(engine.Event{Type: typ, Activity: "c", Execution: "b1"}, nil, "")
		refusedAs(t, problem.InvalidRequest, err)
		s.is("active c")
	}
}

func TestTheServersNumberCountsOnlyWhereTheEngineGaveNoID(t *testing.T) {
	compensated := engine.Event{Type: engine.ActivityCompensated, Execution: "2"}
	cancel := casefile.PlanRequest{Remedy: recovery.Cancel}

	s := driven(t)
	b := s.hear("+a1 +b1").Execution
	_, err := engine.Of(s.Case).Receive(compensated, nil, "")
	refusedAs(t, problem.NotFound, err)
	s.apply(cancel)
	same(t, "still to be compensated", s.Queue, []*casefile.Execution{b})

	s = driven(t)
	s.hear("+a1")
	must(engine.Of(s.Case).Receive(engine.Event{Type: engine.ActivityCommitted, Activity: "b"}, values("y=1"), ""))(t)
	must(engine.Of(s.Case).Receive(compensated, nil, ""))(t)
	s.apply(cancel)
	s.is("cancelled")
}
