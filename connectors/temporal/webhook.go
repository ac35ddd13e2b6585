package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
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
	record, err := c.execution(ctx, d.Case, d.Execution)
	if err != nil || record.Compensation.Result != "pending" || record.Compensation.Attempt != d.Attempt {
		return err
	}
	err = fmt.Errorf("no compensation is set for %s", d.Activity)
	if compensation := c.Compensations[d.Activity]; compensation != nil {
		err = compensation(ctx, d.Undo)
	}
	report := data{"execution": d.EngineExecution, "result": "done"}
	if err != nil {
		report["result"], report["reason"] = "failed", err.Error()
	}
	id := fmt.Sprintf("%s/%d/compensated/%d", d.Case, d.Execution, d.Attempt)
	_, err = c.send(ctx, d.CaseKey, "activity.compensated", id, report)
	return err
}

// reset takes the workflow back to its first task. The new run sends case.resumed.
func (c *Connector) reset(ctx context.Context, d delivery) error {
	pending, err := c.pendingResume(ctx, d.Case)
	if err != nil || pending == nil || pending.Plan != d.Plan {
		return err
	}
	history := c.Client.GetWorkflowHistory(ctx, d.CaseKey, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for history.HasNext() {
		event, err := history.Next()
		if err != nil {
			return err
		}
		if event.GetEventType() != enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			continue
		}
		_, err = c.Client.ResetWorkflowExecution(ctx, &workflowservice.ResetWorkflowExecutionRequest{
			Namespace:                 c.namespace(),
			WorkflowExecution:         &common.WorkflowExecution{WorkflowId: d.CaseKey},
			WorkflowTaskFinishEventId: event.GetEventId(),
			Reason:                    fmt.Sprintf("Backstitch plan %d", d.Plan),
			RequestId:                 fmt.Sprintf("%s/%d", d.Case, d.Plan),
		})
		return err
	}
	return errors.New("the workflow has completed no task to go back to")
}
