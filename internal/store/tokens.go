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

// Tokens keeps programs' credentials.
type Tokens struct{ db *database }

// Add returns [ErrDuplicate] if any user or token, even a revoked one, has the name.
func (s *Tokens) Add(ctx context.Context, token Token) error {
	return translate(s.db.write(ctx, func(tx *gorm.DB) error { return addActor(tx, token.Name, &token) }))
}

// List lists all tokens by name.
func (s *Tokens) List(ctx context.Context) ([]Token, error) {
	var tokens []Token
	err := s.db.read(ctx).Order("name").Find(&tokens).Error
	return tokens, err
}

// Live returns the token with that secret, or [ErrNotFound] if it is unknown or revoked.
func (s *Tokens) Live(ctx context.Context, secretHash string) (Token, error) {
	var token Token
	err := s.db.read(ctx).Take(&token, "secret_hash = ? AND revoked_at IS NULL", secretHash).Error
	return token, translate(err)
}

// Revoke revokes a token for good. A repeat keeps the first time.
func (s *Tokens) Revoke(ctx context.Context, name string, now Time) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		return affected(tx.Exec("UPDATE tokens SET revoked_at = COALESCE(revoked_at, ?) WHERE name = ?", now, name))
	})
}
