package cases

import (
	"context"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Now reads the service's clock, so that other services keep the same time.
func (s *Service) Now() time.Time { return s.now().Time }

// Rehearse returns a copy of a case that is the caller's own. Commands can be
// tried on it, and nothing that they emit is stored.
func (s *Service) Rehearse(ctx context.Context, actor accounts.Actor, id string) (*casefile.Case, error) {
	if err := actor.Require(accounts.Recover); err != nil {
		return nil, err
	}
	events, err := s.store.Log.Events(ctx, id, 0, -1)
	if err != nil {
		return nil, err
	}
	return s.fold(ctx, id, nil, events)
}

// ApplyInBatch runs apply on a case as one command, and stores the row that it
// returns in that command's transaction. If the row has its result already,
// nothing is stored and the error is [store.ErrNotFound].
func (s *Service) ApplyInBatch(ctx context.Context, actor accounts.Actor, id string, apply func(*casefile.Case) (store.BatchCase, error)) error {
	_, err := command(ctx, s, actor, accounts.Recover, id, func(c *casefile.Case) (batchResult, error) {
		row, err := apply(c)
		return batchResult(row), err
	})
	return err
}

type batchResult store.BatchCase

func (r batchResult) addTo(change *store.Change) { change.BatchCase = new(store.BatchCase(r)) }
