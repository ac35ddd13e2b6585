package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
)

// sentAgainPrefix begins the id of an Update that the connector sends again.
const sentAgainPrefix = "backstitch-again-"

// earlierMessages returns the messages that a new run is to be given, of all that earlier runs were sent.
// The histories say which those are, since a run may have ended before it could tell Backstitch.
func (c *Connector) earlierMessages(ctx context.Context, caseID string, d definition, runs []*pastRun, executions []execution) ([]message, error) {
	records := map[string][]execution{}
	for _, e := range executions {
		if _, k, id := parseExecutionID(e.EngineID); k == messageKind {
			records[id] = append(records[id], e)
		}
	}
	arrivals := arrivalsIn(runs)
	var all []message
	for _, past := range runs {
		for _, sent := range past.messages {
			m, its := sent.message, records[sent.ID]
			delete(records, m.ID)
			isDefined, _ := d.describes(m.Name)
			isUndone, err := c.isUndone(ctx, caseID, isDefined, its)
			if err != nil {
				return nil, err
			}
			if isUndone {
				continue
			}
			m.Case, m.Arrived = caseID, arrivals[m.ID]
			for _, e := range its {
				m.Executions = append(m.Executions, e.Number)
				m.IsKept, m.MayLapse = e.isKept(), isDefined && e.State == "set_aside"
			}
			all = append(all, m)
		}
	}
	for _, its := range records {
		if e := its[len(its)-1]; e.isKept() {
			return nil, fmt.Errorf("the message %q is kept, but Temporal no longer has it: undo it with another plan", e.Activity)
		}
	}
	return all, nil
}

// arrivalsIn returns, by message, how far the workflow was when it was last given it.
func arrivalsIn(runs []*pastRun) map[string]position {
	arrivals := map[string]position{}
	for _, past := range runs {
		for execution, end := range past.ends {
			if _, _, id := parseExecutionID(execution); end.Arrived != nil {
				arrivals[id] = *end.Arrived
			}
		}
	}
	return arrivals
}

func (e execution) isKept() bool { return e.State == "committed" || e.State == "set_aside" }

// isUndone reports whether a message is not to be delivered again. One that the definition lacks is swept along by
// any earlier decision, yet nobody expects to send it anew. So, like a write from outside, it goes only if it is picked.
func (c *Connector) isUndone(ctx context.Context, caseID string, isDefined bool, records []execution) (bool, error) {
	for _, e := range records {
		if e.State != "undone" {
			continue
		}
		if isDefined {
			return true, nil
		}
		if e.SentBackBy == 0 {
			continue
		}
		plan, err := get[struct{ Point int }](ctx, c, fmt.Sprintf("/cases/%s/plans/%d", caseID, e.SentBackBy))
		if err != nil || plan.Point == e.Number {
			return true, err
		}
	}
	return false, nil
}

// recallMessage returns the arguments of a message that came before a reset, as corrected.
func (c *Connector) recallMessage(ctx context.Context, m message, answered reply) ([]*value, error) {
	workflowID := activity.GetInfo(ctx).WorkflowExecution.ID
	past, err := c.readRun(ctx, workflowID, m.RunID)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(past.messages, func(sent pastMessage) bool { return sent.ID == m.ID })
	if i < 0 {
		return nil, fmt.Errorf("the run %s has no message %s", m.RunID, m.ID)
	}
	args, err := decodeAll(c.workflowConverter(workflowID), past.messages[i].args)
	if err != nil {
		return nil, err
	}

	original := asOneValue(args)
	now := original
	for i, number := range m.Executions {
		record, err := c.getExecution(ctx, m.Case, number)
		if err != nil {
			return nil, err
		}
		written := answered.Outputs
		if answered.Action != actionReuse || i < len(m.Executions)-1 {
			if written, err = record.asCorrected(); err != nil {
				return nil, err
			}
		}
		now = corrected(now, resultField(record.Activity), record.Outputs, written)
	}
	switch {
	case now == original:
		return args, nil
	case now == nil:
		return nil, nil
	case len(args) < 2:
		return []*value{now}, nil
	}
	var texts []json.RawMessage
	if json.Unmarshal(now.JSON, &texts) != nil || len(texts) != len(args) {
		return nil, fmt.Errorf("the correction of %q is not a list of its %d arguments", m.Name, len(args))
	}
	for i, text := range texts {
		args[i] = args[i].withJSON(text)
	}
	return args, nil
}

// asCorrected returns the outputs of an execution that is no longer kept, and so is not answered with them.
func (e execution) asCorrected() (fields, error) {
	written := fields{}
	maps.Copy(written, e.Outputs)
	for key, text := range e.Corrections {
		if strings.ContainsAny(key, "[.") {
			return nil, fmt.Errorf("the message %q was undone after a part of its table was corrected: roll back to it", e.Activity)
		}
		written[key] = text
	}
	return written, nil
}

// updateAgain sends an Update through Temporal, so that its validator runs and the workflow
// knows of its handler as of any other. It returns the reason if the Update is rejected.
func (c *Connector) updateAgain(ctx context.Context, m message, args []*value) (string, error) {
	here := activity.GetInfo(ctx).WorkflowExecution
	id := sentAgainPrefix + m.ID
	handle, err := c.Client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: here.ID, RunID: here.RunID, UpdateID: id, UpdateName: m.Name, Args: raws(args),
		WaitForStage: client.WorkflowUpdateStageAccepted,
	})
	if err != nil {
		return "", err
	}
	// A rejection looks to a client like a handler's error. Only an accepted Update is in the history.
	for event, err := range c.events(ctx, here.ID, here.RunID) {
		if err != nil || event.GetWorkflowExecutionUpdateAcceptedEventAttributes().GetProtocolInstanceId() == id {
			return "", err
		}
	}
	err = handle.Get(ctx, nil)
	if rejection, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return reasonOf(rejection), nil
	}
	return "", err
}
