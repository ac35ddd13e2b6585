package temporal

import (
	"strconv"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"
)

// noteRepeated records work that the connector cannot skip in a later run. Its
// output is a digest, so every plan that has the workflow resume lists it as redone.
func (r *run) noteRepeated(activity string) {
	r.calls++
	data := eventData{Activity: asName(activity), Execution: executionID(r.RunID, repeatedKind, strconv.Itoa(r.calls))}
	data.Outputs = fields{resultField(activity): digestOf(toJSON(data.Execution))}
	r.send(event{Type: activityCommitted, Data: data}, nil)
}

func (w *workflowOutbound) noteRepeated(ctx workflow.Context, activity string) {
	if w.covers(ctx) {
		w.run.collect(ctx)
		w.run.noteRepeated(activity)
	}
}

func (w *workflowOutbound) SignalExternalWorkflow(ctx workflow.Context, workflowID, runID, name string, arg any) workflow.Future {
	if isStandIn(workflowID) {
		return done(ctx)
	}
	w.noteRepeated(ctx, "signal_"+name)
	return w.Next.SignalExternalWorkflow(ctx, workflowID, runID, name, arg)
}

func (w *workflowOutbound) SignalExternalWorkflowWithOptions(
	ctx workflow.Context, workflowID, runID, name string, arg any, options workflow.SignalExternalWorkflowOptions,
) workflow.Future {
	if isStandIn(workflowID) {
		return done(ctx)
	}
	w.noteRepeated(ctx, "signal_"+name)
	return w.Next.SignalExternalWorkflowWithOptions(ctx, workflowID, runID, name, arg, options)
}

func (w *workflowOutbound) RequestCancelExternalWorkflow(ctx workflow.Context, workflowID, runID string) workflow.Future {
	w.noteRepeated(ctx, "cancel_workflow")
	return w.Next.RequestCancelExternalWorkflow(ctx, workflowID, runID)
}

func (w *workflowOutbound) RequestCancelExternalWorkflowWithOptions(
	ctx workflow.Context, workflowID, runID string, options workflow.CancelExternalWorkflowOptions,
) workflow.Future {
	w.noteRepeated(ctx, "cancel_workflow")
	return w.Next.RequestCancelExternalWorkflowWithOptions(ctx, workflowID, runID, options)
}

func (w *workflowOutbound) ExecuteNexusOperation(ctx workflow.Context, in interceptor.ExecuteNexusOperationInput) workflow.NexusOperationFuture {
	name, _ := in.Operation.(string)
	if reference, ok := in.Operation.(interface{ Name() string }); ok {
		name = reference.Name()
	}
	w.noteRepeated(ctx, "nexus_"+name)
	return w.Next.ExecuteNexusOperation(ctx, in)
}
