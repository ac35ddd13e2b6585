package store

import (
	"context"
	"database/sql"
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

// FindCase returns the id of the case with that key, or "", and the definition's latest
// version, or 0. One round trip thus serves an engine's event, whether or not it begins a case.
func (s *Store) FindCase(ctx context.Context, definition, key string) (id string, latest int, err error) {
	err = s.readPlainly(ctx, func(rows *sql.Rows) error { return rows.Scan(&id, &latest) }, `SELECT
		COALESCE((SELECT case_id FROM cases WHERE definition = $1 AND case_key = $2 AND case_key <> ''), ''),
		COALESCE((SELECT MAX(version) FROM definitions WHERE key = $1), 0)`, definition, key)
	return id, latest, err
}

func addDrainedHooks(tx *gorm.DB, hooks []Hook) error {
	drained := slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return !h.Drained })
	return insert(tx, drained, clause.OnConflict{DoNothing: true})
}
