package batches

import (
	"context"
	"errors"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Approve has a job apply a batch to the cases that are ready. Approving it again changes nothing.
func (s *Service) Approve(ctx context.Context, actor accounts.Actor, id, note string) (Batch, error) {
	return s.decide(ctx, actor, id, store.BatchApproved, note, func(b Batch) error {
		switch {
		case b.FourEyes && b.ProposedBy == actor.Name:
			return problem.New(problem.OwnPlan,
				"This process needs four eyes: someone other than %s must approve the batch.", b.ProposedBy)
		case b.Bars(actor.Name):
			return problem.New(problem.OwnPlan,
				"This process needs four eyes: %s gave a value in the batch, so someone else must approve it.",
				actor.Name)
		case b.Counts[Ready] == 0:
			return problem.New(problem.PlanBlocked, "The remedy can be applied to none of these cases.")
		default:
			return checkNote("note", note, "")
		}
	}, store.Job{Args: application{id}})
}

// Reject closes a batch without changing any case. Rejecting it again changes nothing.
func (s *Service) Reject(ctx context.Context, actor accounts.Actor, id, note string) (Batch, error) {
	return s.decide(ctx, actor, id, store.BatchRejected, note, func(Batch) error { return checkNote("note", note, "") })
}

func (s *Service) decide(
	ctx context.Context, actor accounts.Actor, id, status, note string, check func(Batch) error, jobs ...store.Job,
) (Batch, error) {
	row, err := s.find(ctx, actor, accounts.Recover, id)
	switch {
	case err != nil:
		return Batch{}, err
	case row.Status == status:
		return s.show(ctx, row)
	case row.Status != store.BatchProposed:
		return Batch{}, problem.New(problem.PlanClosed, "The batch was %s by %s.", row.Status, row.DecidedBy)
	}
	row.Status = status
	row.DecidedBy = actor.Name
	row.DecidedAt = s.log.Now()
	row.Note = note
	batch, err := s.show(ctx, row)
	if err != nil {
		return Batch{}, err
	}
	if err := check(batch); err != nil {
		return Batch{}, err
	}
	receipt, err := s.log.Receipts().For(ctx, "", batch)
	if err != nil {
		return Batch{}, err
	}
	if err = s.store.Batches.Decide(ctx, row, receipt, jobs...); errors.Is(err, store.ErrNotFound) {
		return s.decide(ctx, actor, id, status, note, check) // someone else decided first
	}
	return batch, err
}
