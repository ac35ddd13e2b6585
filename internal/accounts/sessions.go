package accounts

import (
	"context"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// sessionLife covers a long working day. Use does not extend it.
const sessionLife = 12 * time.Hour

// SignIn returns the secret of a new session. An unknown name, a wrong password
// and a disabled user get the same refusal after the same time.
func (s *Service) SignIn(ctx context.Context, name, password string) (string, error) {
	row, err := s.userRow(ctx, name)
	if err != nil && !problem.Is(err, problem.NotFound) {
		return "", err
	}
	matches, err := passwordMatches(ctx, password, row.PasswordHash)
	if err != nil {
		return "", err
	}
	if !matches || !row.DisabledAt.IsZero() {
		return "", wrongCredentials()
	}
	return s.startSession(ctx, row)
}

func wrongCredentials() error {
	return problem.New(problem.Unauthenticated, "the name or the password is wrong")
}

func (s *Service) startSession(ctx context.Context, user store.User) (string, error) {
	secret := newSecret()
	session := store.Session{SecretHash: hashSecret(secret), UserName: user.Name, ExpiresAt: s.after(sessionLife)}
	if err := s.store.AddSession(ctx, session, user.PasswordHash, s.now()); errors.Is(err, store.ErrNotFound) {
		return "", wrongCredentials()
	} else if err != nil {
		return "", err
	}
	return secret, nil
}

// Session returns the user who is signed in with that secret, as they are now.
func (s *Service) Session(ctx context.Context, secret string) (Actor, error) {
	row, err := s.store.SessionUser(ctx, hashSecret(secret), s.now())
	if errors.Is(err, store.ErrNotFound) {
		return Actor{}, problem.New(problem.Unauthenticated, "you are not signed in")
	} else if err != nil {
		return Actor{}, err
	}
	return userFrom(row).Actor, nil
}

// SignOut ends a session, if it has not ended already.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	return s.store.EndSession(ctx, hashSecret(secret))
}

// ChangePassword is [Service.SetPassword] for someone who knows the current one.
// It returns a new session in place of those that it ends.
func (s *Service) ChangePassword(ctx context.Context, name, current, password string) (string, error) {
	row, err := s.userRow(ctx, name)
	if err != nil {
		return "", err
	}
	if matches, err := passwordMatches(ctx, current, row.PasswordHash); err != nil {
		return "", err
	} else if !matches {
		return "", problem.InField(problem.Unauthenticated, "current", "that is not your current password")
	}
	if err := s.SetPassword(ctx, name, password); err != nil {
		return "", err
	}
	return s.SignIn(ctx, name, password)
}
