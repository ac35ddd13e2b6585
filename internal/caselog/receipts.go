package caselog

import (
	"context"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const receiptLifetime = 24 * time.Hour

// Answer is a stored answer, to be sent again.
type Answer struct {
	Status int
	JSON   string
}

// Receipts keeps the answers to requests with a [Claim], so that a repeat gets the same answer and does nothing.
type Receipts struct {
	stored *store.Receipts
	log    *Log
}

// Receipts returns the receipts in the log's store.
func (l *Log) Receipts() Receipts { return Receipts{stored: l.store.Receipts, log: l} }

// For returns the receipt to store in the transaction of a change that is no command.
// It is nil if the context has no claim. caseID is empty if the change is about no one case.
func (r Receipts) For(ctx context.Context, caseID string, answer any) (*store.Receipt, error) {
	return r.log.receipt(ctx, caseID, answer)
}

// Earlier returns the answer that the claim's key has had, or nil.
func (r Receipts) Earlier(ctx context.Context, claim *Claim) (*Answer, error) {
	receipt, err := r.stored.Get(ctx, claim.Caller, claim.Key, r.log.Now())
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case receipt.Answer == "":
		return nil, problem.New(problem.CaseErased,
			"This Idempotency-Key has been used, and its answer was erased with its case.")
	case receipt.Request != claim.Request:
		return nil, problem.New(problem.KeyReused, "This Idempotency-Key was used for a different request.")
	default:
		return &Answer{receipt.Status, receipt.Answer}, nil
	}
}

// Remember stores the answer to a claim that succeeded without changing anything.
func (r Receipts) Remember(ctx context.Context, claim *Claim, caseID string, answer Answer) error {
	if claim.answered {
		return nil
	}
	err := r.stored.Add(ctx, claim.receipt(caseID, answer, r.log.Now()))
	switch {
	case errors.Is(err, store.ErrAnswered):
		return nil
	case err != nil || caseID == "":
		return err
	default:
		return r.log.SweepIfErased(ctx, caseID)
	}
}

// ForgetExpired frees the space of answers that no longer count.
func (r Receipts) ForgetExpired(ctx context.Context) error {
	return r.stored.DropExpired(ctx, r.log.Now())
}
