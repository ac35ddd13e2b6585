package store

import (
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// ErrHeard means that an engine's event has been answered before. Nothing was stored.
var ErrHeard = errors.New("already heard")

// Hook is the answer that an engine's event got, and gets again for ever.
type Hook struct {
	// Digest stands for the event's source and id, which may be of any length.
	Digest string
	CaseID string
	Answer string
	// Drained marks one that was held. Nobody waits for its answer, so an earlier one simply stands.
	Drained bool `gorm:"-"`
}

// Hook returns an earlier answer, or [ErrNotFound].
func (s *Store) Hook(ctx context.Context, digest string) (Hook, error) {
	var h Hook
	err := s.read(ctx).Take(&h, "digest = ?", digest).Error
	return h, translate(err)
}

// CaseID returns the id of the case with that key, or [ErrNotFound].
func (s *Store) CaseID(ctx context.Context, definition, key string) (string, error) {
	var c Case
	err := s.read(ctx).Select("case_id").Take(&c, "case_key = ? AND case_key <> '' AND definition = ?", key, definition).Error
	return c.CaseID, translate(err)
}

func addDrainedHooks(tx *gorm.DB, hooks []Hook) error {
	drained := slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !h.Drained })
	return insert(tx, drained, clause.OnConflict{DoNothing: true})
}
