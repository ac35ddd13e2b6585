package temporal_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// variedWorkflows follow no definition, and use what the SDK offers. Each is sent the signal "note" as it starts.
var variedWorkflows = map[string]func(workflow.Context, int) (any, error){
	"results of every shape": func(ctx workflow.Context, _ int) (any, error) {
		var all []any
		for _, v := range []any{nil, "", 1.5, []int{1}, []byte{255}, map[string]any{}, map[string]any{"": nil, "a\nb": 1, "echo_result": 2}} {
			var got any
			if err := call(ctx, "echo", &got, v); err != nil {
				return nil, err
			}
			all = append(all, got)
		}
		return all, nil
	},
	"many at once, with an argument that is changed after the call": func(ctx workflow.Context, _ int) (any, error) {
		var futures []workflow.Future
		shared := &order{}
		for shared.Amount = range 12 {
			futures = append(futures, workflow.ExecuteActivity(ctx, "echo", shared))
		}
		all := make([]order, len(futures))
		for i, future := range futures {
			if err := future.Get(ctx, &all[i]); err != nil {
				return nil, err
			}
		}
		return all, nil
	},
	"goroutines": func(ctx workflow.Context, _ int) (any, error) {
		all, group := make([]int, 3), workflow.NewWaitGroup(ctx)
		for i := range all {
			group.Add(1)
			workflow.Go(ctx, func(ctx workflow.Context) {
				defer group.Done()
				_ = call(ctx, "echo", &all[i], i)
				_ = workflow.ExecuteLocalActivity(ctx, func(_ context.Context, times func(int) int) (int, error) {
					return times(all[i]), nil
				}, func(n int) int { return n * 10 }).Get(ctx, &all[i])
			})
		}
		group.Wait(ctx)
		return all, nil
	},
	"a saga": func(ctx workflow.Context, _ int) (any, error) {
		err := errors.Join(call(ctx, "echo", nil, "book"), call(ctx, "fail", nil))
		return err.Error(), call(ctx, "echo", nil, "cancel")
	},
	"retries": func(ctx workflow.Context, _ int) (any, error) {
		var attempt int
		return &attempt, call(workflow.WithRetryPolicy(ctx, temporal.RetryPolicy{InitialInterval: time.Millisecond}), "third", &attempt)
	},
	"an activity's failure": func(ctx workflow.Context, _ int) (any, error) { return nil, call(ctx, "fail", nil) },
	"its own failure":       func(workflow.Context, int) (any, error) { return nil, final("no", 1) },
	"an unknown activity": func(ctx workflow.Context, _ int) (any, error) {
		return temporal.IsApplicationError(call(ctx, "unknown", nil)), nil
	},
	"a cancelled call": func(ctx workflow.Context, _ int) (any, error) {
		inner, cancel := workflow.WithCancel(workflow.WithTaskQueue(ctx, "nobody"))
		future := workflow.ExecuteActivity(inner, "echo", 1)
		err := workflow.Sleep(ctx, 300*time.Millisecond)
		cancel()
		return []any{future.Get(ctx, nil).Error(), call(inner, "echo", nil, 2).Error()}, errors.Join(err, call(ctx, "echo", nil, 3))
	},
	"a goroutine that outlasts it": func(ctx workflow.Context, _ int) (any, error) {
		isDone := false
		workflow.Go(ctx, func(ctx workflow.Context) {
			_ = workflow.Await(ctx, func() bool { return isDone })
			_ = workflow.Sleep(ctx, time.Millisecond)
			_ = call(ctx, "echo", nil, "too late")
		})
		err := call(ctx, "echo", nil, 1)
		isDone = true
		return nil, err
	},
	"children": func(ctx workflow.Context, _ int) (any, error) {
		var sum int
		selector := workflow.NewSelector(ctx)
		for i := range 3 {
			selector.AddFuture(workflow.ExecuteChildWorkflow(ctx, "double", i), func(f workflow.Future) {
				var n int
				_ = f.Get(ctx, &n)
				sum += n
			})
		}
		for range 3 {
			selector.Select(ctx)
		}
		return sum, nil
	},
	"a signal that came with the start": func(ctx workflow.Context, _ int) (any, error) {
		var note string
		return []any{workflow.GetSignalChannel(ctx, "note").ReceiveAsync(&note), note}, nil
	},
	"continue-as-new": func(ctx workflow.Context, round int) (any, error) {
		if err := call(ctx, "echo", nil, round); err != nil || round == 2 {
			return round, err
		}
		return nil, workflow.NewContinueAsNewError(ctx, flowType, round+1)
	},
	"a session": func(ctx workflow.Context, _ int) (any, error) {
		session, err := workflow.CreateSession(ctx, &workflow.SessionOptions{CreationTimeout: time.Minute, ExecutionTimeout: time.Minute})
		if err != nil {
			return nil, err
		}
		defer workflow.CompleteSession(session)
		var got string
		return &got, call(session, "echo", &got, "in a session")
	},
}

// eventIDs are the only part of an error that the connector's own events may change.
var eventIDs = regexp.MustCompile(`EventID: \d+`)

// endOf runs a workflow, and returns its result or error, and all the work that it did.
func (r *rig) endOf(flow func(workflow.Context, int) (any, error)) string {
	r.t.Helper()
	r.activity("echo", func(_ context.Context, v any) (any, error) { r.do(fmt.Sprint(v)); return v, nil })
	r.activity("fail", func(context.Context) error { r.do("fail"); return final("declined") })
	r.activity("third", func(ctx context.Context) (int32, error) {
		if r.do("attempt"); activity.GetInfo(ctx).Attempt < 3 {
			return 0, errors.New("busy")
		}
		return activity.GetInfo(ctx).Attempt, nil
	})
	r.child("double", func(_ workflow.Context, n int) (int, error) { return 2 * n, nil })
	r.serve(func(ctx workflow.Context, round int) (any, error) { return flow(usual(ctx), round) })
	_, err := r.client.SignalWithStartWorkflow(r.ctx, r.id, "note", "hello", r.options(), flowType, 0)
	must(r.t, err)

	var result json.RawMessage
	if err := r.wait(&result); err != nil {
		failed, ok := errors.AsType[*temporal.WorkflowExecutionError](err)
		if !ok {
			r.t.Fatal(err)
		}
		result = []byte("failed: " + failed.Unwrap().Error())
	}
	return eventIDs.ReplaceAllString(fmt.Sprintf("%s after %q", result, r.done()), "")
}

func TestWorkflowEndsAsItDoesWithoutTheConnector(t *testing.T) {
	t.Parallel()
	options := patient
	options.EnableSessionWorker = true
	for name, flow := range variedWorkflows {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain, connected := bareRig(t), payRig(t)
			plain.worker, connected.worker = worker.New(engine, plain.id, options), connected.connector.NewWorker(connected.id, options)
			want := plain.endOf(flow)
			equal(t, "end", connected.endOf(flow), want)
			equal(t, "status", connected.theCase().Status, map[bool]string{false: "completed", true: "halted"}[strings.HasPrefix(want, "failed")])
		})
	}
}
