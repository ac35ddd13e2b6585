package store

import (
	"context"

	"gorm.io/gorm"
)

// Exec lets tests put the database into a state that the store never would.
func (s *Store) Exec(ctx context.Context, statement string) error {
	return s.db.writer.WithContext(ctx).Exec(statement).Error
}

// During calls fn while a change is written and not yet committed, as at a replica that has frozen.
func (s *Log) During(ctx context.Context, c Change, fn func() error) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := s.apply(tx, &c); err != nil {
			return err
		}
		return fn()
	})
}

// IsAppending reports whether a group's transaction is under way.
func (s *Log) IsAppending() bool {
	s.appends.mu.Lock()
	defer s.appends.mu.Unlock()
	return s.appends.underWay > 0
}

// PoolSize returns how many connections may write at once.
func (s *Store) PoolSize() int { return s.db.pools[0].Stats().MaxOpenConnections }
