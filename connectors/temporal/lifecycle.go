package temporal

import (
	"context"
	"encoding/json"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

// A workflow may not use the network, so these activities tell Backstitch of its beginning and end.
const (
	openActivity   = "backstitch.open"
	reportActivity = "backstitch.report"
)

// opening is what a run of the workflow learns before its own code starts.
type opening struct {
	RunID  string  `json:"run_id"`
	Resume *resume `json:"resume,omitempty"`
}

// caseReport is an event about the case as a whole.
type caseReport struct {
	Type string `json:"type"`
	Data data   `json:"data,omitempty"`
}

// openCase starts the case, unless an earlier run did, and finds out whether this run is to resume it.
func (c *Connector) openCase(ctx context.Context, fields json.RawMessage) (opening, error) {
	run := activity.GetInfo(ctx).WorkflowExecution
	started, err := c.send(ctx, run.ID, "case.started", run.RunID+"/case.started", data{"fields": orEmpty(fields)})
	if err != nil {
		return opening{}, finalIfRefused(err)
	}
	pending, err := c.pendingResume(ctx, started.Case)
	return opening{RunID: run.RunID, Resume: pending}, finalIfRefused(err)
}

func (c *Connector) reportCase(ctx context.Context, report caseReport) error {
	run := activity.GetInfo(ctx).WorkflowExecution
	_, err := c.send(ctx, run.ID, report.Type, run.RunID+"/"+report.Type, report.Data)
	return finalIfRefused(err)
}

// finalIfRefused keeps Temporal from retrying what Backstitch has refused.
func finalIfRefused(err error) error {
	if errors.Is(err, errRefused) {
		return temporal.NewNonRetryableApplicationError(err.Error(), "backstitch.refused", nil)
	}
	return err
}

func orEmpty(object json.RawMessage) json.RawMessage {
	if len(object) == 0 || string(object) == "null" {
		return json.RawMessage("{}")
	}
	return object
}
