package store

import (
	"context"

	"gorm.io/gorm"
)

// Token is a program's credential.
type Token struct {
	Name       string `gorm:"primaryKey"`
	SecretHash string
	Role       string
	Groups     []string `gorm:"column:group_names;serializer:json"`
	CreatedAt  Time
	RevokedAt  Time
}

// AddToken returns [ErrDuplicate] if any user or token, even a revoked one, has the name.
func (s *Store) AddToken(ctx context.Context, token Token) error {
	return translate(s.write(ctx, func(tx *gorm.DB) error { return addActor(tx, token.Name, &token) }))
}

// Tokens lists all tokens by name.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	var tokens []Token
	err := s.read(ctx).Order("name").Find(&tokens).Error
	return tokens, err
}

// LiveToken returns the token with that secret, or [ErrNotFound] if it is unknown or revoked.
func (s *Store) LiveToken(ctx context.Context, secretHash string) (Token, error) {
	var token Token
	err := s.read(ctx).Take(&token, "secret_hash = ? AND revoked_at IS NULL", secretHash).Error
	return token, translate(err)
}

// RevokeToken revokes a token for good. A repeat keeps the first time.
func (s *Store) RevokeToken(ctx context.Context, name string, now Time) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		return affected(tx.Exec("UPDATE tokens SET revoked_at = COALESCE(revoked_at, ?) WHERE name = ?", now, name))
	})
}
