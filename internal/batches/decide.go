package batches

import (
	"cmp"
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

// Reject closes a batch without changing any case, even during its preview. Rejecting it again changes nothing.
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
	case decisionOn(row) == status:
		return s.show(ctx, row)
	case !isUndecided(row):
		return Batch{}, errClosed(row)
	case row.Status == store.BatchPreviewing && status == store.BatchApproved:
		return Batch{}, errPreviewing
	}
	was := row.Status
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
	if err = s.store.Batches.Decide(ctx, row, was, receipt, jobs...); errors.Is(err, store.ErrNotFound) {
		return s.decide(ctx, actor, id, status, note, check) // someone else decided first, or the preview ended
	}
	return batch, err
}

func isUndecided(row store.Batch) bool {
	return row.Status == store.BatchPreviewing || row.Status == store.BatchProposed
}

// decisionOn returns a batch's status, but for a stop after its approval.
func decisionOn(row store.Batch) string {
	if row.Status == store.BatchStopped {
		return store.BatchApproved
	}
	return row.Status
}

var errPreviewing = problem.New(problem.NotReady, "The batch is still being previewed. Wait until that has ended.")

func errClosed(row store.Batch) error {
	return problem.New(problem.PlanClosed, "The batch was %s by %s.", decisionOn(row), cmp.Or(row.DecidedBy, "the server"))
}
