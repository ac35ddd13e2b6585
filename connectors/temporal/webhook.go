package temporal

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/sync/singleflight"
)

const (
	maxDelivery     = 32 << 20
	deliveryTimeout = 10 * time.Minute
)

// delivery holds the data of compensation.requested or of recovery.ready.
type delivery struct {
	Undo
	Case            string `json:"case"`
	Definition      string `json:"definition"`
	Plan            int    `json:"plan"`
	Activity        string `json:"activity"`
	Execution       int    `json:"execution"`
	EngineExecution string `json:"engine_execution"`
	Attempt         int    `json:"attempt"`
}

// Webhook returns the handler for Backstitch's deliveries. It runs compensations, and then resets the workflow.
// It acts only on what the case still asks for, so a repeated delivery does nothing.
func (c *Connector) Webhook(secret string) (http.Handler, error) {
	verifier, err := webhooks.NewWebhook(secret)
	if err != nil {
		return nil, fmt.Errorf("reading the webhook's secret: %w", err)
	}
	var inProgress singleflight.Group
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxDelivery))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if err := verifier.Verify(body, r.Header); err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		_, err, _ = inProgress.Do(r.Header.Get("Webhook-Id"), func() (any, error) {
			// A slow compensation carries on when Backstitch hangs up, and the next delivery waits for it.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), deliveryTimeout)
			defer cancel()
			return nil, c.receive(ctx, body)
		})
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}), nil
}

func (c *Connector) receive(ctx context.Context, body []byte) error {
	var event struct {
		Type string          `json:"type"`
		Data json.RawMessage `json:"data"`
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return err
	}
	var handle func(context.Context, delivery) error
	switch event.Type {
	case "backstitch.compensation.requested":
		handle = c.compensate
	case "backstitch.recovery.ready":
		handle = c.reset
	default:
		return nil
	}
	var d delivery
	if err := json.Unmarshal(event.Data, &d); err != nil || d.Definition != c.Definition {
		return err
	}
	return handle(ctx, d)
}

func (c *Connector) compensate(ctx context.Context, d delivery) error {
	record, err := c.getExecution(ctx, d.Case, d.Execution)
	if err != nil || record.Compensation.Result != "pending" || record.Compensation.Attempt != d.Attempt {
		return err
	}
	err = fmt.Errorf("no compensation is set for %s", d.Activity)
	if compensation := c.Compensations[d.Activity]; compensation != nil {
		err = compensation(ctx, d.Undo)
	}
	report := eventData{Execution: d.EngineExecution, Result: "done"}
	if err != nil {
		report.Result, report.Reason = "failed", err.Error()
	}
	id := fmt.Sprintf("%s/%d/compensated/%d", d.Case, d.Execution, d.Attempt)
	return persist(ctx, func() error {
		_, err := c.post(ctx, d.CaseKey, "activity.compensated", id, report)
		return err
	})
}
