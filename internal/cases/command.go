package cases

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Each lost race means that another writer got through, so this many in a row is overload.
const maxAttempts = 50

// command runs decide on a case and stores what it emits. The answer is
// returned only once that is durable.
//
// It decides on the cached case without asking the store first. If the case has
// moved on, the append fails on the log's key and the command is decided again.
func command[T any](
	ctx context.Context, s *Service, actor accounts.Actor, need accounts.Permission, id string,
	decide func(*casefile.Case) (T, error),
) (none T, err error) {
	if err := actor.Require(need); err != nil {
		return none, err
	}
	e := s.cache.lock(id)
	defer s.cache.unlock(e)
	s.unpack(ctx, e)

	for range maxAttempts {
		current := e.file == nil || e.shared
		if current {
			if _, err := s.catchUp(ctx, e); err != nil {
				return none, err
			}
		}
		answer, sent, err := attempt(ctx, s, actor, e, decide)
		switch {
		case errors.Is(err, store.ErrConflict):
			e.shared = true
		case sent || current:
			return answer, err
		case e.file == nil: // refused half way, maybe for being stale: load it and decide again
		default: // a refusal, or nothing to do, holds only if the case has not moved on
			if moved, fault := s.catchUp(ctx, e); fault != nil || !moved {
				return answer, cmp.Or(fault, err)
			}
		}
	}
	return none, problem.New(problem.Unavailable, "Too many others are changing this case. Try again.")
}

// create is command for a new case, at the latest version of its definition
// unless the identity names one. It returns [store.ErrDuplicate] if the key is taken,
// and [store.ErrConflict] if an id is given and that is.
func create[T any](
	ctx context.Context, s *Service, actor accounts.Actor, id string, identity casefile.Identity,
	begin func(*casefile.Case, casefile.Identity) (T, error),
) (none T, err error) {
	p, version, err := s.Process(ctx, identity.Definition, identity.DefinitionVersion)
	if err != nil {
		return none, err
	}
	if id == "" {
		id = uuid.Must(uuid.NewV7()).String() // the system's randomness does not fail
	}
	e := s.cache.lock(id)
	defer s.cache.unlock(e)
	e.file, identity.DefinitionVersion = casefile.New(e.id, p), version
	answer, sent, err := attempt(ctx, s, actor, e, func(c *casefile.Case) (T, error) { return begin(c, identity) })
	if !sent {
		e.file = nil
	}
	return answer, err
}

// attempt decides once, and reports whether it sent a change to the store, which may then have it
// even if there is an error. The entry gets its case back only if that is what the store holds.
func attempt[T any](
	ctx context.Context, s *Service, actor accounts.Actor, e *entry, decide func(*casefile.Case) (T, error),
) (answer T, sent bool, err error) {
	file, now := e.file, s.now()
	free, err := s.freeUnits(ctx, file.Process)
	if err != nil {
		return answer, false, err
	}
	e.file = nil
	before := listingOf(file)
	answer, err = decide(file.As(casefile.Stamp{Actor: actor.Name, OccurredAt: now.Time, RecordedAt: now.Time}).Having(free))
	events, fault := file.TakeEvents()
	if fault == nil && len(events) == 0 {
		if file.Seq() > 0 {
			e.file = file
		}
		return answer, false, err
	}
	if err = cmp.Or(fault, err); err != nil {
		return answer, false, err
	}

	change := before.changeTo(file, now)
	change.Notices = notices(file, events, before, now)
	if more, ok := any(answer).(interface{ addTo(*store.Change) }); ok {
		more.addTo(&change)
	}
	if change.Events, err = eventRows(file.ID, events); err != nil {
		return answer, false, err
	}
	if change.Receipt, err = s.receipt(ctx, file.ID, answer); err != nil {
		return answer, false, err
	}
	if err = s.store.Log.Append(ctx, change); err != nil {
		return answer, true, err
	}
	if change.Erasure == nil { // else the entry's log has the values that are gone
		e.file = file
		for i, row := range change.Events {
			e.note(&events[i], row)
		}
	}
	markAnswered(ctx)
	return answer, true, nil
}

func eventRows(caseID string, events []casefile.Event) ([]store.Event, error) {
	rows := make([]store.Event, len(events))
	for i, e := range events {
		fact, payload, err := e.Encode()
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
