package caselog

import (
	"context"
	"encoding/json"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Claim is a request with an idempotency key. A command that finds one in its
// context stores its answer in the same transaction as its events, so a crash
// cannot leave the deed without the receipt.
type Claim struct {
	// Caller is the id of the account whose key it is.
	Caller string
	Key    string
	// Request is a digest of the request. The same key with another is refused.
	Request string
	// Status is the HTTP status of a successful answer.
	Status int

	answered bool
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

// MarkAnswered notes that the receipt of the context's claim is stored, which spares [Receipts.Remember] a write.
func MarkAnswered(ctx context.Context) {
	if claim := ClaimIn(ctx); claim != nil {
		claim.answered = true
	}
}

// receipt returns what to store with a change, which is nil if the context has no claim.
func (l *Log) receipt(ctx context.Context, caseID string, answer any) (*store.Receipt, error) {
	claim := ClaimIn(ctx)
	if claim == nil {
		return nil, nil
	}
	text, err := json.Marshal(answer)
	if err != nil {
		return nil, err
	}
	return claim.receipt(caseID, Answer{claim.Status, string(text)}, l.Now()), nil
}

func (c *Claim) receipt(caseID string, answer Answer, now store.Time) *store.Receipt {
	return &store.Receipt{
		Caller: c.Caller, Key: c.Key, Request: c.Request, Status: answer.Status, Answer: answer.JSON,
		CaseID: caseID, Now: now, ExpiresAt: store.At(now.Add(receiptLifetime)),
	}
}
