package store

import (
	"context"

	"gorm.io/gorm"
)

// Identity binds a person at an OpenID Connect provider to a user.
type Identity struct {
	Issuer, Subject string
	UserName        string
}

// Identities keeps which user each person at an OpenID Connect provider is.
type Identities struct{ db *database }

// Add returns [ErrDuplicate] if the identity is bound, or its user has another from that issuer.
func (s *Identities) Add(ctx context.Context, id Identity) error {
	return translate(s.db.write(ctx, func(tx *gorm.DB) error { return tx.Create(&id).Error }))
}

// AddWithUser stores both and a session, or nothing.
// It returns [ErrDuplicate] if the name or the identity is taken.
func (s *Identities) AddWithUser(ctx context.Context, user User, issuer, subject string, session Session) error {
	return translate(s.db.write(ctx, func(tx *gorm.DB) error {
		if err := addActor(tx, user.Name, &user); err != nil {
			return err
		}
		if err := tx.Create(&Identity{issuer, subject, user.Name}).Error; err != nil {
			return err
		}
		return tx.Create(&session).Error
	}))
}

// User returns the user to whom an identity is bound, or [ErrNotFound].
func (s *Identities) User(ctx context.Context, issuer, subject string) (User, error) {
	const bound = "name = (SELECT user_name FROM identities WHERE issuer = ? AND subject = ?)"
	var user User
	err := s.db.read(ctx).Take(&user, bound, issuer, subject).Error
	return user, translate(err)
}

// Issuers lists the providers at which a user has an identity.
func (s *Identities) Issuers(ctx context.Context, userName string) ([]string, error) {
	var issuers []string
	err := s.db.read(ctx).Model(&Identity{}).Where("user_name = ?", userName).
		Order("issuer").Pluck("issuer", &issuers).Error
	return issuers, err
}

// Drop unbinds a user from every provider and ends their sessions.
func (s *Identities) Drop(ctx context.Context, userName string) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := tx.Delete(&Identity{}, "user_name = ?", userName).Error; err != nil {
			return err
		}
		return tx.Delete(&Session{}, "user_name = ?", userName).Error
	})
}
