package accounts

import (
	"context"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// tokenPrefix lets people and secret scanners recognise a token.
const tokenPrefix = "bst_"

// Token is a program's credential, without its secret.
type Token struct {
	Actor
	CreatedAt time.Time
	Revoked   bool
}

func tokenFrom(row store.Token) Token {
	return Token{
		Actor:     Actor{ID: "token:" + row.Name, Name: row.Name, Role: Role(row.Role), Groups: row.Groups},
		CreatedAt: row.CreatedAt.Time,
		Revoked:   !row.RevokedAt.IsZero(),
	}
}

// CreateToken returns the new token's secret, which cannot be read again.
func (s *Service) CreateToken(ctx context.Context, name string, role Role, groups []string) (string, error) {
	if err := checkName(name); err != nil {
		return "", err
	}
	groups, err := checkAccess(role, groups)
	if err != nil {
		return "", err
	}
	secret := tokenPrefix + newSecret()
	err = s.store.Tokens.Add(ctx, store.Token{
		Name: name, SecretHash: hashSecret(secret), Role: string(role), Groups: groups, CreatedAt: s.now(),
	})
	if errors.Is(err, store.ErrDuplicate) {
		return "", nameTaken(name)
	} else if err != nil {
		return "", err
	}
	return secret, nil
}

// Tokens lists the tokens by name, revoked ones included.
func (s *Service) Tokens(ctx context.Context) ([]Token, error) {
	rows, err := s.store.Tokens.List(ctx)
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		tokens[i] = tokenFrom(row)
	}
	return tokens, err
}

// RevokeToken stops a token for good: at once here, and within a second in other processes.
func (s *Service) RevokeToken(ctx context.Context, name string) error {
	defer s.recent.forget()
	err := store.ErrNotFound
	if checkName(name) == nil {
		err = s.store.Tokens.Revoke(ctx, name, s.now())
	}
	if errors.Is(err, store.ErrNotFound) {
		return problem.New(problem.NotFound, "there is no token named %q", name)
	}
	return err
}

// Authenticate returns the actor whose token has that secret. The actor's groups
// are shared between callers and must not be changed.
func (s *Service) Authenticate(ctx context.Context, secret string) (Actor, error) {
	hash := hashSecret(secret)
	actors := s.recent.at(s.clock())
	if cached, ok := actors.Load(hash); ok {
		return cached.(Actor), nil
	}
	row, err := s.store.Tokens.Live(ctx, hash)
	if errors.Is(err, store.ErrNotFound) {
		return Actor{}, problem.New(problem.Unauthenticated, "the token is unknown or has been revoked")
	} else if err != nil {
		return Actor{}, err
	}
	actor := tokenFrom(row).Actor
	actors.Store(hash, actor)
	return actor, nil
}
