package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"
)

// Webhook is a receiver of notices. It never changes.
type Webhook struct {
	ID  string
	URL string
	// Types are the notices that it wants. None means all.
	Types     []string `gorm:"serializer:json"`
	Secret    string
	CreatedBy string
	CreatedAt Time
}

// Notice is something about a case that webhooks may want to hear.
type Notice struct {
	// Type has no prefix: "incident.opened".
	Type string
	Ref  Ref
	Time Time
	// Data returns what to send as JSON. It is called at most once, and only if a
	// webhook wants the notice. That is inside the transaction, so it must not use the store.
	Data func() any
}

// AddWebhook stores a webhook, which hears of every later command at any replica. The receipt may be nil.
func (s *Store) AddWebhook(ctx context.Context, w Webhook, receipt *Receipt) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		if err := addReceipt(tx, receipt); err != nil {
			return err
		}
		return tx.Create(&w).Error
	})
}

// Webhook returns the webhook with that id, or [ErrNotFound].
func (s *Store) Webhook(ctx context.Context, id string) (Webhook, error) {
	var w Webhook
	err := s.read(ctx).Take(&w, "id = ?", id).Error
	return w, translate(err)
}

// Webhooks lists webhooks by id. A limit of -1 means all.
func (s *Store) Webhooks(ctx context.Context, afterID string, limit int) ([]Webhook, error) {
	var list []Webhook
	err := s.read(ctx).Where("id > ?", afterID).Order("id").Limit(limit).Find(&list).Error
	return list, err
}

// DropWebhook deletes a webhook and its deliveries, sent or not, or returns [ErrNotFound].
func (s *Store) DropWebhook(ctx context.Context, id string) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		if err := affected(tx.Exec("DELETE FROM webhooks WHERE id = ?", id)); err != nil {
			return err
		}
		return tx.Exec("DELETE FROM deliveries WHERE webhook_id = ?", id).Error
	})
}

const selectListeners = "SELECT id, types FROM webhooks"

// listeners returns the webhooks with only their ids and types.
func (s *Store) listeners(tx *gorm.DB) (webhooks []Webhook, err error) {
	rows, err := s.queryInWriter(tx, selectListeners)
	if err != nil {
		return nil, err
	}
	err = scanEach(rows, func(rows *sql.Rows) error {
		var w Webhook
		var types []byte
		if err := rows.Scan(&w.ID, &types); err != nil {
			return err
		}
		err := json.Unmarshal(types, &w.Types)
		webhooks = append(webhooks, w)
		return err
	})
	return webhooks, err
}

// addDeliveries puts each notice in line for the webhooks that want it, and
// returns the jobs that will send them.
func (s *Store) addDeliveries(tx *gorm.DB, notices []Notice) ([]Job, error) {
	if len(notices) == 0 {
		return nil, nil
	}
	webhooks, err := s.listeners(tx)
	if err != nil {
		return nil, err
	}
	var rows []Delivery
	var jobs []Job
	for _, n := range notices {
		var data string
		for _, w := range webhooks {
			if len(w.Types) > 0 && !slices.Contains(w.Types, n.Type) {
				continue
			}
			if data == "" {
				text, err := json.Marshal(n.Data())
				if err != nil {
					return nil, fmt.Errorf("encode a notice of %s: %w", n.Type, err)
				}
				data = string(text)
			}
			line := Line{WebhookID: w.ID, CaseID: n.Ref.CaseID}
			rows = append(rows, Delivery{
				ID: uuid.Must(uuid.NewV7()).String(), Line: line, CaseKey: n.Ref.CaseKey, Definition: n.Ref.Definition,
				Type: n.Type, Data: data, CreatedAt: n.Time, Status: Pending,
			})
			if job := (Job{Args: line}); !slices.Contains(jobs, job) {
				jobs = append(jobs, job)
			}
		}
	}
	return jobs, insert(tx, rows)
}
