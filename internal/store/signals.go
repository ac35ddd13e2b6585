package store

import (
	"context"

	"gorm.io/gorm"
)

// Signal is a signal on its way to the cases that listen for it.
type Signal struct {
	ID, Name, Data string
	RaisedBy       string
	RaisedAt       Time
	// Definition and CaseID are the last case that has been offered it.
	Definition, CaseID string
}

// Signals keeps each signal until it has been offered to every case.
type Signals struct {
	db   *database
	jobs *Jobs
}

// Add stores a signal with the job that spreads it. The receipt may be nil.
func (s *Signals) Add(ctx context.Context, signal Signal, job Job, receipt *Receipt) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := tx.Create(&signal).Error; err != nil {
			return err
		}
		if err := addReceipt(tx, receipt); err != nil {
			return err
		}
		return s.jobs.add(tx, []Job{job})
	})
}

// Get returns a signal, or [ErrNotFound] once it has been spread.
func (s *Signals) Get(ctx context.Context, id string) (signal Signal, err error) {
	err = s.db.read(ctx).Take(&signal, "id = ?", id).Error
	return signal, translate(err)
}

// Move notes how far a signal has been spread.
func (s *Signals) Move(ctx context.Context, signal Signal) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		const move = "UPDATE signals SET definition = ?, case_id = ? WHERE id = ?"
		return tx.Exec(move, signal.Definition, signal.CaseID, signal.ID).Error
	})
}

// Drop forgets a signal.
func (s *Signals) Drop(ctx context.Context, id string) error {
	return s.db.write(ctx, func(tx *gorm.DB) error { return tx.Exec("DELETE FROM signals WHERE id = ?", id).Error })
}
