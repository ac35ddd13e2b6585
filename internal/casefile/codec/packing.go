package codec

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/flat"
)

// typeNames numbers the types of events for packing.
var typeNames = slices.Sorted(maps.Keys(factTypes))

var packedEmptyPayload = flat.Append(nil, &casefile.Payload{})

func appendPacked(log []byte, e casefile.Event) []byte {
	typ, _ := slices.BinarySearch(typeNames, e.Fact.Type())
	occurred, recorded := e.OccurredAt.UnixMicro(), e.RecordedAt.UnixMicro()
	for _, n := range []int64{int64(typ), occurred, recorded - occurred} {
		log = flat.AppendInt(log, n)
	}
	log = flat.AppendString(flat.AppendString(log, e.Actor), e.OnBehalfOf)
	log = flat.Append(log, e.Fact)
	if e.Payload.IsEmpty() { // as most are
		return append(log, packedEmptyPayload...)
	}
	return flat.Append(log, new(e.Payload))
}

// packedEvents yields the events that [appendPacked] added, from a case's first.
func packedEvents(log string) iter.Seq2[casefile.Event, error] {
	return func(yield func(casefile.Event, error) bool) {
		var e casefile.Event
		for in := (flat.Reader{Rest: log}); in.Rest != ""; {
			e = casefile.Event{Seq: e.Seq + 1, Fact: newFact(typeNames[in.Int()])}
			occurred := in.Int()
			e.OccurredAt = time.UnixMicro(occurred).UTC()
			e.RecordedAt = time.UnixMicro(occurred + in.Int()).UTC()
			e.Actor = in.Text()
			e.OnBehalfOf = in.Text()
			in.Read(e.Fact)
			in.Read(&e.Payload)
			if !yield(e, in.Err) {
				return
			}
		}
	}
}
