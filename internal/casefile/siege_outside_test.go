package casefile_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// outside is what the sources of writes from outside remember.
type outside struct {
	sent int
	// timedFrom is the execution for which the world's timer has set its field, or 0.
	timedFrom int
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
	station := s.c.RunningOf(source.Station)
	switch {
	case source.Kind == processtest.Timer && station == nil:
		return false
	case source.Kind == processtest.Timer && s.outside.timedFrom != 0:
		// It may ring for the redo of its station, which must not set the field a second time.
		first := s.execution(s.outside.timedFrom)
		return first.SentBackBy != nil && first.State != recovery.Aborted
	case source.Kind == processtest.Caller && len(s.c.Run.Unreached()) > 0:
		return false // it would read values that are still to be redone, and a person would have to mend it
	case s.writesAtAnyTime:
		return station != nil || s.happens(12)
	}
	hasBeenLeft := func(e *casefile.Execution) bool {
		return e.Node() == source.Station && (e.State == recovery.Committed || e.State == recovery.Undone)
	}
	return station != nil && station.Reached() && !slices.ContainsFunc(s.c.Executions, hasBeenLeft)
}

func (s *siege) writeFrom(source processtest.Source) {
	s.outside.sent++
	arrival := processtest.Arrival{Source: source, N: s.anyValue()}
	id, data := fmt.Sprint("signal ", s.outside.sent), fmt.Sprintf(`{"n": %d}`, arrival.N)
	doc, running, logged := processtest.DocOf(s.c.Run.Document()), s.c.Run.Running(), len(s.events())
	switch source.Kind {
	case processtest.Signal:
		rules.Of(s.c).Signal(id, source.Key, data)
	case processtest.OtherCase:
		s.passOnSignal(id, source.Key, data)
	case processtest.Timer:
		arrival.N = 1
		s.letAnHourPass()
	case processtest.Caller:
		values := s.c.Checker().Values(arrival.Writes(doc).JSON(), nil)
		change := &casefile.FieldsChanged{By: "a caller", Reads: []string{source.From}}
		ok(s.t, s.c.Write(change, casefile.Payload{Values: values}))
		s.c.Advance()
	}

	want := arrival.Writes(doc)
	if source.Kind == processtest.Timer && s.outside.timedFrom != 0 {
		want = processtest.Doc{}
	}
	write, got := firstWriteIn(s.events()[logged:])
	same(s.t, "what came from outside", got, want)
	if write == nil {
		return
	}
	arrival.Step = write.ID
	s.world.Arrivals[source.Station] = append(s.world.Arrivals[source.Station], arrival)
	s.sawIf(!write.Reached(), "write ahead of control")
	for _, step := range running {
		s.outside.ranDuring[write.ID] = append(s.outside.ranDuring[write.ID], step.ID)
	}
	if source.Kind == processtest.Timer {
		s.outside.timedFrom = s.c.RunningOf(source.Station).Number
	}
}

func firstWriteIn(events []casefile.Event) (*enact.Step, processtest.Doc) {
	for _, e := range events {
		if change, isWrite := e.Fact.(*casefile.FieldsChanged); isWrite {
			return change.Step(), processtest.DocOf(e.Payload.Values)
		}
	}
	return nil, processtest.Doc{}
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
