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

// SignIn is a new session for a user who exists, with what is to be stored only if the session is.
type SignIn struct {
	Session Session
	Now     Time
	// PasswordHash is the one that the user had when they were let in.
	PasswordHash string
	// LinkHash, if set, is a link to spend.
	LinkHash string
	// NewPasswordHash, if set, replaces the password, which ends the user's other sessions and links.
	NewPasswordHash string
}

// Sessions keeps sessions, and the links that begin them.
type Sessions struct{ db *database }

// SignIn stores a sign-in and clears out expired sessions. It returns [ErrNotFound]
// if the link is spent, or the user is disabled or has another password by now.
// So a sign-in that races with a new password does not outlive it.
func (s *Sessions) SignIn(ctx context.Context, in SignIn) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := lockTable(tx, "users"); err != nil {
			return err
		}
		const unchanged = "name = ? AND password_hash = ? AND disabled_at IS NULL"
		var user User
		if err := tx.Take(&user, unchanged, in.Session.UserName, in.PasswordHash).Error; err != nil {
			return translate(err)
		}
		if in.LinkHash != "" {
			if err := affected(tx.Delete(&Link{}, "secret_hash = ?", in.LinkHash)); err != nil {
				return err
			}
		}
		if in.NewPasswordHash != "" {
			user.PasswordHash = in.NewPasswordHash
			if err := saveAndSignOut(tx, user); err != nil {
				return err
			}
		}
		if err := tx.Delete(&Session{}, "expires_at <= ?", in.Now).Error; err != nil {
			return err
		}
		return tx.Create(&in.Session).Error
	})
}

// User returns the user of a live session, or [ErrNotFound].
func (s *Sessions) User(ctx context.Context, secretHash string, now Time) (User, error) {
	const signedIn = "name = (SELECT user_name FROM sessions WHERE secret_hash = ? AND expires_at > ?)"
	var user User
	err := s.db.read(ctx).Take(&user, signedIn, secretHash, now).Error
	return user, translate(err)
}

// End deletes a session, if there is one.
func (s *Sessions) End(ctx context.Context, secretHash string) error {
	return s.db.write(ctx, func(tx *gorm.DB) error { return endSession(tx, secretHash) })
}

// SignOut deletes a session and all of a user's drafts.
func (s *Sessions) SignOut(ctx context.Context, secretHash, userName string) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := endSession(tx, secretHash); err != nil {
			return err
		}
		return tx.Delete(&Draft{}, "user_name = ?", userName).Error
	})
}

func endSession(tx *gorm.DB, secretHash string) error {
	return tx.Delete(&Session{}, "secret_hash = ?", secretHash).Error
}

// AddLink stores a link and clears out expired ones.
func (s *Sessions) AddLink(ctx context.Context, link Link, now Time) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := tx.Delete(&Link{}, "expires_at <= ?", now).Error; err != nil {
			return err
		}
		return tx.Create(&link).Error
	})
}

// LiveLink returns a link, or [ErrNotFound] if it is unknown, spent or expired.
func (s *Sessions) LiveLink(ctx context.Context, secretHash string, now Time) (Link, error) {
	var link Link
	err := s.db.read(ctx).Take(&link, "secret_hash = ? AND expires_at > ?", secretHash, now).Error
	return link, translate(err)
}
