package temporal

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	// callHeader names one scheduling of an activity. Activities without it are left alone.
	callHeader = "backstitch-call"
	// itemHeader holds what was given to [WithItem].
	itemHeader = "backstitch-item"
	// waitError is the type of the error with which an activity hands a wait back to its workflow.
	waitError = "backstitch.wait"

	firstWait   = 250 * time.Millisecond
	longestWait = 10 * time.Minute
)

func (w *workerInterceptor) InterceptWorkflow(ctx workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	if workflow.GetInfo(ctx).WorkflowType.Name != w.connector.WorkflowType {
		return next
	}
	in := &workflowInbound{}
	in.Next = next
	return in
}

// workflowInbound opens, resumes and completes the case around the workflow's own code.
type workflowInbound struct {
	interceptor.WorkflowInboundInterceptorBase
	outbound workflowOutbound
}

func (w *workflowInbound) Init(next interceptor.WorkflowOutboundInterceptor) error {
	w.outbound.Next = next
	return w.Next.Init(&w.outbound)
}

func (w *workflowInbound) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (any, error) {
	own := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	var argument any
	if len(in.Args) > 0 {
		argument = in.Args[0]
	}
	var opened opening
	if err := workflow.ExecuteActivity(own, openActivity, argument).Get(ctx, &opened); err != nil {
		return nil, err
	}
	w.outbound.runID = opened.RunID

	if opened.Resume != nil {
		// A reset gives the workflow its original argument, whatever has been corrected since.
		if argument != nil {
			corrected := reflect.New(reflect.TypeOf(argument))
			if err := json.Unmarshal(orEmpty(opened.Resume.Start), corrected.Interface()); err != nil {
				return nil, fmt.Errorf("reading the corrected start values: %w", err)
			}
			in.Args[0] = corrected.Elem().Interface()
		}
		// The case offers those values only until it is resumed, and by now they are in the history.
		resumed := caseReport{Type: "case.resumed", Data: data{"plan": opened.Resume.Plan, "replays": "all"}}
		if err := workflow.ExecuteActivity(own, reportActivity, resumed).Get(ctx, nil); err != nil {
			return nil, err
		}
	}

	result, err := w.Next.ExecuteWorkflow(ctx, in)
	if err != nil {
		return result, err
	}
	return result, workflow.ExecuteActivity(own, reportActivity, caseReport{Type: "case.completed"}).Get(ctx, nil)
}

// workflowOutbound schedules an activity again for as long as Backstitch says to wait. Waiting here, on a timer,
// spends none of the activity's attempts or timeouts, and ends with the run when the workflow is reset.
type workflowOutbound struct {
	interceptor.WorkflowOutboundInterceptorBase
	runID string
	calls int
}

func (w *workflowOutbound) ExecuteActivity(ctx workflow.Context, activityType string, args ...any) workflow.Future {
	if activityType == openActivity || activityType == reportActivity {
		return w.Next.ExecuteActivity(ctx, activityType, args...)
	}
	if item, ok := ctx.Value(itemContext{}).(string); ok {
		interceptor.WorkflowHeader(ctx)[itemHeader] = &common.Payload{Data: []byte(item)}
	}
	schedule := func(ctx workflow.Context) workflow.Future {
		w.calls++
		// Each scheduling shares this map, which is safe because the one before has ended.
		interceptor.WorkflowHeader(ctx)[callHeader] = &common.Payload{Data: fmt.Appendf(nil, "%s/%d", w.runID, w.calls)}
		return w.Next.ExecuteActivity(ctx, activityType, args...)
	}

	call := schedule(ctx)
	result, settable := workflow.NewFuture(ctx)
	workflow.Go(ctx, func(ctx workflow.Context) {
		for delay := firstWait; mustWait(call.Get(ctx, nil)); delay = min(2*delay, longestWait) {
			if err := workflow.Sleep(ctx, delay); err != nil {
				settable.SetError(err)
				return
			}
			call = schedule(ctx)
		}
		settable.Chain(call)
	})
	return result
}

func mustWait(err error) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.Type() == waitError
}
