package caselog

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

func eventRows(caseID string, events []casefile.Event) ([]store.Event, error) {
	rows := make([]store.Event, len(events))
	for i, e := range events {
		fact, payload, err := codec.Encode(e)
		if err != nil {
			return nil, err
		}
		rows[i] = store.Event{
			CaseID: caseID, Seq: e.Seq, Type: e.Fact.Type(), Actor: e.Actor, OnBehalfOf: e.OnBehalfOf,
			OccurredAt: store.At(e.OccurredAt), RecordedAt: store.At(e.RecordedAt), Fact: fact, Payload: payload,
		}
	}
	return rows, nil
}

// Decode returns the event that is stored in a row of a case, which must have folded all those before it.
func Decode(c *casefile.Case, row store.Event) (casefile.Event, error) {
	event, err := codec.DecodeIn(c, row.Seq, row.Type, row.Fact, row.Payload)
	event.Stamp = casefile.Stamp{
		Actor: row.Actor, OnBehalfOf: row.OnBehalfOf, OccurredAt: row.OccurredAt.Time, RecordedAt: row.RecordedAt.Time,
	}
	return event, err
}
