package batches

import (
	"context"
	"errors"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Exclude leaves some cases out of a batch that awaits its decision, all or none. Excluding one again changes nothing.
func (s *Service) Exclude(ctx context.Context, actor accounts.Actor, id string, caseIDs []string) (Batch, error) {
	row, err := s.find(ctx, actor, accounts.Recover, id)
	switch {
	case err != nil:
		return Batch{}, err
	case row.Status == store.BatchPreviewing:
		return Batch{}, errPreviewing
	case row.Status != store.BatchProposed:
		return Batch{}, errClosed(row)
	case len(caseIDs) == 0:
		return Batch{}, invalid("cases", "Name at least one case to leave out.")
	}
	caseIDs = slices.Compact(slices.Sorted(slices.Values(shape.Map(caseIDs, storable))))
	err = s.store.Batches.Exclude(ctx, row.ID, caseIDs)
	if stranger, ok := errors.AsType[*store.NotInBatchError](err); ok {
		return Batch{}, problem.InField(problem.InvalidRequest, "cases", "The batch has no case %.80q.", stranger.CaseID)
	} else if errors.Is(err, store.ErrNotFound) {
		return s.Exclude(ctx, actor, id, caseIDs) // someone decided first
	} else if err != nil {
		return Batch{}, err
	}
	return s.show(ctx, row)
}

// Stop ends an approved batch. Once it returns, no more cases change. Stopping one that has ended changes nothing.
func (s *Service) Stop(ctx context.Context, actor accounts.Actor, id string) (Batch, error) {
	row, err := s.find(ctx, actor, accounts.Recover, id)
	switch {
	case err != nil:
		return Batch{}, err
	case isUndecided(row):
		return Batch{}, problem.New(problem.NotReady, "The batch has not been approved, so it changes nothing. Reject it instead.")
	case row.Status == store.BatchRejected:
		return Batch{}, errClosed(row)
	}
	if err := s.store.Batches.Stop(ctx, row.ID, actor.Name, s.log.Now()); err != nil {
		return Batch{}, err
	}
	return s.Batch(ctx, actor, id)
}
