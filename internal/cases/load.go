package cases

import (
	"context"
	"fmt"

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
	s.unpack(ctx, e)
	if _, err := s.catchUp(ctx, e); err != nil {
		return none, err
	}
	return show(e.file)
}

// unpack folds the entry's case if it is packed. If that fails the entry is left empty, and the store is asked.
func (s *Service) unpack(ctx context.Context, e *entry) {
	if !e.packed {
		return
	}
	e.packed = false
	var file *casefile.Case
	for event, err := range casefile.Unpack(e.log) {
		if err == nil && file == nil {
			file, err = s.blankCase(ctx, e.id, event.Identity())
		}
		if err != nil || file.Fold(event) != nil {
			return
		}
	}
	e.file = file
}

// catchUp folds in the events that the entry lacks, and reports whether there were any.
func (s *Service) catchUp(ctx context.Context, e *entry) (moved bool, err error) {
	file, after := e.file, 0
	if file != nil {
		after = file.Seq()
	}
	events, err := s.store.Log.Events(ctx, e.id, after, -1)
	if err != nil {
		return false, err
	}
	e.file = nil // until it is known to be whole
	if after > 0 && len(events) > 0 && events[len(events)-1].Type == casefile.ErasedType {
		return s.catchUp(ctx, e) // from the start, to be rid of its values
	}
	if e.file, err = s.foldNoting(ctx, e.id, file, events, e.note); err != nil {
		return false, err
	}
	e.shared = e.shared || (after > 0 && len(events) > 0)
	return len(events) > 0, nil
}

// fold applies stored events to a case, or to a new one if file is nil.
func (s *Service) fold(ctx context.Context, id string, file *casefile.Case, events []store.Event) (*casefile.Case, error) {
	return s.foldNoting(ctx, id, file, events, func(*casefile.Event, store.Event) {})
}

// foldNoting is fold that shows each event to note before it is applied.
func (s *Service) foldNoting(
	ctx context.Context, id string, file *casefile.Case, events []store.Event, note func(*casefile.Event, store.Event),
) (*casefile.Case, error) {
	for _, row := range events {
		if file == nil {
			identity, err := casefile.DecodeIdentity(row.Fact)
			if err != nil {
				return nil, fmt.Errorf("case %s: event %d: %w", id, row.Seq, err)
			}
			if file, err = s.blankCase(ctx, id, identity); err != nil {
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
		note(&event, row)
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
func (s *Service) blankCase(ctx context.Context, id string, identity casefile.Identity) (*casefile.Case, error) {
	p, err := s.process(ctx, identity.Definition, identity.DefinitionVersion)
	if problem.Is(err, problem.NotFound) {
		err = fmt.Errorf("case %s: version %d of its definition %q is missing", id, identity.DefinitionVersion, identity.Definition)
	}
	if err != nil {
		return nil, err
	}
	return casefile.New(id, p), nil
}
