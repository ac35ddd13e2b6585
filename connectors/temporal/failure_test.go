package temporal_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

func TestCaughtErrorOpensNoIncidentAndIsRaisedAgainAsItWas(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	r.activity("pay", func(context.Context) error {
		r.do("pay")
		return final("declined", 51)
	})
	r.failsOnce("file")
	r.start(func(ctx workflow.Context) (string, error) {
		ctx = usual(ctx)
		err := call(ctx, "pay", nil)
		wrapper, _ := errors.AsType[*temporal.ActivityError](err)
		cause, _ := errors.AsType[*temporal.ApplicationError](err)
		var detail int
		if wrapper == nil || cause == nil || cause.Details(&detail) != nil {
			return "", fmt.Errorf("unexpected: %w", err)
		}
		return fmt.Sprint(wrapper.ActivityType().GetName(), " ", cause.Type(), " ", cause.Message(), " ", detail), call(ctx, "file", nil)
	})
	r.wantFailure("file is down")
	equal(t, "incidents", len(r.incidents()), 1)

	r.approve(retry)
	wantResult(r, "pay final declined 51")
	r.wantWork("pay")
}

func TestWorkflowsOwnFailureOpensAnIncident(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	r.activity("pay", r.payOnce)
	r.start(func(ctx workflow.Context) (paid receipt, err error) {
		if err = call(usual(ctx), "pay", &paid); paid.Receipt != "good" {
			return paid, temporal.NewApplicationError("Not a good receipt", "bad_receipt")
		}
		return paid, err
	})
	r.wantFailure("Not a good receipt")
	equal(t, "code", r.incident().Code, "bad_receipt")

	r.approve(`{"remedy": "correct", "fields": {"receipt": "good"}}`)
	wantResult(r, receipt{"good"})
	r.wantWork("pay")
}

func TestErrorThatIsPassedOnAsTextCanBeSkipped(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	r.failsOnce("pay")
	r.start(func(ctx workflow.Context) (paid receipt, err error) {
		if err := call(usual(ctx), "pay", &paid); err != nil {
			return paid, errors.New("paying: " + err.Error())
		}
		return paid, nil
	})
	r.wantFailure("pay is down")
	r.approve(`{"remedy": "skip", "fields": {"receipt": "by hand"}}`)
	wantResult(r, receipt{"by hand"})
}

func TestLastAttemptThatNeverAnswersOpensAnIncident(t *testing.T) {
	t.Parallel()
	const limit = 4 * time.Second
	for name, options := range map[string]workflow.ActivityOptions{
		"it ignores its timeout":  {StartToCloseTimeout: limit},
		"it misses its heartbeat": {StartToCloseTimeout: time.Minute, HeartbeatTimeout: limit},
		"it loses its worker":     {StartToCloseTimeout: limit},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := payRig(t)
			r.activity("pay", func(context.Context) (receipt, error) {
				if name == "it loses its worker" { // Temporal hears no more of the attempt, and no code of it runs on
					return receipt{}, activity.ErrResultPending
				}
				return receipt{}, r.until("never")
			})
			r.start(func(ctx workflow.Context) (paid receipt, err error) {
				options := options
				options.RetryPolicy = &temporal.RetryPolicy{MaximumAttempts: 1}
				return paid, call(workflow.WithActivityOptions(ctx, options), "pay", &paid)
			})
			r.wantFailure("timeout")
			incident, failed := r.incident(), r.execution("pay")
			equal(t, "code", incident.Code, "timeout")
			equal(t, "activity", incident.Activity, "pay")

			r.apply(`{"remedy": "cancel"}`)
			must(t, r.until("compensated")) // since it may have had its effect
			equal(t, "compensated key", r.compensated()[0].EffectKey, failed.EffectKey)
		})
	}
}

func TestOnlyAFailureThatMayHaveActedIsCompensated(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]int{"declined twice": 0, "panicked, then declined": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := payRig(t)
			r.activity("pay", func(ctx context.Context) error {
				if want > 0 && activity.GetInfo(ctx).Attempt == 1 {
					panic("half way")
				}
				return errors.New("declined")
			})
			r.start(func(ctx workflow.Context) error {
				return call(workflow.WithRetryPolicy(usual(ctx), temporal.RetryPolicy{MaximumAttempts: 2}), "pay", nil)
			})
			r.wantFailure("declined")
			r.apply(`{"remedy": "cancel"}`)
			must(t, r.poll(func() bool { return r.theCase().Status == "cancelled" }))
			equal(t, "compensations", len(r.compensated()), want)
		})
	}
}

// noPolicy hides an activity's retry policy, as older servers do.
type noPolicy struct {
	interceptor.WorkerInterceptorBase
}

type noPolicyInbound struct {
	interceptor.ActivityInboundInterceptorBase
}

