package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
)

// reportTimeout bounds the report of an attempt's end, which outlives the attempt's own context.
const reportTimeout = 5 * time.Minute

func (w *workerInterceptor) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	in := &activityInbound{connector: w.connector}
	in.Next = next
	return in
}

// activityInbound asks Backstitch before each attempt of an activity, and reports how it ended.
// It runs in the activity, so work that outlives its workflow's run is still reported.
type activityInbound struct {
	interceptor.ActivityInboundInterceptorBase
	connector *Connector
}

func (a *activityInbound) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	call, ok := interceptor.Header(ctx)[callHeader]
	if !ok {
		return a.Next.ExecuteActivity(ctx, in)
	}
	info := activity.GetInfo(ctx)
	this := attempt{connector: a.connector, info: info, call: string(call.GetData()), number: info.Attempt}
	if item, ok := interceptor.Header(ctx)[itemHeader]; ok {
		// They are encoded now, since the activity may change what they point to.
		arguments, err := json.Marshal(in.Args)
		if err != nil {
			return nil, fmt.Errorf("encoding the arguments: %w", err)
		}
		this.instance = data{"item": string(item.GetData()), "arguments": json.RawMessage(arguments)}
	}

	permission, err := this.ask(ctx)
	switch {
	case err != nil:
		return nil, finalIfRefused(err)
	case permission.Action == "wait":
		return nil, temporal.NewApplicationErrorWithOptions("Backstitch says to wait", waitError,
			temporal.ApplicationErrorOptions{NonRetryable: true, Category: temporal.ApplicationErrorCategoryBenign})
	case permission.Action == "reuse":
		return orEmpty(permission.Outputs), nil
	}

	defer func() {
		if value := recover(); value != nil {
			this.abort(ctx, temporal.NewApplicationError(fmt.Sprint("panic: ", value), "PanicError"), true)
			panic(value)
		}
	}()
	result, err := a.Next.ExecuteActivity(context.WithValue(ctx, effectKeyContext{}, permission.EffectKey), in)
	if err != nil {
		this.abort(ctx, err, ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded))
		return nil, err
	}
	if err := this.commit(ctx, result); err != nil {
		err = finalIfRefused(err)
		this.abort(ctx, err, true)
		return nil, err
	}
	return result, nil
}

// An attempt of an activity in Temporal is an execution in Backstitch.
type attempt struct {
	connector *Connector
	info      activity.Info
	call      string
	number    int32
	instance  data // what its events say of its item, if it has one
}

// ask returns what to do in this attempt. The attempt before may have timed out or lost its worker:
// if Backstitch has its result, that is used, and if it was left open, it is closed.
func (a attempt) ask(ctx context.Context) (answer, error) {
	if a.number > 1 {
		before := a
		before.number--
		earlier, err := before.send(ctx, "started", data{})
		if err != nil || earlier.Action != "run" {
			return earlier, err
		}
		record, err := a.connector.execution(ctx, earlier.Case, earlier.Execution)
		switch {
		case err != nil:
			return answer{}, err
		case record.State == "committed":
			return answer{Action: "reuse", Outputs: record.Outputs}, nil
		case record.State == "started":
			lost := data{"reason": "The attempt timed out or lost its worker.", "effect_unknown": true, "will_retry": true}
			if _, err := before.send(ctx, "aborted", lost); err != nil {
				return answer{}, err
			}
		}
	}
	return a.send(ctx, "started", data{})
}

func (a attempt) commit(ctx context.Context, result any) error {
	outputs, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return a.report(ctx, "committed", data{"outputs": orEmpty(outputs)})
}

// abort only logs a failure to report, so that the workflow sees the activity's own error.
func (a attempt) abort(ctx context.Context, cause error, effectUnknown bool) {
	failure := temporal.GetDefaultFailureConverter().ErrorToFailure(cause)
	// After a reset or a worker's shutdown, the work is asked for again.
	interrupted := errors.Is(ctx.Err(), context.Canceled)
	report := data{
		"reason":         cause.Error(),
		"effect_unknown": effectUnknown,
		"will_retry":     interrupted || willRetry(a.info, failure.GetApplicationFailureInfo(), time.Now()),
	}
	if typed, ok := errors.AsType[*temporal.ApplicationError](cause); ok && typed.Type() != "" {
		report["code"] = typed.Type()
	}
	if err := a.report(ctx, "aborted", report); err != nil {
		activity.GetLogger(ctx).Error("Backstitch was not told of the failure", "Error", err)
	}
}

func (a attempt) report(ctx context.Context, what string, more data) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	_, err := a.send(ctx, what, more)
	return err
}

// send gives both ways of ending one event id, so that only the first to arrive counts.
func (a attempt) send(ctx context.Context, what string, more data) (answer, error) {
	name := fmt.Sprintf("%s/%d", a.call, a.number)
	id := name + "/ended"
	if what == "started" {
		id = name + "/started"
	}
	more["activity"], more["execution"] = a.info.ActivityType.Name, name
	maps.Copy(more, a.instance)
	return a.connector.send(ctx, a.info.WorkflowExecution.ID, "activity."+what, id, more)
}
