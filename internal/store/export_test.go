package store

import "context"

// Exec lets tests put the database into a state that the store never would.
func (s *Store) Exec(ctx context.Context, statement string) error {
	return s.writer.WithContext(ctx).Exec(statement).Error
}
