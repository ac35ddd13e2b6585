package accounts

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Rescue makes a user an enabled admin, and returns the secret of a sign-in link
// for them. It is for someone who holds the store, and must not be reachable over HTTP.
func (s *Service) Rescue(ctx context.Context, name string) (string, error) {
	err := s.changeUser(ctx, name, func(row *store.User) { row.Role, row.DisabledAt = string(Admin), store.Time{} })
	if err != nil {
		return "", err
	}
	return s.SignInLink(ctx, name)
}
