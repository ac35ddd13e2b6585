package store

import (
	"context"

	"gorm.io/gorm"
)

// Session is one browser in which a user is signed in.
type Session struct {
	SecretHash string `gorm:"primaryKey"`
	UserName   string
	ExpiresAt  Time
}

// Link works once. It signs its user in or, if it has none, creates the first admin.
type Link struct {
	SecretHash string `gorm:"primaryKey"`
	UserName   string
	ExpiresAt  Time
}

// AddSession stores a session and clears out expired ones. It returns
// [ErrNotFound] if the user is disabled or no longer has passwordHash, so a
// sign-in that races with a new password does not outlive it.
func (s *Store) AddSession(ctx context.Context, session Session, passwordHash string, now Time) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		if err := lockTable(tx, "users"); err != nil {
			return err
		}
		const unchanged = "name = ? AND password_hash = ? AND disabled_at IS NULL"
		if err := tx.Take(&User{}, unchanged, session.UserName, passwordHash).Error; err != nil {
			return translate(err)
		}
		if err := tx.Delete(&Session{}, "expires_at <= ?", now).Error; err != nil {
			return err
		}
		return tx.Create(&session).Error
	})
}

// SessionUser returns the user of a live session, or [ErrNotFound].
func (s *Store) SessionUser(ctx context.Context, secretHash string, now Time) (User, error) {
	const signedIn = "name = (SELECT user_name FROM sessions WHERE secret_hash = ? AND expires_at > ?)"
	var user User
	err := s.read(ctx).Take(&user, signedIn, secretHash, now).Error
	return user, translate(err)
}

// EndSession deletes a session, if there is one.
func (s *Store) EndSession(ctx context.Context, secretHash string) error {
	return s.write(ctx, func(tx *gorm.DB) error { return tx.Delete(&Session{}, "secret_hash = ?", secretHash).Error })
}

// AddLink stores a link and clears out expired ones.
func (s *Store) AddLink(ctx context.Context, link Link, now Time) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		if err := tx.Delete(&Link{}, "expires_at <= ?", now).Error; err != nil {
			return err
		}
		return tx.Create(&link).Error
	})
}

// LiveLink returns a link, or [ErrNotFound] if it is unknown, spent or expired.
func (s *Store) LiveLink(ctx context.Context, secretHash string, now Time) (Link, error) {
	var link Link
	err := s.read(ctx).Take(&link, "secret_hash = ? AND expires_at > ?", secretHash, now).Error
	return link, translate(err)
}

// SpendLink deletes a link. Of several callers, all but one get [ErrNotFound].
func (s *Store) SpendLink(ctx context.Context, secretHash string) error {
	return s.write(ctx, func(tx *gorm.DB) error { return affected(tx.Delete(&Link{}, "secret_hash = ?", secretHash)) })
}
