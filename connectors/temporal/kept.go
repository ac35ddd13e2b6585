package temporal

import (
	"context"
	"encoding/json"
	"fmt"

	"go.temporal.io/sdk/temporal"
)

// kept turns the answer reuse into the very result or error that the workflow was given before, as corrected since.
func (c *Connector) kept(ctx context.Context, workflowID string, answered answer) (reply, error) {
	record, err := c.getExecution(ctx, answered.Case, answered.Execution)
	if err != nil {
		return reply{}, err
	}
	result, failure, err := c.originalEnd(ctx, workflowID, record.EngineID)
	if err != nil {
		return reply{}, err
	}
	if answered.Failure != nil {
		if failure == nil {
			failure = c.encodeFailure(workflowID, temporal.NewApplicationError(answered.Failure.Reason, answered.Failure.Code))
		}
		return reply{Action: actionReuse, Failure: failure}, nil
	}

	whole := resultField(record.Activity)
	if exact := record.Outputs[exactField(record.Activity)]; result == nil && exact != nil && !isDigest(exact) {
		if err := json.Unmarshal(exact, &result); err != nil {
			return reply{}, err
		}
	}
	if result != nil {
		result = corrected(result, whole, record.Outputs, answered.Outputs)
	} else {
		for key, text := range record.Outputs {
			if isDigest(text) && answered.Outputs[key] == nil {
				return lost(record), nil
			}
		}
		result = result.withFields(answered.Outputs, whole)
	}
	if len(toJSON(result)) > maxBatchBytes {
		return lost(record), nil
	}
	return reply{Action: actionReuse, Result: result}, nil
}

// exactField holds a result as the data converter gave it.
func exactField(activity string) string { return activity + "_exact" }

// lateCommit is for a result that came after its run had closed. No history has it, so Backstitch must keep the exact one.
func lateCommit(activity string, result *value) event {
	outputs := result.asFields(resultField(activity))
	if len(outputs) > 0 {
		outputs[exactField(activity)] = toJSON(result)
	}
	return event{Type: activityCommitted, Data: eventData{Outputs: outputs.within(maxValueBytes)}}
}

// lost fails a call rather than give it a part of its result.
func lost(record execution) reply {
	return reply{Refusal: &refusal{Detail: fmt.Sprintf("%s is kept, but its result is too large to hand back.", record.Activity)}}
}

// originalEnd returns neither result nor failure for an execution that no history has the end of.
func (c *Connector) originalEnd(ctx context.Context, workflowID, id string) (result *value, failure []byte, err error) {
	runID, _, name := parseExecutionID(id)
	if name == "" { // a person did it in Backstitch
		return nil, nil, nil
	}
	past, err := c.readRun(ctx, workflowID, runID)
	if isNotFound(err) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	sent := past.ends[id]
	if call := past.calls[id]; sent.Result == nil && call != nil {
		result, err = decodeResult(call.converter, call.result)
		return result, sent.Failure, err
	}
	return sent.Result, sent.Failure, nil
}
