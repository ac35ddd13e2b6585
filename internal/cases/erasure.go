package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// Erase removes a finished case's values and notes, and leaves its outline.
// Erasing it again adds nothing to its history.
func (s *Service) Erase(ctx context.Context, actor accounts.Actor, id string) (Case, error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return Case{}, err
	}
	if err := s.log.Erase(ctx, actor.Name, id); err != nil {
		return Case{}, err
	}
	return s.Case(ctx, actor, id)
}
