package temporal

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
)

// resetReasonPrefix tells the connector's resets from those made by hand.
const resetReasonPrefix = "Backstitch plan "

func resetReason(plan int) string { return resetReasonPrefix + strconv.Itoa(plan) }

// reset takes the workflow back to its first task. The new run sends case.resumed.
func (c *Connector) reset(ctx context.Context, d delivery) error {
	record, err := c.getCase(ctx, d.Case)
	if err != nil || record.Resume == nil || record.Resume.Plan != d.Plan {
		return err
	}
	from, err := c.runToReset(ctx, record)
	switch {
	case err != nil || from.resetReason == resetReason(d.Plan):
		return err
	case from.firstTask == 0:
		return errors.New("the workflow has completed no task to go back to")
	}
	_, err = c.Client.ResetWorkflowExecution(ctx, &workflowservice.ResetWorkflowExecutionRequest{
		Namespace:                 c.namespace(),
		WorkflowExecution:         &common.WorkflowExecution{WorkflowId: from.workflowID, RunId: from.id},
		WorkflowTaskFinishEventId: from.firstTask,
		Reason:                    resetReason(d.Plan),
		RequestId:                 fmt.Sprintf("%s/%d", d.Case, d.Plan),
		// The new run delivers these itself, as the plan has left them.
		ResetReapplyExcludeTypes: []enums.ResetReapplyExcludeType{
			enums.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL, enums.RESET_REAPPLY_EXCLUDE_TYPE_UPDATE,
		},
	})
	return err
}

// runToReset returns the run with which the case's instance last began.
func (c *Connector) runToReset(ctx context.Context, record caseRecord) (*pastRun, error) {
	runID, err := c.lastNamedRun(ctx, record.ID)
	if err != nil {
		return nil, err
	}
	workflowID, err := c.workflowOf(ctx, record.Key, runID)
	if err != nil {
		return nil, err
	}
	described, err := c.describe(ctx, workflowID, "")
	if err != nil {
		return nil, err
	}
	current := described.GetWorkflowExecutionInfo()
	latest, err := c.readRun(ctx, workflowID, current.GetExecution().GetRunId())
	for err == nil && latest.previous != "" {
		latest, err = c.readRun(ctx, workflowID, latest.previous)
	}
	if err != nil || runID == "" {
		return latest, err
	}

	named, err := c.readRun(ctx, workflowID, runID)
	switch {
	case err != nil:
		return nil, err
	case named.original == latest.original:
		return latest, nil
	case current.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING: // a reset would terminate it
		return nil, fmt.Errorf("another instance is running under the workflow id %q", workflowID)
	default:
		return named, nil
	}
}

// lastNamedRun returns nothing if the case's events have named no run.
func (c *Connector) lastNamedRun(ctx context.Context, caseID string) (string, error) {
	facts, err := list[struct {
		Type string
		Data struct{ Run string }
	}](ctx, c, "/cases/"+caseID+"/history", url.Values{})
	var runID string
	for _, fact := range facts {
		if fact.Type == "run.named" || fact.Type == caseResumed {
			runID = fact.Data.Run
		}
	}
	return runID, err
}

// workflowOf returns the id of the workflow that has a run. The case's key may have only the beginning of it.
func (c *Connector) workflowOf(ctx context.Context, key, runID string) (string, error) {
	if _, err := c.describe(ctx, key, runID); !isNotFound(err) || runID == "" {
		return key, err
	}
	found, err := c.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		Namespace: c.namespace(), Query: fmt.Sprintf("RunId = %q", runID),
	})
	if err != nil {
		return "", err
	}
	if len(found.GetExecutions()) == 0 {
		return "", fmt.Errorf("no workflow has the run %s", runID)
	}
	return found.GetExecutions()[0].GetExecution().GetWorkflowId(), nil
}
