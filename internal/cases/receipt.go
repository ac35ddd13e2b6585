package cases

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const receiptLifetime = 24 * time.Hour

// Claim is a request with an idempotency key. A command that finds one in its
// context stores its answer in the same transaction as its events, so a crash
// cannot leave the deed without the receipt.
type Claim struct {
	Caller accounts.Actor
	Key    string
	// Request is a digest of the request. The same key with another is refused.
	Request string
	// Status is the HTTP status of a successful answer.
	Status int

	answered bool
}

// Answer is a stored answer, to be sent again.
type Answer struct {
	Status int
	JSON   string
}

type claimKey struct{}

// WithClaim returns a context whose command is done at most once for the claim's key.
func WithClaim(ctx context.Context, claim *Claim) context.Context {
	return context.WithValue(ctx, claimKey{}, claim)
}

// ClaimIn returns the context's claim, or nil.
func ClaimIn(ctx context.Context) *Claim {
	claim, _ := ctx.Value(claimKey{}).(*Claim)
	return claim
}

// EarlierAnswer returns the answer that the claim's key has had, or nil.
func (s *Service) EarlierAnswer(ctx context.Context, claim *Claim) (*Answer, error) {
	receipt, err := s.store.Receipts.Get(ctx, claim.Caller.ID, claim.Key, s.now())
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case receipt.Answer == "":
		return nil, problem.New(problem.CaseErased, "This Idempotency-Key has been used, and its answer was erased with its case.")
	case receipt.Request != claim.Request:
		return nil, problem.New(problem.KeyReused, "This Idempotency-Key was used for a different request.")
	default:
		return &Answer{receipt.Status, receipt.Answer}, nil
	}
}

// Remember stores the answer to a claim that succeeded without changing anything.
func (s *Service) Remember(ctx context.Context, claim *Claim, caseID string, answer Answer) error {
	if claim.answered {
		return nil
	}
	switch err := s.store.Receipts.Add(ctx, s.newReceipt(claim, caseID, answer)); {
	case errors.Is(err, store.ErrAnswered):
		return nil
	case err != nil || caseID == "":
		return err
	default:
		return s.sweepIfErased(context.WithoutCancel(ctx), caseID)
	}
}

// ForgetOldAnswers frees the space of answers that have expired.
func (s *Service) ForgetOldAnswers(ctx context.Context) error {
	return s.store.Receipts.DropExpired(ctx, s.now())
}

// receipt returns what to store with a command, which is nil if it has no claim.
func (s *Service) receipt(ctx context.Context, caseID string, answer any) (*store.Receipt, error) {
	claim := ClaimIn(ctx)
	if claim == nil {
		return nil, nil
	}
	text, err := json.Marshal(answer)
	return s.newReceipt(claim, caseID, Answer{claim.Status, string(text)}), err
}

func (s *Service) newReceipt(claim *Claim, caseID string, answer Answer) *store.Receipt {
	now := s.now()
	return &store.Receipt{
		Caller: claim.Caller.ID, Key: claim.Key, Request: claim.Request, Status: answer.Status, Answer: answer.JSON,
		CaseID: caseID, Now: now, ExpiresAt: store.At(now.Add(receiptLifetime)),
	}
}

func markAnswered(ctx context.Context) {
	if claim := ClaimIn(ctx); claim != nil {
		claim.answered = true
	}
}
