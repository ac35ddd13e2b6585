package accounts

import (
	"context"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// linkLife bounds how long a link that was left in a log stays useful.
const linkLife = 24 * time.Hour

// SetupLink returns the secret of a link that creates the first admin, or "" if
// there is a user already. All such links die when the first user is created.
func (s *Service) SetupLink(ctx context.Context) (string, error) {
	if exists, err := s.store.Users.Any(ctx); exists || err != nil {
		return "", err
	}
	return s.newLink(ctx, "")
}

// CheckSetupLink refuses a link that [Service.SetUp] would, and does not spend it.
func (s *Service) CheckSetupLink(ctx context.Context, secret string) error {
	link, err := s.store.Sessions.LiveLink(ctx, hashSecret(secret), s.now())
	if err != nil {
		return linkError(err)
	}
	exists, err := s.store.Users.Any(ctx)
	if exists || link.UserName != "" {
		return linkError(store.ErrNotFound)
	}
	return err
}

// SetUp spends a set-up link on the first admin, and returns a session for them.
// A refused name or password leaves the link usable.
func (s *Service) SetUp(ctx context.Context, secret, name, password string) (string, error) {
	if err := s.CheckSetupLink(ctx, secret); err != nil {
		return "", err
	}
	row, err := s.newUserRow(ctx, NewUser{Name: name, Role: Admin, Password: password})
	if err != nil {
		return "", err
	}
	sessionSecret, session := s.newSession(row)
	if err := s.store.Users.AddFirst(ctx, hashSecret(secret), row, session); errors.Is(err, store.ErrDuplicate) {
		return "", nameTaken(row.Name)
	} else if err != nil {
		return "", linkError(err)
	}
	return sessionSecret, nil
}

// SignInLink returns the secret of a link that signs the user in once, within a day.
func (s *Service) SignInLink(ctx context.Context, name string) (string, error) {
	row, err := s.userRow(ctx, name)
	if err != nil {
		return "", err
	}
	return s.newLink(ctx, row.Name)
}

// SignInByLink spends a sign-in link and returns the secret of a new session.
func (s *Service) SignInByLink(ctx context.Context, secret string) (string, error) {
	link, err := s.store.Sessions.LiveLink(ctx, hashSecret(secret), s.now())
	if err != nil {
		return "", linkError(err)
	}
	user, err := s.store.Users.Get(ctx, link.UserName) // a set-up link has none
	if err != nil {
		return "", linkError(err)
	}
	session, err := s.startSession(ctx, user, store.SignIn{LinkHash: link.SecretHash})
	if problem.Is(err, problem.Unauthenticated) { // another request has spent it, or its user is locked out
		err = linkError(store.ErrNotFound)
	}
	return session, err
}

func (s *Service) newLink(ctx context.Context, userName string) (string, error) {
	secret := newSecret()
	link := store.Link{SecretHash: hashSecret(secret), UserName: userName, ExpiresAt: s.after(linkLife)}
	if err := s.store.Sessions.AddLink(ctx, link, s.now()); err != nil {
		return "", err
	}
	return secret, nil
}

func linkError(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return problem.New(problem.NotFound, "this link has been used already or has expired")
	}
	return err
}
