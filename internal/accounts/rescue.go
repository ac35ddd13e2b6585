package accounts

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Rescue makes a user an enabled admin, and returns the secret of a sign-in link
// for them. It is for someone who holds the store, and must not be reachable over HTTP.
func (s *Service) Rescue(ctx context.Context, name string) (string, error) {
	// The link comes first: if the rest fails, nobody has its secret and nobody has become an admin.
	secret, err := s.SignInLink(ctx, name)
	if err != nil {
		return "", err
	}
	err = s.changeUser(ctx, name, func(row *store.User) error {
		row.Role = string(Admin)
		row.DisabledAt = store.Time{}
		return nil
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}
