package temporal

import (
	"errors"
	"strings"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"
)

const (
	// changeID marks the histories that the connector has had a part in.
	changeID = "backstitch"
	// historyVersion must go up with any change to the commands that the connector adds to a history.
	historyVersion = 1
)

func (w *workerInterceptor) InterceptWorkflow(ctx workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	info := workflow.GetInfo(ctx)
	if info.WorkflowType.Name != w.connector.WorkflowType {
		return next
	}
	in := &workflowInbound{run: &run{connector: w.connector, info: info}}
	in.Next = next
	in.run.inbound = next
	return in
}

// workflowInbound puts a run around the workflow's own code, and hands it the workflow's signals and Updates.
type workflowInbound struct {
	interceptor.WorkflowInboundInterceptorBase
	run *run
	// early are the signals that came before the workflow's code began.
	early    []earlySignal
	hasBegun bool
}

type earlySignal struct {
	ctx workflow.Context
	in  *interceptor.HandleSignalInput
}

func (w *workflowInbound) Init(next interceptor.WorkflowOutboundInterceptor) error {
	w.run.next = next
	out := &workflowOutbound{run: w.run}
	out.Next = next
	return w.Next.Init(out)
}

func (w *workflowInbound) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (any, error) {
	r := w.run
	// A run that was under way before the connector was installed is left alone.
	if workflow.GetVersion(ctx, changeID, workflow.DefaultVersion, historyVersion) != workflow.DefaultVersion {
		r.begin(ctx, in)
	}
	w.hasBegun = true
	for _, signal := range w.early {
		if err := w.HandleSignal(signal.ctx, signal.in); err != nil {
			return nil, err
		}
	}
	if !r.isConnected() {
		return w.Next.ExecuteWorkflow(ctx, in)
	}

	// An Update cannot be delivered yet, since its handler is not set.
	await(ctx, func() bool { return !r.isMessageDue() || r.Inbox[0].IsUpdate })
	result, err := w.Next.ExecuteWorkflow(ctx, in)
	r.end(ctx, err)
	return result, err
}

func (w *workflowInbound) HandleSignal(ctx workflow.Context, in *interceptor.HandleSignalInput) error {
	switch {
	case !w.hasBegun:
		w.early = append(w.early, earlySignal{ctx, in})
		return nil
	case w.run.isConnected():
		return w.run.takeSignal(ctx, in)
	default:
		return w.Next.HandleSignal(ctx, in)
	}
}

func (w *workflowInbound) ValidateUpdate(ctx workflow.Context, in *interceptor.UpdateInput) error {
	switch {
	case w.run.hasReturned:
		return errors.New("the workflow's run is ending")
	case len(w.run.Inbox) > 0 && !strings.HasPrefix(workflow.GetCurrentUpdateInfo(ctx).ID, sentAgainPrefix):
		return errors.New("the workflow is being given its earlier signals and Updates again, so send this one later")
	default:
		return w.Next.ValidateUpdate(ctx, in)
	}
}

func (w *workflowInbound) ExecuteUpdate(ctx workflow.Context, in *interceptor.UpdateInput) (any, error) {
	if id, isSentAgain := strings.CutPrefix(workflow.GetCurrentUpdateInfo(ctx).ID, sentAgainPrefix); isSentAgain {
		w.run.delivered(id)
	} else if w.run.isConnected() {
		w.run.takeUpdate(ctx, in)
	}
	return w.Next.ExecuteUpdate(ctx, in)
}
