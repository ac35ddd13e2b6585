package temporal

import (
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"
)

// workflowOutbound puts what a workflow does to the outside world through its run.
type workflowOutbound struct {
	interceptor.WorkflowOutboundInterceptorBase
	run *run
}

// covers reports whether something is the doing of a connected workflow's own code. A goroutine
// of a workflow that has returned stops here: without the connector, the run would be over.
func (w *workflowOutbound) covers(ctx workflow.Context) bool {
	if !w.run.isConnected() || ctx.Value(ownContext{}) != nil {
		return false
	}
	await(ctx, func() bool { return !w.run.hasReturned })
	return true
}

func (w *workflowOutbound) ExecuteActivity(ctx workflow.Context, activityType string, args ...any) workflow.Future {
	// A session belongs to its run, and cannot be kept for another.
	isForSession := activityType == "internalSessionCreationActivity" || activityType == "internalSessionCompletionActivity"
	if isForSession || !w.covers(ctx) || ctx.Err() != nil {
		return w.Next.ExecuteActivity(ctx, activityType, args...)
	}
	c := w.run.newCall(ctx, activityKind, activityType, args)
	return w.run.perform(c, func(ctx workflow.Context) workflow.Future {
		return w.Next.ExecuteActivity(ctx, activityType, w.run.argsAsGiven(ctx, c, args)...)
	})
}

func (w *workflowOutbound) ExecuteLocalActivity(ctx workflow.Context, activityType string, args ...any) workflow.Future {
	if !w.covers(ctx) || ctx.Err() != nil {
		return w.Next.ExecuteLocalActivity(ctx, activityType, args...)
	}
	return w.run.perform(w.run.newCall(ctx, localKind, activityType, args), func(ctx workflow.Context) workflow.Future {
		return w.Next.ExecuteLocalActivity(markedAsOwn(ctx), activityType, args...) // so that its backoff is no timer of the workflow's
	})
}

// perform returns at once, with the future of a call that is either started or given its kept result.
func (r *run) perform(c *call, start func(workflow.Context) workflow.Future) workflow.Future {
	future, settable := workflow.NewFuture(c.ctx)
	workflow.Go(c.ctx, func(ctx workflow.Context) {
		answered, err := r.ask(ctx, c)
		if err != nil || answered.Action == actionReuse {
			settable.Set(r.payloadsOf(ctx, answered.Result), err)
			return
		}
		c.future = start(ctx)
		if r.connector.DecodeWith == nil {
			settable.Chain(c.future) // which keeps its place in a race with a timer or a signal
		}
		r.watch(ctx, c)
		if !future.IsReady() { // a codec may have a key for each activity, which only the SDK's own future would use
			result, err := resultOf(ctx, c.future)
			settable.Set(r.payloadsOf(ctx, result), err)
		}
	})
	return future
}

func (w *workflowOutbound) NewTimer(ctx workflow.Context, d time.Duration) workflow.Future {
	return w.count(ctx, w.Next.NewTimer(ctx, d))
}

func (w *workflowOutbound) NewTimerWithOptions(ctx workflow.Context, d time.Duration, options workflow.TimerOptions) workflow.Future {
	return w.count(ctx, w.Next.NewTimerWithOptions(ctx, d, options))
}

// count makes a timer part of the workflow's position.
func (w *workflowOutbound) count(ctx workflow.Context, timer workflow.Future) workflow.Future {
	if r := w.run; w.covers(ctx) {
		r.timers++
		workflow.Go(r.root, func(ctx workflow.Context) {
			if timer.Get(ctx, nil) == nil {
				r.Position.Timers++
			}
			r.timers--
		})
	}
	return timer
}
