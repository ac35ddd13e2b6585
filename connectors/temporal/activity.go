package temporal

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
)

const (
	// reportTimeout bounds the report of an attempt's end, which outlives the attempt's own context.
	reportTimeout = 10 * time.Minute
	// recheckDelay is ample for an attempt's result to reach Temporal.
	recheckDelay = 2 * time.Second
	// planPoll is how often an attempt that has outlived its run looks whether a plan has interrupted it.
	planPoll = 2 * time.Second
)

func (w *workerInterceptor) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	in := &activityInbound{connector: w.connector}
	in.Next = next
	return in
}

// activityInbound gives an attempt its effect key, and looks after one that outlives its workflow's run.
type activityInbound struct {
	interceptor.ActivityInboundInterceptorBase
	connector *Connector
}

func (a *activityInbound) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	t, ok := ticketIn(interceptor.Header(ctx))
	if !ok || t.Definition != a.connector.Definition {
		return a.Next.ExecuteActivity(ctx, in)
	}
	ctx = context.WithValue(ctx, effectKeyContext{}, t.EffectKey)
	this := attempt{connector: a.connector, ticket: t, info: activity.GetInfo(ctx)}
	if this.info.IsLocalActivity || a.connector.Client == nil {
		return a.Next.ExecuteActivity(ctx, in)
	}

	shielded, release := this.shield(ctx)
	defer release()
	result, err := a.Next.ExecuteActivity(shielded, in)
	if !errors.Is(err, activity.ErrResultPending) {
		wasCutOff := shielded.Err() != nil
		this.reportIfOrphaned(ctx, func() event { return this.end(result, err, wasCutOff) })
	}
	return result, err
}

// attempt is one try of an activity.
type attempt struct {
	connector *Connector
	ticket    ticket
	info      activity.Info
}

// shield returns a context that is like ctx, except that the failure or reset of the workflow
// does not cancel it. Whether the work is still wanted is then for the plan to say.
func (a attempt) shield(ctx context.Context) (context.Context, func()) {
	limited, release := context.WithDeadline(context.WithoutCancel(ctx), a.info.Deadline)
	shielded, cancel := context.WithCancelCause(limited)
	stop := context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) { // limited says so itself
			return
		}
		if a.awaitsPlan(shielded) {
			a.waitWhileWanted(shielded)
		}
		cancel(context.Cause(ctx))
	})
	return shielded, func() {
		stop()
		release()
	}
}

// awaitsPlan reports whether the attempt's run has been ended by an incident.
func (a attempt) awaitsPlan(ctx context.Context) bool {
	run := a.info.WorkflowExecution
	if a.orphaned(ctx) == nil {
		return false
	}
	past, err := a.connector.readRun(ctx, run.ID, run.RunID)
	return err == nil && past.awaitsPlan
}

func (a attempt) waitWhileWanted(ctx context.Context) {
	for {
		if record, err := a.connector.getExecution(ctx, a.ticket.Case, a.ticket.Number); err == nil && !a.isWanted(record) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-activity.GetWorkerStopChannel(ctx):
			return
		case <-time.After(planPoll):
		}
	}
}

// isWanted is false too for work with no effect that a new run has started again, under its own id.
func (a attempt) isWanted(record execution) bool {
	return record.State == "started" && record.EngineID == a.ticket.About.Execution
}

// orphaned returns Temporal's record of the attempt if its run has closed while it was the current one, and else nil.
func (a attempt) orphaned(ctx context.Context) *workflow.PendingActivityInfo {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	described, err := a.connector.describe(ctx, a.info.WorkflowExecution.ID, a.info.WorkflowExecution.RunID)
	if err != nil || described.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return nil
	}
	pending := findPending(described.GetPendingActivities(), a.info.ActivityID)
	if pending.GetAttempt() != a.info.Attempt {
		return nil
	}
	return pending
}

func (a attempt) end(result any, err error, wasCutOff bool) event {
	if err != nil {
		failures := a.connector.failureConverter(a.info.WorkflowExecution.ID)
		if wasCutOff || mayHaveActed(failures.FailureToError(failures.ErrorToFailure(err))) {
			return unknownEnd()
		}
		return retriedEnd(reasonOf(err), false)
	}
	dc := a.connector.dataConverter(converter.ActivitySerializationContext{
		Namespace: a.connector.namespace(), WorkflowID: a.info.WorkflowExecution.ID, WorkflowType: a.info.WorkflowType.Name,
		ActivityType: a.info.ActivityType.Name, TaskQueue: a.info.TaskQueue,
	})
	payloads, err := dc.ToPayloads(result)
	if err != nil {
		return unknownEnd()
	}
	encoded, err := decodeResult(dc, payloads)
	if err != nil {
		return unknownEnd()
	}
	return lateCommit(a.ticket.About.Activity, encoded)
}

// reportIfOrphaned reports an end that no workflow is left to hear of. It does not
// hold the attempt up, so Temporal gets the result just as it would without the connector.
func (a attempt) reportIfOrphaned(ctx context.Context, end func() event) {
	logger := activity.GetLogger(ctx)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
		defer cancel()
		pending := a.orphaned(ctx)
		if pending == nil { // the run may yet close before it has the result
			time.Sleep(recheckDelay)
			pending = a.orphaned(ctx)
		}
		if pending == nil {
			return
		}
		if err := persist(ctx, func() error { return a.report(ctx, end(), pending) }); err != nil {
			logger.Error("Backstitch was not told how the activity ended", "Error", err)
		}
	}()
}

func (a attempt) report(ctx context.Context, end event, pending *workflow.PendingActivityInfo) error {
	record, err := a.connector.getExecution(ctx, a.ticket.Case, a.ticket.Number)
	if err != nil || record.EngineID != a.ticket.About.Execution {
		return err
	}
	about := a.ticket.About
	end.Data.Run, end.Data.Activity, end.Data.Execution, end.Data.Item = about.Run, about.Activity, about.Execution, record.Item
	if end.Type == activityAborted && a.connector.earlierAttemptsMayHaveActed(a.info.WorkflowExecution.ID, a.info.Attempt, pending.GetLastFailure()) {
		end.Data.EffectUnknown = true
	}
	_, err = a.connector.postEvent(ctx, a.ticket.Key, end)
	return err
}
