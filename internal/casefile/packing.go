package casefile

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/flat"
)

// factTypes numbers the types of events for packing.
var factTypes = slices.Sorted(maps.Keys(newFact))

// AppendPacked adds the event to a copy of its log that is kept in memory.
// That is smaller than the stored text, and much quicker to read.
func (e *Event) AppendPacked(log []byte) []byte {
	typ, _ := slices.BinarySearch(factTypes, e.Fact.Type())
	occurred, recorded := e.OccurredAt.UnixMicro(), e.RecordedAt.UnixMicro()
	for _, n := range []int64{int64(typ), occurred, recorded - occurred} {
		log = flat.AppendInt(log, n)
	}
	log = flat.AppendString(flat.AppendString(log, e.Actor), e.OnBehalfOf)
	return flat.Append(flat.Append(log, e.Fact), &e.Payload)
}

// Unpack yields the events that [Event.AppendPacked] added, from a case's first.
// After an error the case must be read from the store.
func Unpack(log string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		var e Event
		for in := (flat.Reader{Rest: log}); in.Rest != ""; {
			e = Event{Seq: e.Seq + 1, Fact: newFact[factTypes[in.Int()]]()}
			occurred := in.Int()
			e.OccurredAt, e.RecordedAt = time.UnixMicro(occurred).UTC(), time.UnixMicro(occurred+in.Int()).UTC()
			e.Actor, e.OnBehalfOf = in.Text(), in.Text()
			in.Read(e.Fact)
			in.Read(&e.Payload)
			if !yield(e, in.Err) {
				return
			}
		}
	}
}

// Identity returns that of the case which the event begins, if it is a log's first.
func (e *Event) Identity() Identity {
	if started, begins := e.Fact.(*caseStarted); begins {
		return started.Identity
	}
	return Identity{}
}
