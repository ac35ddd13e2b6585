package store

import (
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// ErrEventAnswered means that an engine event has been answered before. Nothing was stored.
var ErrEventAnswered = errors.New("the event is already answered")

// EngineAnswer is the answer that an engine event got, and gets again for ever.
type EngineAnswer struct {
	// Digest stands for the event's source and id, which may be of any length.
	Digest string
	CaseID string
	Answer string
	// Waited marks an event that came early, and was applied when its turn came.
	// No request waits for this answer, so an earlier one simply stands.
	Waited bool `gorm:"-"`
}

// TableName tells GORM where the answers are kept.
func (EngineAnswer) TableName() string { return "hooks" }

// EngineAnswers reads the answers that engine events have had.
type EngineAnswers struct{ db *database }

// Get returns an earlier answer, or [ErrNotFound].
func (s *EngineAnswers) Get(ctx context.Context, digest string) (EngineAnswer, error) {
	var a EngineAnswer
	err := s.db.read(ctx).Take(&a, "digest = ?", digest).Error
	return a, translate(err)
}

func addAnswersThatWaited(tx *gorm.DB, answers []EngineAnswer) error {
	waited := slices.DeleteFunc(slices.Clone(answers), func(a EngineAnswer) bool { return !a.Waited })
	return insert(tx, waited, clause.OnConflict{DoNothing: true})
}