type noPolicyOutbound struct {
	interceptor.ActivityOutboundInterceptorBase
}

func (*noPolicy) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	in := &noPolicyInbound{}
	in.Next = next
	return in
}

func (in *noPolicyInbound) Init(next interceptor.ActivityOutboundInterceptor) error {
	out := &noPolicyOutbound{}
	out.Next = next
	return in.Next.Init(out)
}

func (out *noPolicyOutbound) GetInfo(ctx context.Context) activity.Info {
	info := out.Next.GetInfo(ctx)
	info.RetryPolicy = nil
	return info
}

func TestAttemptsNeedNoRetryPolicyInTheirInfo(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	options := patient
	options.Interceptors = []interceptor.WorkerInterceptor{&noPolicy{}}
	r.worker = r.connector.NewWorker(r.id, options)
	r.activity("pay", func(ctx context.Context) error {
		r.do(backstitch.EffectKey(ctx))
		switch info := activity.GetInfo(ctx); {
		case info.RetryPolicy != nil:
			return final("it has its policy")
		case info.Attempt == 1:
			return errors.New("busy")
		case info.Attempt == 2: // as if its worker were lost
			return activity.ErrResultPending
		default:
			return nil
		}
	})
	r.start(func(ctx workflow.Context) (int, error) {
		return 1, call(workflow.WithStartToCloseTimeout(ctx, 4*time.Second), "pay", nil)
	})
	wantResult(r, 1)
	equal(t, "incidents", len(r.incidents()), 0)
	equal(t, "attempts under the execution's key", r.count(r.execution("pay").EffectKey), len(r.done()))
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	for name, status := range map[string]string{"passed on": "cancelled", "handled": "completed"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := payRig(t)
			r.activity("pay", r.heartbeatUntil("never"))
			r.activity("file", func(context.Context) error { return nil })
			r.start(func(ctx workflow.Context) (string, error) {
				err := call(workflow.WithHeartbeatTimeout(usual(ctx), time.Minute), "pay", nil)
				if name == "passed on" {
					return "", err
				}
				ctx, _ = workflow.NewDisconnectedContext(ctx)
				return "tidied up", call(usual(ctx), "file", nil)
			})
			must(t, r.until("pay"))
			must(t, r.client.CancelWorkflow(r.ctx, r.id, ""))

			var result string
			err := r.wait(&result)
			equal(t, "cancelled", temporal.IsCanceledError(err), status == "cancelled")
			equal(t, "has its result", result == "tidied up", status == "completed")
			equal(t, "status", r.theCase().Status, status)
			equal(t, "incidents", len(r.incidents()), 0)
		})
	}
}

func TestCallThatTheWorkflowCancelledIsDoneAgainUnderItsKey(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	r.activity("pay", func(ctx context.Context) (receipt, error) {
		if r.mark("paying"); r.count("case.resumed") == 0 {
			return receipt{}, r.until("never")
		}
		return receipt{backstitch.EffectKey(ctx)}, nil
	})
	r.activity("check", func(context.Context) error {
		if r.count("case.resumed") > 0 {
			return nil
		}
		return errors.Join(r.until("paying"), final("check is down"))
	})
	r.start(func(ctx workflow.Context) (paid receipt, err error) {
		ctx, cancel := workflow.WithCancel(usual(ctx))
		payment := workflow.ExecuteActivity(ctx, "pay")
		if err = call(ctx, "check", nil); err != nil {
			cancel()
			return paid, err
		}
		return paid, payment.Get(ctx, &paid)
	})
	r.wantFailure("check is down")
	r.approve(retry)
	wantResult(r, receipt{r.execution("pay").EffectKey})
}

func TestWorkflowThatTemporalRetriesOpensNoIncident(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	r.activity("pay", r.payOnce)
	r.failsOnce("file")
	r.serve(payThenFile)
	options := r.options()
	options.RetryPolicy = &temporal.RetryPolicy{MaximumAttempts: 2}
	started, err := r.client.ExecuteWorkflow(r.ctx, options, flowType)
	must(t, err)

	var paid receipt
	must(t, started.Get(r.ctx, &paid))
	equal(t, "result", paid, receipt{"receipt 2"})
	equal(t, "first attempt", r.theCase().Status, "cancelled")
	r.key += "@" + r.runID()
	equal(t, "second attempt", r.theCase().Status, "completed")
}

// plainWorker serves an activity on another task queue, without the interceptor, and returns that queue.
func (r *rig) plainWorker(name string, fn any) string {
	r.t.Helper()
	queue := r.id + "-plain"
	w := worker.New(r.client, queue, patient)
	w.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: name})
	must(r.t, w.Start())
	r.t.Cleanup(w.Stop)
	return queue
}
