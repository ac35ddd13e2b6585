package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
)

const readerOfX = `activities: [{key: a, reads: [x], writes: []}, {key: b, reads: [], writes: []}],
	flows: [{from: start, to: a}, {from: a, to: b}, {from: b, to: end}]`

func TestAnExecutionOfAnotherVersionMayHaveReadAnything(t *testing.T) {
	for name, tc := range map[string]struct {
		atStart, atCommit int
		reads             []string
		redo              string
	}{
		"named in both":      {atStart: 2, atCommit: 2, redo: "a"},
		"named at the start": {atStart: 2, redo: "a"},
		"named at the end":   {atCommit: 2, redo: "a"},
		"reported reads":     {atCommit: 2, reads: []string{"y"}, redo: "a"},
		"other reads":        {atCommit: 2, reads: []string{"z"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := drivenBy(t, readerOfX, "x=1 y=2")
			inputs := s.say(engine.Event{Type: engine.ActivityStarted, Execution: "a1", DefinitionVersion: tc.atStart}, "").Values
			same(t, "whether it is given y", !inputs["y"].IsNull(), tc.atStart != 0)
			s.say(engine.Event{Type: engine.ActivityCommitted, Execution: "a1", DefinitionVersion: tc.atCommit, Reads: tc.reads}, "")
			same(t, "the deviations", s.deviations(),
				[]string{"a ran in version 2, but the case is on version 1, so it may have read and written any field."})
			same(t, "redone", activities(s.apply(correct("y=3")).Redo), tc.redo)
		})
	}
}

func TestAnotherVersionIsNotedOnceAndTheCasesOwnNever(t *testing.T) {
	s := drivenBy(t, readerOfX, "x=1 y=2")
	s.say(engine.Event{Type: engine.ActivityCommitted, Execution: "a1", DefinitionVersion: 1}, "")
	for range 2 {
		s.say(engine.Event{Type: engine.FieldsChanged, DefinitionVersion: 2}, "z=1")
	}
	same(t, "the deviations", s.deviations(), []string{"The engine named version 2, but the case is on version 1."})
	same(t, "redone", activities(s.apply(correct("y=3")).Redo), "")
}
