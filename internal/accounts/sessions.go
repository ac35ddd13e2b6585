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
	return s.startSession(ctx, row, store.SignIn{})
}

func wrongCredentials() error {
	return problem.New(problem.Unauthenticated, "the name or the password is wrong")
}

func (s *Service) newSession(user store.User) (secret string, row store.Session) {
	secret = newSecret()
	return secret, store.Session{SecretHash: hashSecret(secret), UserName: user.Name, ExpiresAt: s.after(sessionLife)}
}

// startSession stores a session together with whatever else in asks for, so
// that no failure can spend a link or change a password and leave its user outside.
func (s *Service) startSession(ctx context.Context, user store.User, in store.SignIn) (string, error) {
	secret, session := s.newSession(user)
	in.Session = session
	in.PasswordHash = user.PasswordHash
	in.Now = s.now()
	if err := s.store.Sessions.SignIn(ctx, in); errors.Is(err, store.ErrNotFound) {
		return "", wrongCredentials()
	} else if err != nil {
		return "", err
	}
	return secret, nil
}

// Session returns the user who is signed in with that secret, as they are now.
func (s *Service) Session(ctx context.Context, secret string) (Actor, error) {
	row, err := s.store.Sessions.User(ctx, hashSecret(secret), s.now())
	if errors.Is(err, store.ErrNotFound) {
		return Actor{}, problem.New(problem.Unauthenticated, "you are not signed in")
	} else if err != nil {
		return Actor{}, err
	}
	return userFrom(row).Actor, nil
}

// EndSession ends a session, if it has not ended already.
func (s *Service) EndSession(ctx context.Context, secret string) error {
	return s.store.Sessions.End(ctx, hashSecret(secret))
}

// SignOut ends a user's session and discards their drafts, or does neither.
func (s *Service) SignOut(ctx context.Context, user Actor, secret string) error {
	return s.store.Sessions.SignOut(ctx, hashSecret(secret), user.Name)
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
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return "", err
	}
	return s.startSession(ctx, row, store.SignIn{NewPasswordHash: hash})
}
