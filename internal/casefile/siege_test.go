package casefile_test

import (
	"encoding/json"
	"slices"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
)

// A siege that takes more moves than this is taken never to end.
const maxMoves = 5000

// siege plays everybody else against one case. Each role has a file: the clerks or the
// engine, the operator, the sources of outside writes, and the world in which effects stand.
//
// It names executions and plans by their numbers, because the case is now and then loaded anew.
type siege struct {
	twin
	t     *rapid.T
	world *processtest.World
	c     *casefile.Case
	log   []casefile.Event // taken from the case so far
	seen  map[string]int   // how often each thing has happened, in all the sieges of the twin
	moves int

	trouble int   // how many more things may go wrong
	wrong   []int // the executions that committed with wrong outputs

	operator operator
	outside  outside
	effects  effects
	records  records
	asides   asides
}

func newSiege(t *rapid.T, tw twin, seen map[string]int) *siege {
	return &siege{
		twin: tw, t: t, world: processtest.Draw(t, tw.Options), seen: seen,
		trouble:  rapid.IntRange(1, 12).Draw(t, "trouble"),
		operator: operator{accepted: map[int][]string{}, deferredAfter: map[int]int{}},
		records:  records{},
		asides:   newAsides(),
		outside:  outside{ranDuring: map[int][]int{}},
		effects:  effects{standing: map[int]processtest.Call{}, released: map[int]release{}},
	}
}

func pick[T any](s *siege, of []T) T { return of[rapid.IntRange(0, len(of)-1).Draw(s.t, "pick")] }

// happens is true about once in so many times. It scatters the draw, since rapid favours small numbers.
func (s *siege) happens(oneIn int) bool {
	return rapid.Uint32().Draw(s.t, "luck")*2654435761>>16%uint32(oneIn) == 1
}

func (s *siege) goesWrong(oneIn int) bool {
	if s.trouble == 0 || !s.happens(oneIn) {
		return false
	}
	s.trouble--
	return true
}

func (s *siege) anyValue() int { return rapid.IntRange(0, processtest.Range-1).Draw(s.t, "value") }

func (s *siege) sawIf(happened bool, what string) {
	if happened {
		s.seen[what]++
	}
}

func (s *siege) execution(n int) *casefile.Execution { return s.c.Executions[n-1] }

// inputs leaves out what an execution was given but does not read.
func (s *siege) inputs(e *casefile.Execution) processtest.Doc {
	return processtest.DocOf(e.Inputs.Only(s.world.Reads(e.Node())))
}

// right returns the outputs that an execution should come to.
func (s *siege) right(e *casefile.Execution) processtest.Doc {
	return s.world.Perform(e.Node(), s.inputs(e))
}

// spoil may make one of an activity's outputs wrong, and reports whether it did.
func (s *siege) spoil(activity string, outputs processtest.Doc) bool {
	odds := 6
	if activity == processtest.Form {
		odds = 2
	}
	if len(outputs) == 0 || s.world.Counts(activity) || !s.goesWrong(odds) {
		return false
	}
	field := pick(s, outputs.Fields())
	outputs[field] = (outputs[field] + 1) % processtest.Range
	return true
}

// makeOneOf makes one of the moves, and reports whether there was any.
func (s *siege) makeOneOf(moves []func()) bool {
	if len(moves) == 0 {
		return false
	}
	pick(s, moves)()
	s.afterMove()
	return true
}

// afterMove checks what must hold between any two commands. It may replace the case.
func (s *siege) afterMove() {
	s.moves++
	if s.moves > maxMoves {
		s.t.Fatal("the case does not end")
	}
	ok(s.t, s.c.Validate())
	s.checkWaitingPlans()
	s.checkGuesswork()
	s.checkRecords()
	s.checkRedosWereNeeded()
	s.wrong = slices.DeleteFunc(s.wrong, func(n int) bool {
		return !s.execution(n).InTrace() || s.execution(n).Corrections != nil
	})
	if s.happens(60) {
		loaded := s.load()
		same(s.t, "the case loaded in mid-run", describe(loaded), describe(s.c))
		s.c = loaded
		s.seen["refold"]++
	}
}

// events returns the whole log.
func (s *siege) events() []casefile.Event {
	s.log = append(s.log, must(s.c.Log.Take())(s.t)...)
	return s.log
}

// load stores the log as text, and folds a new case from that.
func (s *siege) load() *casefile.Case {
	loaded := blankLike(s.t, s.c).As(s.c.Log.Stamp)
	for _, e := range s.events() {
		fact, payload, err := codec.Encode(e)
		ok(s.t, err)
		stored := must(codec.DecodeIn(loaded, e.Seq, e.Fact.Type(), fact, payload))(s.t)
		stored.Seq, stored.Stamp = e.Seq, e.Stamp
		ok(s.t, loaded.Fold(stored))
	}
	return loaded
}

func (s *siege) logIfFailed() {
	if !s.t.Failed() || s.c == nil {
		return
	}
	s.t.Logf("%s", must(json.Marshal(s.c.Process.Definition()))(s.t))
	last, _ := s.c.Log.Take() // the failure may be the log's own
	for _, e := range slices.Concat(s.log, last) {
		fact, payload, _ := codec.Encode(e)
		s.t.Log(e.Fact.Type(), fact, payload)
	}
}
