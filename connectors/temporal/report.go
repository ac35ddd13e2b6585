package temporal

import (
	"errors"
	"slices"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// watch waits for work that has been started, and reports its end.
func (r *run) watch(ctx workflow.Context, c *call) {
	_ = c.future.Get(ctx, nil)
	r.collect(ctx)
}

// collect reports the calls that have ended. The workflow's code may wake before their
// watchers do, so this also comes before anything that it does with their results.
func (r *run) collect(ctx workflow.Context) {
	for _, c := range slices.Clone(r.open) {
		if c.future == nil || !c.future.IsReady() {
			continue
		}
		r.close(c)
		if result, err := resultOf(ctx, c.future); err == nil {
			r.sendCommit(event{Data: c.about()}, result)
		} else {
			r.sendAbort(c, err)
		}
	}
}

func resultOf(ctx workflow.Context, future workflow.Future) (*value, error) {
	var raw converter.RawValue
	err := future.Get(ctx, &raw)
	return valueOf(raw.Payload()), err
}

// sendAbort reports a failure as handled, since the workflow may catch it. If it does not, case.failed says so.
func (r *run) sendAbort(c *call, err error) {
	e := event{Type: activityAborted, Data: c.about()}
	e.Data.Reason, e.Data.Code, e.Data.EffectUnknown = reasonOf(err), codeOf(err), mayHaveActed(err)
	if failed, ok := errors.AsType[*temporal.ActivityError](err); ok && c.kind == activityKind {
		e.LastAttempt = failed.StartedEventID()
	}
	if policy := workflow.GetLocalActivityOptions(c.ctx).RetryPolicy; c.kind == localKind && (policy == nil || policy.MaximumAttempts != 1) {
		e.Data.EffectUnknown = true // nothing tells of its earlier attempts
	}

	switch isCancelled := temporal.IsCanceledError(err) && c.ctx.Err() != nil; {
	case isCancelled || r.hasReturned:
		// The workflow has not gone on from this failure, so a later run must not be given it.
		e.Data.WillRetry = true
		if c.item == "" {
			r.Cancelled[c.activity] = true
		}
	default:
		e.Data.Handled = true
		r.failures = append(r.failures, callFailure{c.id, err})
		if encoded := r.connector.encodeFailure(r.info.WorkflowExecution.ID, err); len(encoded) < maxValueBytes/2 {
			e.Failure = encoded
		}
	}
	r.send(e, nil)
}
