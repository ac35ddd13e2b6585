package store

import (
	"context"

	"gorm.io/gorm"
)

// User is a person's account.
type User struct {
	Name         string `gorm:"primaryKey"`
	Role         string
	Groups       []string `gorm:"column:group_names;serializer:json"`
	PasswordHash string
	CreatedAt    Time
	DisabledAt   Time
}

// Users keeps people's accounts.
type Users struct{ db *database }

// Add returns [ErrDuplicate] if any user or token, even a disabled one, has the name.
func (s *Users) Add(ctx context.Context, user User) error {
	return translate(s.db.write(ctx, func(tx *gorm.DB) error { return addActor(tx, user.Name, &user) }))
}

// AddFirst spends a set-up link on the user and their session. It returns
// [ErrNotFound] if the link is not live or there is a user already.
func (s *Users) AddFirst(ctx context.Context, linkHash string, user User, session Session) error {
	return translate(s.db.write(ctx, func(tx *gorm.DB) error {
		if err := lockTable(tx, "users"); err != nil {
			return err
		}
		const spend = `DELETE FROM links WHERE secret_hash = ? AND user_name = '' AND expires_at > ?
			AND NOT EXISTS (SELECT 1 FROM users)`
		if err := affected(tx.Exec(spend, linkHash, user.CreatedAt)); err != nil {
			return err
		}
		if err := addActor(tx, user.Name, &user); err != nil {
			return err
		}
		return tx.Create(&session).Error
	}))
}

// addActor adds a user or a token, and keeps its name from any other of either.
func addActor(tx *gorm.DB, name string, row any) error {
	if err := tx.Exec("INSERT INTO actor_names (name) VALUES (LOWER(?))", name).Error; err != nil {
		return err
	}
	return tx.Create(row).Error
}

// Any reports whether any user was ever added.
func (s *Users) Any(ctx context.Context) (bool, error) {
	var exists bool
	err := s.db.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM users)").Scan(&exists).Error
	return exists, err
}

// Get returns the user with that name, or [ErrNotFound].
func (s *Users) Get(ctx context.Context, name string) (User, error) {
	var user User
	err := s.db.read(ctx).Take(&user, "name = ?", name).Error
	return user, translate(err)
}

// List lists all users by name.
func (s *Users) List(ctx context.Context) ([]User, error) {
	var users []User
	err := s.db.read(ctx).Order("name").Find(&users).Error
	return users, err
}

// Change stores what change does to a user. peers counts the other enabled
// users with the same role, and stays true until the change is stored. A new
// password, or being disabled, ends the user's sessions and links.
func (s *Users) Change(ctx context.Context, name string, change func(user *User, peers int64) error) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := lockTable(tx, "users"); err != nil {
			return err
		}
		var user User
		if err := tx.Take(&user, "name = ?", name).Error; err != nil {
			return translate(err)
		}
		var peers int64
		others := tx.Model(&User{}).Where("role = ? AND name <> ? AND disabled_at IS NULL", user.Role, name)
		if err := others.Count(&peers).Error; err != nil {
			return err
		}
		oldHash := user.PasswordHash
		if err := change(&user, peers); err != nil {
			return err
		}
		if user.PasswordHash == oldHash && user.DisabledAt.IsZero() {
			return tx.Save(&user).Error
		}
		return saveAndSignOut(tx, user)
	})
}

// saveAndSignOut stores a user, and ends their sessions and links.
func saveAndSignOut(tx *gorm.DB, user User) error {
	if err := tx.Save(&user).Error; err != nil {
		return err
	}
	if err := tx.Delete(&Link{}, "user_name = ?", user.Name).Error; err != nil {
		return err
	}
	return tx.Delete(&Session{}, "user_name = ?", user.Name).Error
}
