package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Receipt is for a change that another service makes. It returns what to store
// in that change's transaction, which is nil if the request has no idempotency key.
func (s *Service) Receipt(ctx context.Context, caseID string, answer any) (*store.Receipt, error) {
	return s.receipt(ctx, caseID, answer)
}

// Size is the most items on the page, so that other services' lists are paged alike.
func (p Paging) Size() int { return p.size() }
