package casefile_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// outside is what the sources of writes from outside remember.
type outside struct {
	sent int
	// timedFrom is the execution for which the world's timer last left a write, and timerWrite that step, or 0.
	timedFrom, timerWrite int
	// ranDuring has, by the step of a write, the executions that had started too early to read it.
	ranDuring map[int][]int
	// sender is another case of the same definition, or nil.
	sender *casefile.Case
}

// A siege has at most this many writes from outside.
const maxOutsideWrites = 8

func (s *siege) outsideMoves() (moves []func()) {
	if s.outside.sent >= maxOutsideWrites || s.c.Ending.Completed || s.c.Ending.Cancelled {
		return nil
	}
	for _, source := range s.world.Sources {
		if s.mayWrite(source) {
			moves = append(moves, func() { s.writeFrom(source) })
		}
	}
	return moves
}

func (s *siege) mayWrite(source processtest.Source) bool {
	station := s.c.RunningOf(source.Station, "")
	hasBeenLeft := func(e *casefile.Execution) bool {
		return e.Node() == source.Station && (hasCommitted(e.Step) || e.State == recovery.Undone)
	}
	switch {
	case source.Kind == processtest.Timer && (station == nil || !s.timerMayRing()):
		return false
	case source.Kind == processtest.Timer && s.timerHasCounted():
		return true
	case source.Kind == processtest.Caller && len(s.c.Run.Unreached()) > 0:
		return false // it would read values that are still to be redone, and a person would have to mend it
	case s.writesAtAnyTime:
		return station != nil || s.happens(12)
	default:
		return station != nil && station.Reached() && !slices.ContainsFunc(s.c.Executions, hasBeenLeft)
	}
}

// timerMayRing lets the timer ring again only for a redo of its station, where the two ringings count as one.
func (s *siege) timerMayRing() bool {
	if s.outside.timedFrom == 0 {
		return true
	}
	first := s.execution(s.outside.timedFrom)
	return first.SentBackBy != nil && first.State != recovery.Aborted && s.c.Run.Step(s.outside.timerWrite).Reached()
}

func (s *siege) timerHasCounted() bool {
	return s.outside.timerWrite != 0 && len(s.c.Run.Step(s.outside.timerWrite).Writes()) > 0
}

func (s *siege) writeFrom(source processtest.Source) {
	arrival := processtest.Arrival{Source: source, N: s.anyValue()}
	if source.Kind == processtest.Timer {
		arrival.N = 1
	}
	want := arrival.Writes(processtest.DocOf(s.c.Run.Document().Whole()))
	// A timer or a signal leaves a write even if its condition is false. Another case passes this one over.
	leavesWrite := source.Kind != processtest.OtherCase || len(want) > 0
	if source.Kind == processtest.Timer && s.timerHasCounted() {
		leavesWrite = false
		s.seen["timer that had counted"]++
	}

	unfinished, next := slices.Concat(s.c.Run.Running(), s.c.Run.Failed()), s.nextStepID()
	s.deliver(arrival, want)
	write := s.c.Run.Step(next)
	same(s.t, "whether there is a write from outside", write != nil && write.Kind == recovery.Write, leavesWrite)
	if !leavesWrite {
		return
	}
	same(s.t, "what came from outside", processtest.DocOf(write.Writes()), want)
	s.sawIf(!write.Reached(), "write ahead of control")
	for _, step := range unfinished {
		s.outside.ranDuring[write.ID] = append(s.outside.ranDuring[write.ID], step.ID)
	}
	arrivals := s.world.Arrivals[source.Station]
	if source.Kind == processtest.Timer { // it takes the place of a ringing that set nothing
		arrivals = slices.DeleteFunc(arrivals, func(a processtest.Arrival) bool { return a.Kind == processtest.Timer })
		s.outside.timedFrom = s.c.RunningOf(source.Station, "").Number
		s.outside.timerWrite = write.ID
	}
	arrival.Step = write.ID
	s.world.Arrivals[source.Station] = append(arrivals, arrival)
}

func (s *siege) nextStepID() (id int) {
	for s.c.Run.Step(id) != nil {
		id++
	}
	return id
}

