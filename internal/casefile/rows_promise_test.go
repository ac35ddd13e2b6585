package casefile_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/enact"
)

// TestPromiseWithTables breaks and recovers random processes over a table, whose rows are changed, added, removed and
// reordered on the way. In the end the document, the work that stands and its effects must be a clean run's.
func TestPromiseWithTables(t *testing.T) {
	besiegeRows(t, false, "row in a later round", "row released", "row stood", "row gone", "rows moved", "no more undone than had to be")
}

// TestPromiseWithShuffledInstances has an engine run the rows, in another order each time.
func TestPromiseWithShuffledInstances(t *testing.T) {
	besiegeRows(t, true, "instance reused", "instance retried", "row stood", "row gone", "rows moved", "other arguments",
		string(casefile.InputsChanged), string(casefile.NotReached))
}

func besiegeRows(t *testing.T, underEngine bool, mustSee ...string) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		m := drawTableModel(t, underEngine)
		s := &rowSiege{t: t, model: m, seen: seen, effects: map[int]call{}, faults: rapid.IntRange(1, 4).Draw(t, "faults")}
		defer s.logIfFailed()
		s.truth = sheet{fields: map[string]int{"rate": 1}, rows: []map[string]int{}}
		for range rapid.IntRange(0, 4).Draw(t, "rows") {
			s.addRow()
		}
		if underEngine {
			s.c = follow(t, compile(t, m.def))
			s.workAsEngine()
		} else {
			s.c = begin(t, compile(t, m.def), nil)
			s.workAsClerks()
		}
		s.checkOutcome()
	})
	for _, what := range append(mustSee, "rollback", "correct", "retry") {
		if seen[what] == 0 && !t.Failed() {
			t.Errorf("this never happened: %s", what)
		}
	}
	t.Log(seen)
}

// rowSiege is one case of a [tableModel].
type rowSiege struct {
	t     *rapid.T
	model *tableModel
	c     *casefile.Case
	seen  map[string]int
	log   []casefile.Event

	// truth is what capture answers from now on.
	truth   sheet
	lastKey int
	effects map[int]call // by execution
	faults  int          // that are yet to happen
	// offered follows the rows on offer as the worklist does: by what has changed.
	offered map[string]enact.RowsOnOffer
	tasks   map[enact.Work]bool
}

func (s *rowSiege) pick(n int) int { return rapid.IntRange(0, n-1).Draw(s.t, "pick") }

func (s *rowSiege) fails(oneIn int) bool {
	if s.faults == 0 || s.pick(oneIn) != oneIn-1 {
		return false
	}
	s.faults--
	return true
}

func (s *rowSiege) events() []casefile.Event {
	s.log = append(s.log, must(s.c.Log.Take())(s.t)...)
	return s.log
}

func (s *rowSiege) logIfFailed() {
	if !s.t.Failed() || s.c == nil {
		return
	}
	s.t.Log(asJSON(s.model.def.Activities), asJSON(s.model.def.Flows))
	events, _ := s.c.Log.Take()
	for _, e := range append(s.log, events...) {
		fact, payload, _ := codec.Encode(e)
		s.t.Log(e.Fact.Type(), fact, payload)
	}
}

func (s *rowSiege) callOf(e *casefile.Execution) call {
	if s.model.jobs[e.Node()].byArguments {
		return call{e.Node(), e.Item(), e.Arguments.String()}
	}
	return call{e.Node(), e.Item(), nested(s.c.Process, e.Inputs)}
}

func (s *rowSiege) act(e *casefile.Execution) {
	if e.Activity().HasEffect() {
		s.effects[e.Number] = s.callOf(e)
	}
}

func (s *rowSiege) compensate() {
	e := s.c.Queue[0]
	if _, stands := s.effects[e.Number]; !stands {
		s.t.Fatalf("execution %d is to be compensated, but has no effect that stands", e.Number)
	}
	delete(s.effects, e.Number)
	ok(s.t, s.c.Compensate(e.Number, casefile.Done, ""))
}
