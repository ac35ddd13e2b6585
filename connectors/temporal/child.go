package temporal

import (
	"errors"
	"strings"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// standInPrefix begins the id of a workflow that stands in for a child that is kept.
const standInPrefix = "backstitch-kept-"

// ExecuteChildWorkflow blocks until Backstitch has answered. Only the SDK can make a child's future that works in
// a selector, and only by starting a child. For the same reason, a kept child's result comes through a stand-in.
func (w *workflowOutbound) ExecuteChildWorkflow(ctx workflow.Context, childType string, args ...any) workflow.ChildWorkflowFuture {
	if !w.covers(ctx) || ctx.Err() != nil {
		return w.Next.ExecuteChildWorkflow(ctx, childType, args...)
	}
	r := w.run
	c := r.newCall(ctx, childKind, childType, args)
	answered, err := r.ask(ctx, c)
	if ctx.Err() != nil {
		return w.Next.ExecuteChildWorkflow(ctx, childType, args...) // which starts nothing
	}
	if err == nil && answered.Action == actionRun {
		child := w.Next.ExecuteChildWorkflow(ctx, childType, r.argsAsGiven(ctx, c, args)...)
		c.future = child
		workflow.Go(r.root, func(ctx workflow.Context) { r.watch(ctx, c) })
		return child
	}

	end := reply{Result: answered.Result}
	if err != nil {
		if wrapper, ok := errors.AsType[*temporal.ChildWorkflowExecutionError](err); ok && wrapper.Unwrap() != nil {
			err = wrapper.Unwrap() // Temporal wraps it again
			r.failures = append(r.failures, callFailure{c.id, err})
		}
		end.Failure = r.connector.encodeFailure(r.info.WorkflowExecution.ID, err)
	}
	ctx = workflow.WithChildOptions(own(ctx), workflow.ChildWorkflowOptions{
		WorkflowID: standInPrefix + c.id, Namespace: r.info.Namespace, TaskQueue: r.info.TaskQueueName,
	})
	return w.Next.ExecuteChildWorkflow(ctx, r.connector.nameOf(standInWorkflow), end)
}

// standIn is a workflow that ends as a kept child did.
func (c *Connector) standIn(ctx workflow.Context, end reply) (any, error) {
	switch {
	case end.Failure != nil:
		return nil, c.decodeFailure(workflow.GetInfo(ctx).ParentWorkflowExecution.ID, end.Failure)
	case end.Result != nil:
		return end.Result.raw(), nil
	default:
		return nil, nil
	}
}

// isStandIn reports whether a signal is for a kept child, which had it the first time.
func isStandIn(workflowID string) bool { return strings.HasPrefix(workflowID, standInPrefix) }

func done(ctx workflow.Context) workflow.Future {
	future, settable := workflow.NewFuture(ctx)
	settable.SetValue(nil)
	return future
}

func (w *workflowOutbound) SignalChildWorkflow(ctx workflow.Context, workflowID, name string, arg any) workflow.Future {
	if w.covers(ctx) && isStandIn(workflowID) {
		return done(ctx)
	}
	return w.Next.SignalChildWorkflow(ctx, workflowID, name, arg)
}

func (w *workflowOutbound) SignalChildWorkflowWithOptions(
	ctx workflow.Context, workflowID, name string, arg any, options workflow.SignalChildWorkflowOptions,
) workflow.Future {
	if w.covers(ctx) && isStandIn(workflowID) {
		return done(ctx)
	}
	return w.Next.SignalChildWorkflowWithOptions(ctx, workflowID, name, arg, options)
}
