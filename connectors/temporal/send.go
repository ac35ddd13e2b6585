package temporal

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/activity"
)

// batch is the input of the activity that sends a workflow's events.
type batch struct {
	RunID  string  `json:"run_id"`
	Key    string  `json:"key"`
	Events []event `json:"events"`
}

// receipt has the replies to the first events of a batch, or to all.
type receipt struct {
	Key     string  `json:"key"`
	Replies []reply `json:"replies"`
}

// reply is Backstitch's answer to an event, in Temporal's terms. Only that to a start says anything.
type reply struct {
	Action    string   `json:"action,omitempty"`
	Case      string   `json:"case,omitempty"`
	Execution int      `json:"execution,omitempty"`
	EffectKey string   `json:"effect_key,omitempty"`
	Result    *value   `json:"result,omitempty"`
	Outputs   fields   `json:"outputs,omitempty"` // of a kept message
	Failure   []byte   `json:"failure,omitempty"`
	Refusal   *refusal `json:"refusal,omitempty"`
}

// sendBatch is safe to repeat, since an event that comes again gets the same answer.
func (c *Connector) sendBatch(ctx context.Context, b batch) (receipt, error) {
	here := activity.GetInfo(ctx).WorkflowExecution
	if here.RunID != b.RunID && b.Key != "" {
		return receipt{}, c.reportResetByHand(ctx, b.Key, here.RunID)
	}
	sent, size := receipt{Key: b.Key}, 0
	for _, e := range b.Events {
		var answered reply
		var err error
		if e.Type == caseStarted {
			sent.Key, err = c.startCase(ctx, here.ID, e)
		} else {
			answered, err = c.sendEvent(ctx, here.ID, sent.Key, e)
		}
		size += len(toJSON(answered))
		if len(sent.Replies) > 0 && (err != nil || size > maxBatchBytes) {
			break // the rest come again in the next batch
		}
		if err != nil {
			return receipt{}, err
		}
		sent.Replies = append(sent.Replies, answered)
	}
	return sent, nil //nolint:nilerr // an event that failed is sent again, and then comes first
}

// startCase returns the new case's key. That is the workflow's id, unless an earlier instance has taken it.
func (c *Connector) startCase(ctx context.Context, workflowID string, e event) (string, error) {
	first, err := c.post(ctx, workflowID, e.Type, e.id(), e.Data)
	// A case that is in recovery expects a new run, and so only notes that it has started already.
	if isTaken := isRefusal(err) || first.Note != ""; !isTaken {
		return workflowID, err
	}
	key := keyWithRun(workflowID, e.Data.Run)
	_, err = c.post(ctx, key, e.Type, e.id()+"/again", e.Data)
	return key, err
}

func keyWithRun(workflowID, runID string) string {
	return cut(oneLine(workflowID), maxNameBytes-len(runID)-1) + "@" + runID
}

func (c *Connector) sendEvent(ctx context.Context, workflowID, key string, e event) (reply, error) {
	if e.LastAttempt != 0 && !e.Data.EffectUnknown {
		var err error
		if e.Data.EffectUnknown, err = c.mayHaveActedBefore(ctx, e.LastAttempt); err != nil {
			return reply{}, err
		}
	}
	answered, err := c.postEvent(ctx, key, e)
	if refused, ok := errors.AsType[*refusal](err); ok {
		activity.GetLogger(ctx).Warn("Backstitch refused an event", "Type", e.Type, "Error", err)
		return reply{Refusal: refused}, nil
	}
	_, k, _ := parseExecutionID(e.Data.Execution)
	switch {
	case err != nil:
		return reply{}, err
	case e.Type == caseResumed && answered.Note != "":
		return reply{}, fmt.Errorf("this run is not the one to go on: %s", answered.Note)
	case e.Type != activityStarted:
		return reply{}, nil
	case answered.Action == actionReuse && k == messageKind:
		return reply{Action: actionReuse, Outputs: answered.Outputs}, nil
	case answered.Action == actionReuse:
		return c.kept(ctx, workflowID, answered)
	default:
		return reply{Action: answered.Action, Case: answered.Case, Execution: answered.Execution, EffectKey: answered.EffectKey}, nil
	}
}

func (c *Connector) postEvent(ctx context.Context, key string, e event) (answer, error) {
	if e.Type == activityCommitted && e.Data.Outputs == nil {
		e.Data.Outputs = e.Result.asFields(resultField(e.Data.Activity))
	}
	return c.post(ctx, key, e.Type, e.id(), e.Data)
}

// mayHaveActedBefore looks at the attempts before an activity's last, of which its error says nothing.
func (c *Connector) mayHaveActedBefore(ctx context.Context, lastAttempt int64) (bool, error) {
	if c.Client == nil { // as in the test environment, which has no history
		return true, nil
	}
	here := activity.GetInfo(ctx).WorkflowExecution
	for event, err := range c.events(ctx, here.ID, here.RunID) {
		if err != nil {
			return false, err
		}
		if started := event.GetActivityTaskStartedEventAttributes(); event.GetEventId() == lastAttempt {
			return c.earlierAttemptsMayHaveActed(here.ID, started.GetAttempt(), started.GetLastFailure()), nil
		}
	}
	return true, nil
}

// reportResetByHand puts to a person a run that would repeat work which its case has recorded.
// It always returns an error, which holds the run up until a plan replaces it.
func (c *Connector) reportResetByHand(ctx context.Context, key, runID string) error {
	const reason = "The workflow was reset outside Backstitch. It waits for a plan that says what to do again."
	_, err := c.post(ctx, key, caseFailed, runID+"/reset", eventData{Reason: reason, Code: "reset"})
	return errors.Join(errors.New("the workflow was reset outside Backstitch, and waits for a plan"), err)
}
