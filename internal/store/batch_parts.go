package store

import (
	"context"

	"gorm.io/gorm"
)

// BatchPart is some of the candidates of a batch that is being previewed.
type BatchPart struct {
	BatchID string
	// Earlier is how many the parts before it have.
	Earlier    int
	Candidates string
}

// AddToPreview stores a batch with its candidates, the job that previews them, and the receipt, which may be nil.
func (s *Batches) AddToPreview(ctx context.Context, b Batch, parts []BatchPart, receipt *Receipt, job Job) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := addBatch(tx, b, receipt); err != nil {
			return err
		}
		if err := insert(tx, parts); err != nil {
			return err
		}
		return s.jobs.add(tx, []Job{job})
	})
}

// NextPart returns the part with the first candidate that a batch has not examined, or [ErrNotFound].
func (s *Batches) NextPart(ctx context.Context, b Batch) (part BatchPart, err error) {
	err = s.db.read(ctx).Where("batch_id = ? AND earlier <= ?", b.ID, b.Examined).Order("earlier DESC").Take(&part).Error
	return part, translate(err)
}

// Advance stores some more of a preview: the batch as it now is, and the cases that were added to it.
// It returns [ErrNotFound] unless the batch was still being previewed, and had examined so many.
func (s *Batches) Advance(ctx context.Context, b Batch, examined int, cases []BatchCase) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		advanced := tx.Select("status", "examined", "selected", "four_eyes", "givers", "decided_at", "note").
			Where("status = ? AND examined = ?", BatchPreviewing, examined).Updates(&b)
		if err := affected(advanced); err != nil {
			return err
		}
		if err := insert(tx, cases); err != nil || b.Status == BatchPreviewing {
			return err
		}
		return dropParts(tx, b.ID)
	})
}

func dropParts(tx *gorm.DB, id string) error {
	return tx.Exec("DELETE FROM batch_parts WHERE batch_id = ?", id).Error
}
