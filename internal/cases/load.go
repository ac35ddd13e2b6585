package cases

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// read shows a case, as it is in the store now, to an actor who may read cases.
func read[T any](ctx context.Context, s *Service, actor accounts.Actor, id string, show func(*casefile.Case) (T, error)) (none T, err error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return none, err
	}
	return inspect(ctx, s, id, show)
}

// inspect is read for a caller that checks the actor itself.
func inspect[T any](ctx context.Context, s *Service, id string, show func(*casefile.Case) (T, error)) (none T, err error) {
	e := s.cache.lock(id)
	defer s.cache.unlock(e)
	if err := s.unpack(ctx, e); err != nil {
		return none, err
	}
	if _, err := s.catchUp(ctx, e); err != nil {
		return none, err
	}
	return show(e.file)
}

// unpack folds the entry's case if it is packed.
func (s *Service) unpack(ctx context.Context, e *entry) (err error) {
	if e.packed {
		e.packed = false
		e.file, err = s.foldEach(ctx, e.id, nil, e.log.events(e.id))
	}
	return err
}

// catchUp folds in the events that the entry lacks, and reports whether there were any.
func (s *Service) catchUp(ctx context.Context, e *entry) (moved bool, err error) {
	file, after := e.file, 0
	if file != nil {
		after = file.Seq()
	}
	events, err := s.store.Events(ctx, e.id, after, -1)
	if err != nil {
		return false, err
	}
	e.file = nil // until it is known to be whole
	if after > 0 && len(events) > 0 && events[len(events)-1].Type == casefile.ErasedType {
		return s.catchUp(ctx, e) // from the start, to be rid of its values
	}
	if file, err = s.fold(ctx, e.id, file, events); err != nil {
		return false, err
	}
	e.hold(file, events)
	e.shared = e.shared || (after > 0 && len(events) > 0)
	return len(events) > 0, nil
}

// fold applies stored events to a case, or to a new one if file is nil.
func (s *Service) fold(ctx context.Context, id string, file *casefile.Case, events []store.Event) (*casefile.Case, error) {
	return s.foldEach(ctx, id, file, slices.Values(events))
}

func (s *Service) foldEach(ctx context.Context, id string, file *casefile.Case, events iter.Seq[store.Event]) (_ *casefile.Case, err error) {
	for row := range events {
		if file == nil {
			if file, err = s.blankCase(ctx, id, row); err != nil {
				return nil, err
			}
		}
		event, err := casefile.Decode(file.Process.Schema(), row.Type, row.Fact, row.Payload)
		if err != nil {
			return nil, fmt.Errorf("case %s: event %d: %w", id, row.Seq, err)
		}
		event.Seq = row.Seq
		event.Stamp = casefile.Stamp{
			Actor: row.Actor, OnBehalfOf: row.OnBehalfOf, OccurredAt: row.OccurredAt.Time, RecordedAt: row.RecordedAt.Time,
		}
		if err := file.Fold(event); err != nil {
			return nil, err
		}
	}
	if file == nil {
		return nil, problem.New(problem.NotFound, "There is no case %.80q.", id)
	}
	return file, nil
}

// blankCase returns a case with no events, of the definition that its first event names.
func (s *Service) blankCase(ctx context.Context, id string, first store.Event) (*casefile.Case, error) {
	identity, err := casefile.DecodeIdentity(first.Fact)
	if err != nil {
		return nil, fmt.Errorf("case %s: event %d: %w", id, first.Seq, err)
	}
	p, err := s.process(ctx, identity.Definition, identity.DefinitionVersion)
	if problem.Is(err, problem.NotFound) {
		err = fmt.Errorf("case %s: version %d of its definition %q is missing", id, identity.DefinitionVersion, identity.Definition)
	}
	if err != nil {
		return nil, err
	}
	return casefile.New(id, p), nil
}
