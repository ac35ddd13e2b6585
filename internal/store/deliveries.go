package store

import (
	"context"

	"gorm.io/gorm"
)

// The statuses of a delivery.
const (
	Pending   = "pending"
	Retrying  = "retrying"
	Failed    = "failed"
	Delivered = "delivered"
)

// rowsPerPrune keeps a clear-out from holding SQLite's one writer for long.
const rowsPerPrune = 1000

// Delivery is one notice on its way to one webhook.
type Delivery struct {
	// Number orders the deliveries of a line as their commands were ordered.
	Number int64 `gorm:"primaryKey"`
	ID     string
	Line
	CaseKey, Definition string
	Type, Data          string
	CreatedAt           Time

	Status                       string
	Attempts                     int
	LastError                    string
	LastAttemptAt, NextAttemptAt Time

	JobID        int64
	ClaimedUntil Time
}

// DeliveryFilter narrows the list of deliveries. A zero field narrows nothing.
type DeliveryFilter struct {
	WebhookID, CaseID, Status string
	// Before leaves out this number and those above it.
	Before int64
	Limit  int
}

// A command that races with the deletion of a webhook can leave it a delivery, which is never shown or sent.
const hasWebhook = "webhook_id IN (SELECT id FROM webhooks)"

// Deliveries lists deliveries, newest first, without their data.
func (s *Store) Deliveries(ctx context.Context, f DeliveryFilter) (rows []Delivery, err error) {
	query := s.read(ctx).Omit("data").Where(hasWebhook).Order("number DESC").Limit(f.Limit).
		Scopes(equal("webhook_id", f.WebhookID), equal("case_id", f.CaseID), equal("status", f.Status))
	if f.Before != 0 {
		query = query.Where("number < ?", f.Before)
	}
	err = query.Find(&rows).Error
	return rows, err
}

// Resend makes a delivery pending again, with no attempts, or returns
// [ErrNotFound]. receipt is given the result, and may return nil.
func (s *Store) Resend(ctx context.Context, id string, receipt func(Delivery) (*Receipt, error)) (d Delivery, err error) {
	err = s.write(ctx, func(tx *gorm.DB) error {
		const reset = "UPDATE deliveries SET status = ?, attempts = 0, next_attempt_at = NULL WHERE id = ? AND " + hasWebhook
		if err := affected(tx.Exec(reset, Pending, id)); err != nil {
			return err
		}
		if err := tx.Omit("data").Take(&d, "id = ?", id).Error; err != nil {
			return err
		}
		r, err := receipt(d)
		if err != nil {
			return err
		}
		if err := addReceipt(tx, r); err != nil {
			return err
		}
		return s.addJobs(tx, []Job{{Args: d.Line}})
	})
	return d, err
}

// PruneDeliveries deletes what was delivered before a time, and what deleted webhooks left behind.
func (s *Store) PruneDeliveries(ctx context.Context, before Time) error {
	if err := s.prune(ctx, "deliveries", "number", "status = ? AND last_attempt_at < ?", Delivered, before); err != nil {
		return err
	}
	if err := s.prune(ctx, "deliveries", "number", "status = ? AND NOT "+hasWebhook, Pending); err != nil {
		return err
	}
	const abandoned = "kind = ? AND queue NOT IN (SELECT '" + webhookQueuePrefix + "' || id FROM webhooks)"
	return s.prune(ctx, "river_job", "id", abandoned, Line{}.Kind())
}

// prune deletes the rows that meet a condition, in many short transactions.
func (s *Store) prune(ctx context.Context, table, key, condition string, args ...any) error {
	for {
		var keys []int64
		err := s.read(ctx).Table(table).Where(condition, args...).Limit(rowsPerPrune).Pluck(key, &keys).Error
		if err != nil || len(keys) == 0 {
			return err
		}
		err = s.write(ctx, func(tx *gorm.DB) error {
			return tx.Exec("DELETE FROM "+table+" WHERE "+key+" IN ? AND "+condition, append([]any{keys}, args...)...).Error
		})
		if err != nil {
			return err
		}
	}
}
