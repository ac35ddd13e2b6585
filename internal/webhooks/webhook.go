package webhooks

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	typePrefix = "backstitch."
	// Each webhook has a queue that every replica polls.
	maxWebhooks = 100
)

var knownTypes = []string{
	"incident.opened", "plan.applied", "activity.committed", "case.completed",
	"notification", "compensation.requested", "recovery.ready",
}

var errNoWebhook = problem.New(problem.NotFound, "There is no such webhook.")

// WebhookRequest registers a receiver.
type WebhookRequest struct {
	URL   string   `json:"url" doc:"An http or https URL."`
	Types []string `json:"types,omitempty" doc:"The types to send, with or without the prefix backstitch. All if left out."`
}

// Webhook is a receiver of deliveries.
type Webhook struct {
	ID        string    `json:"id"`
	URL       string    `json:"url" doc:"A password in it is masked."`
	Types     []string  `json:"types" doc:"Empty if it gets all."`
	Secret    string    `json:"secret,omitempty" doc:"Verifies the signatures. It is shown only when the webhook is made."`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
}

// Register adds a webhook, which is told of every later command. Only this answer has its secret.
func (s *Service) Register(ctx context.Context, actor accounts.Actor, r WebhookRequest) (Webhook, error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return Webhook{}, err
	}
	if err := checkURL(r.URL); err != nil {
		return Webhook{}, err
	}
	types, err := checkTypes(r.Types)
	if err != nil {
		return Webhook{}, err
	}
	if others, err := s.store.Webhooks.List(ctx, "", maxWebhooks); err != nil {
		return Webhook{}, err
	} else if len(others) == maxWebhooks {
		return Webhook{}, problem.New(problem.LimitExceeded, "There may be at most %d webhooks.", maxWebhooks)
	}
	row := store.Webhook{
		ID: uuid.Must(uuid.NewV7()).String(), URL: r.URL, Types: types, Secret: newSecret(),
		CreatedBy: actor.Name, CreatedAt: store.At(time.Now()),
	}
	answer := showWebhook(row)
	answer.Secret = row.Secret
	receipt, err := s.receipts.For(ctx, "", answer)
	if err != nil {
		return Webhook{}, err
	}
	return answer, s.store.Webhooks.Add(ctx, row, receipt)
}

// Webhook returns one webhook.
func (s *Service) Webhook(ctx context.Context, actor accounts.Actor, id string) (Webhook, error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return Webhook{}, err
	}
	row, err := s.store.Webhooks.Get(ctx, id)
	return showWebhook(row), ifMissing(err, errNoWebhook)
}

// Webhooks lists webhooks, oldest first.
func (s *Service) Webhooks(ctx context.Context, actor accounts.Actor, p lists.Paging) (lists.Page[Webhook], error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return lists.Page[Webhook]{}, err
	}
	if p.After != "" && uuid.Validate(p.After) != nil {
		return lists.Page[Webhook]{}, lists.ErrBadCursor
	}
	rows, err := s.store.Webhooks.List(ctx, p.After, p.Size()+1)
	return lists.Cut(p, rows, showWebhook, func(w store.Webhook) string { return w.ID }), err
}

// Delete removes a webhook and its deliveries, sent or not, and returns what it
// was. An attempt that is under way may still arrive.
func (s *Service) Delete(ctx context.Context, actor accounts.Actor, id string) (Webhook, error) {
	webhook, err := s.Webhook(ctx, actor, id)
	if err != nil {
		return Webhook{}, err
	}
	return webhook, ifMissing(s.store.Webhooks.Drop(ctx, id), errNoWebhook)
}

// checkTypes returns the types without their prefix or repeats.
func checkTypes(types []string) ([]string, error) {
	clean := []string{}
	for _, t := range types {
		t = strings.TrimPrefix(t, typePrefix)
		if !slices.Contains(knownTypes, t) {
			return nil, problem.InField(problem.InvalidRequest, "types",
				"%.100q is not a type. The types are %s.", t, strings.Join(knownTypes, ", "))
		}
		if !slices.Contains(clean, t) {
			clean = append(clean, t)
		}
	}
	return clean, nil
}

// newSecret returns a key in the form that Standard Webhooks libraries read.
func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

func showWebhook(w store.Webhook) Webhook {
	shown := Webhook{ID: w.ID, Types: []string{}, CreatedBy: w.CreatedBy, CreatedAt: w.CreatedAt.Time}
	if address, err := url.Parse(w.URL); err == nil {
		shown.URL = address.Redacted()
	}
	for _, t := range w.Types {
		shown.Types = append(shown.Types, typePrefix+t)
	}
	return shown
}

func ifMissing(err, then error) error {
	if errors.Is(err, store.ErrNotFound) {
		return then
	}
	return err
}