// deliver takes the values for a source that has no rule to work them out.
func (s *siege) deliver(a processtest.Arrival, values processtest.Doc) {
	s.outside.sent++
	id, data := fmt.Sprint("signal ", s.outside.sent), fmt.Sprintf(`{"n": %d}`, a.N)
	switch {
	case a.Kind == processtest.Signal:
		rules.Of(s.c).Signal(id, a.Key, data)
	case a.Kind == processtest.OtherCase:
		s.passOnSignal(id, a.Key, data)
	case a.Kind == processtest.Timer:
		s.letAnHourPass()
	case a.Kind == processtest.Given && s.engine != "":
		must(engine.Of(s.c).Receive(engine.Event{Type: engine.FieldsChanged}, values.JSON(), ""))(s.t)
	default:
		change := &casefile.FieldsChanged{By: "a caller"}
		if a.From != "" {
			change.Reads = []string{a.From}
		}
		ok(s.t, s.c.Write(change, casefile.Payload{Values: s.c.Checker().Values(values.JSON(), nil)}))
		s.c.Advance()
	}
}

func (s *siege) passOnSignal(id, name, data string) {
	if s.outside.sender == nil {
		s.outside.sender = begin(s.t, s.c.Process, nil)
	}
	sender := rules.Of(s.outside.sender)
	sender.Signal(id, name, data)
	order := sender.NextOrder()
	ok(s.t, rules.Of(s.c).Receive(order))
	ok(s.t, sender.Fire(order, true))
}

func (s *siege) letAnHourPass() {
	stamp := s.c.Log.Stamp
	stamp.OccurredAt = stamp.OccurredAt.Add(time.Hour)
	stamp.RecordedAt = stamp.OccurredAt
	rules.Of(s.c.As(stamp)).RingTimers()
}

// arrivals returns the writes from outside that count.
func (s *siege) arrivals() (all []processtest.Arrival) {
	for _, station := range slices.Sorted(maps.Keys(s.world.Arrivals)) {
		all = append(all, s.world.Arrivals[station]...)
	}
	return all
}

// forgetDroppedWrites follows an approval. Only a write that no rule made may be lost, and the plan must say so.
func (s *siege) forgetDroppedWrites(plan *casefile.Plan) {
	dropped := 0
	for station, arrivals := range s.world.Arrivals {
		s.world.Arrivals[station] = slices.DeleteFunc(arrivals, func(a processtest.Arrival) bool {
			return a.Kind == processtest.Caller && slices.Contains(plan.Affected, a.Step)
		})
		dropped += len(arrivals) - len(s.world.Arrivals[station])
	}
	if plan.Remedy != recovery.Cancel {
		same(s.t, "how many writes the plan says that it drops", len(plan.Dropped), dropped)
		s.sawIf(dropped > 0, "write dropped")
	}
}

// checkEndlessRulesAreStopped sets them off in a copy of the case. The server must open an incident of its own.
func (s *siege) checkEndlessRulesAreStopped() {
	c := s.load()
	rules.Of(c).Signal("endless", processtest.EndlessSignal, "{}")
	ok(s.t, c.Validate())
	same(s.t, "how many incidents are open after endless rules", len(c.Incidents.Open), len(s.c.Incidents.Open)+1)
	s.seen["endless rules"]++
}

// mayLosePlaceOfWrite reports whether the server cannot tell which parallel arm a write bears on, since no
// reads are declared. If an engine then runs the arms in another order, the write has no place that is surely right.
func (s *siege) mayLosePlaceOfWrite() bool {
	return s.Outside && s.c.Process.Definition().Activities[0].Reads == nil
}

// hasOvertakenWrite reports whether the server has noted that, for which it opens an incident at the write.
func (s *siege) hasOvertakenWrite() bool {
	return slices.ContainsFunc(s.c.Run.Stops().Ahead(), func(stop *enact.Step) bool { return stop.OvertakenBy() != nil })
}

// leaveToAPerson ends a siege for which no clean run is known any more. Another is drawn in its place.
func (s *siege) leaveToAPerson() {
	s.seen["left to a person"]++
	s.t.Skip("only a person can place the write")
}
