package temporal

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

// reportGrace is how long an attempt's worker is given to report, after the attempt's deadline.
const reportGrace = 2 * recheckDelay

var errStillRunning = temporal.NewApplicationErrorWithOptions("work of an earlier run may still be going on", "backstitch.wait",
	temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})

// leftover is an execution whose run has ended before it did.
type leftover struct {
	Case      string `json:"case"`
	Key       string `json:"key"`
	Execution int    `json:"execution"`
}

// isUnsettled reports whether Backstitch has not heard how an execution ended, be it kept or interrupted by a plan.
func (e execution) isUnsettled() bool {
	_, _, name := parseExecutionID(e.EngineID)
	isInterrupted := e.State == "cancelled" && len(e.Outputs) == 0 && e.Compensation.Result == ""
	return name != "" && (e.State == "started" || isInterrupted)
}

// settle reports the end of a leftover, unless its own worker does. It fails, and so is tried again, until that can be told.
func (c *Connector) settle(ctx context.Context, l leftover) error {
	record, err := c.getExecution(ctx, l.Case, l.Execution)
	if err != nil || !record.isUnsettled() {
		return err
	}
	end, err := c.endOf(ctx, activity.GetInfo(ctx).WorkflowExecution.ID, record)
	if err != nil {
		return err
	}
	end.Data.Activity, end.Data.Execution, end.Data.Item = record.Activity, record.EngineID, record.Item
	if _, err := c.postEvent(ctx, l.Key, end); !isRefusal(err) {
		return err
	}
	return nil
}

func (c *Connector) endOf(ctx context.Context, workflowID string, record execution) (event, error) {
	runID, k, _ := parseExecutionID(record.EngineID)
	past, err := c.readRun(ctx, workflowID, runID)
	if isNotFound(err) {
		return unknownEnd(), nil
	} else if err != nil {
		return event{}, err
	}

	call := past.calls[record.EngineID]
	queued, wasQueued := past.ends[record.EngineID]
	switch {
	case wasQueued && queued.Type == activityCommitted:
		return queued, nil
	case call == nil && (k == activityKind || k == childKind):
		return retriedEnd("Its run ended before it began.", false), nil
	case call == nil:
		return unknownEnd(), nil
	case call.isCompleted:
		result, err := decodeResult(call.converter, call.result)
		return event{Type: activityCommitted, Result: result}, err
	case call.failure != nil:
		cause := c.failureConverter(workflowID).FailureToError(call.failure)
		if mayHaveActed(cause) {
			return unknownEnd(), nil
		}
		return retriedEnd(reasonOf(cause), c.earlierAttemptsMayHaveActed(workflowID, call.started.GetAttempt(), call.started.GetLastFailure())), nil
	case call.child != nil:
		return c.endOfChild(ctx, call, record)
	default:
		return c.endOfActivity(ctx, past, call)
	}
}

func (c *Connector) endOfActivity(ctx context.Context, past *pastRun, call *pastCall) (event, error) {
	described, err := c.describe(ctx, past.workflowID, past.id)
	if err != nil {
		return event{}, err
	}
	switch pending := findPending(described.GetPendingActivities(), call.scheduled.GetActivityId()); {
	case pending == nil:
		return unknownEnd(), nil
	case pending.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED:
		return retriedEnd("Its run ended while it waited for an attempt.",
			c.earlierAttemptsMayHaveActed(past.workflowID, pending.GetAttempt(), pending.GetLastFailure())), nil
	case time.Since(pending.GetLastStartedTime().AsTime()) < call.scheduled.GetStartToCloseTimeout().AsDuration()+reportGrace:
		return event{}, errStillRunning
	default:
		return unknownEnd(), nil
	}
}

func findPending(all []*workflow.PendingActivityInfo, activityID string) *workflow.PendingActivityInfo {
	for _, pending := range all {
		if pending.GetActivityId() == activityID {
			return pending
		}
	}
	return nil
}

// endOfChild waits for a child that has outlived its parent's run. It asks one that the plan has interrupted to stop.
func (c *Connector) endOfChild(ctx context.Context, call *pastCall, record execution) (event, error) {
	id, runID := call.child.GetWorkflowId(), call.child.GetRunId()
	for runID != "" {
		child, err := c.readRun(ctx, id, runID)
		switch {
		case isNotFound(err):
			return unknownEnd(), nil
		case err != nil:
			return event{}, err
		case child.following != "":
			runID = child.following
			continue
		case !child.isClosed && record.State != "started":
			return event{}, errors.Join(errStillRunning, c.Client.CancelWorkflow(ctx, id, runID))
		case !child.isClosed:
			return event{}, errStillRunning
		case !child.isCompleted:
			return unknownEnd(), nil
		}
		result, err := decodeResult(call.converter, child.result)
		return lateCommit(record.Activity, result), err
	}
	return unknownEnd(), nil
}

// unknownEnd opens an incident, so that a person decides whether the work is done again.
func unknownEnd() event {
	const reason = "Its run ended while it was under way, and nothing says whether it had its effect."
	return event{Type: activityAborted, Data: eventData{Reason: reason, EffectUnknown: true}}
}

// retriedEnd lets the next run try the work, under the same effect key.
func retriedEnd(reason string, effectUnknown bool) event {
	return event{Type: activityAborted, Data: eventData{Reason: reason, EffectUnknown: effectUnknown, WillRetry: true}}
}
