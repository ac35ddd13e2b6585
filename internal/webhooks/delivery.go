package webhooks

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

var statuses = []string{store.Pending, store.Retrying, store.Failed, store.Delivered}

// Delivery is one notice on its way to one webhook.
type Delivery struct {
	ID            string     `json:"id" doc:"The id of the CloudEvent, and its webhook-id header."`
	Webhook       string     `json:"webhook"`
	Case          string     `json:"case"`
	CaseKey       string     `json:"case_key"`
	Definition    string     `json:"definition"`
	Type          string     `json:"type"`
	Status        string     `json:"status" enum:"pending,retrying,failed,delivered"`
	Attempts      int        `json:"attempts" doc:"Since it was queued or last resent."`
	LastError     *string    `json:"last_error" doc:"Why the last attempt failed. Null if it did not."`
	CreatedAt     time.Time  `json:"created_at"`
	LastAttemptAt *time.Time `json:"last_attempt_at"`
	NextAttemptAt *time.Time `json:"next_attempt_at" doc:"Null unless it is retrying."`
}

// DeliveryFilter narrows the list of deliveries. An empty field narrows nothing.
type DeliveryFilter struct {
	lists.Paging
	Webhook string `query:"webhook" doc:"A webhook's id."`
	Case    string `query:"case" doc:"A case's id."`
	Status  string `query:"status" doc:"pending, retrying, failed or delivered."`
}

// Deliveries lists deliveries, newest first.
func (s *Service) Deliveries(
	ctx context.Context, actor accounts.Actor, f DeliveryFilter,
) (none lists.Page[Delivery], err error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return none, err
	}
	if f.Status != "" && !slices.Contains(statuses, f.Status) {
		return none, problem.InField(problem.InvalidRequest, "status",
			"The status must be one of %s.", strings.Join(statuses, ", "))
	}
	query := store.DeliveryFilter{WebhookID: f.Webhook, CaseID: f.Case, Status: f.Status, Limit: f.Size() + 1}
	if f.After != "" {
		query.Before, err = strconv.ParseInt(f.After, 10, 64)
		if err != nil || query.Before <= 0 {
			return none, lists.ErrBadCursor
		}
	}
	rows, err := s.store.Deliveries.List(ctx, query)
	cursor := func(d store.Delivery) string { return strconv.FormatInt(d.Number, 10) }
	return lists.Cut(f.Paging, rows, showDelivery, cursor), err
}

// Resend gives a delivery of any status a fresh set of attempts, with the same
// id and body. It still waits for the earlier ones of its case.
func (s *Service) Resend(ctx context.Context, actor accounts.Actor, id string) (Delivery, error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return Delivery{}, err
	}
	row, err := s.store.Deliveries.Resend(ctx, id, func(d store.Delivery) (*store.Receipt, error) {
		return s.receipts.For(ctx, d.CaseID, showDelivery(d))
	})
	return showDelivery(row), ifMissing(err, problem.New(problem.NotFound, "There is no such delivery."))
}

func showDelivery(d store.Delivery) Delivery {
	return Delivery{
		ID: d.ID, Webhook: d.WebhookID, Case: d.CaseID, CaseKey: d.CaseKey, Definition: d.Definition,
		Type: typePrefix + d.Type, Status: d.Status,
		Attempts: d.Attempts, LastError: shape.Optional(d.LastError), CreatedAt: d.CreatedAt.Time,
		LastAttemptAt: shape.Optional(d.LastAttemptAt.Time), NextAttemptAt: shape.Optional(d.NextAttemptAt.Time),
	}
}
