package temporal_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

const siblingsDefinition = `
fields: [{key: amount, type: integer}, {key: note, type: text}, {key: receipt, type: text}, {key: fee, type: decimal}]
activities:
  - {key: pay, reads: [amount], writes: [receipt, fee], effect: compensable}
  - {key: file, reads: [note], writes: []}
gateways: [{key: split, type: parallel}, {key: join, type: parallel}]
flows: [{from: start, to: split}, {from: split, to: pay}, {from: split, to: file}, {from: pay, to: join}, {from: file, to: join}, {from: join, to: end}]
`

type payment struct {
	Receipt string  `json:"receipt"`
	Fee     float64 `json:"fee"`
}

// heartbeatUntil returns an activity that pays, and heartbeats until a mark or its cancellation.
func (r *rig) heartbeatUntil(mark string) func(context.Context) (payment, error) {
	return func(ctx context.Context) (payment, error) {
		r.do("pay")
		err := r.poll(func() bool {
			activity.RecordHeartbeat(ctx)
			return r.count(mark) > 0 || ctx.Err() != nil
		})
		if ctx.Err() != nil {
			r.mark("pay was cancelled")
			return payment{}, ctx.Err()
		}
		return payment{backstitch.EffectKey(ctx), 1.5}, err
	}
}

// payBesideFile fails as soon as file does.
func payBesideFile(start func(workflow.Context) workflow.Future) func(workflow.Context, map[string]any) (payment, error) {
	return func(ctx workflow.Context, _ map[string]any) (paid payment, err error) {
		ctx = usual(ctx)
		paying := start(ctx)
		if err := call(ctx, "file", nil); err != nil {
			return paid, err
		}
		return paid, paying.Get(ctx, &paid)
	}
}

func (r *rig) fileFailsAfter(mark string) {
	r.activity("file", func(context.Context) error {
		if r.count("case.resumed") > 0 {
			return nil
		}
		if err := r.until(mark); err != nil {
			return err
		}
		return final("file is down")
	})
}

func heartbeatRig(t *testing.T) *rig {
	t.Helper()
	r := newRig(t, siblingsDefinition, "pay")
	options := patient
	options.MaxHeartbeatThrottleInterval = 200 * time.Millisecond
	r.worker = r.connector.NewWorker(r.id, options)
	return r
}

func payWithHeartbeats(ctx workflow.Context) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithHeartbeatTimeout(ctx, time.Minute), "pay")
}

func TestSiblingThatHeartbeatsOutlivesItsRun(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"failure", "reset"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			r := heartbeatRig(t)
			r.activity("pay", r.heartbeatUntil("release"))
			r.fileFailsAfter(map[string]string{"failure": "pay", "reset": "never"}[end])
			r.start(payBesideFile(payWithHeartbeats), map[string]any{"note": "a"})
			if must(t, r.until("pay")); end == "reset" {
				r.report("note")
			}
			r.approve(`{"remedy": "correct", "fields": {"note": "b"}}`)
			must(t, r.poll(func() bool { return r.count("pay wait") >= 3 })) // by when several heartbeats have been refused
			r.mark("release")

			wantResult(r, payment{r.execution("pay").EffectKey, 1.5})
			r.wantWork("pay")
			equal(t, "cancellations", r.count("pay was cancelled"), 0)
		})
	}
}

func TestSiblingThatThePlanInterruptsIsCancelledAndCompensated(t *testing.T) {
	t.Parallel()
	r := heartbeatRig(t)
	r.activity("pay", r.heartbeatUntil("compensated"))
	r.fileFailsAfter("pay")
	r.start(payBesideFile(payWithHeartbeats), map[string]any{"amount": 1})
	r.approve(`{"remedy": "correct", "fields": {"amount": 2}}`)

	var paid payment
	must(t, r.wait(&paid))
	first := r.execution("pay").EffectKey
	equal(t, "paid under the old key", paid.Receipt == first, false)
	equal(t, "compensated", r.compensated()[0].EffectKey, first)
	equal(t, "status", r.theCase().Status, "completed")
}

func TestSiblingThatNeverBeganIsRunByTheNextRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, siblingsDefinition, "pay")
	r.fileFailsAfter("pay run")
	r.start(payBesideFile(func(ctx workflow.Context) workflow.Future {
		return workflow.ExecuteActivity(workflow.WithTaskQueue(ctx, r.id+"-plain"), "pay")
	}), nil)
	r.wantFailure("file is down")
	r.plainWorker("pay", r.payOnce)

	r.approve(retry)
	wantResult(r, payment{Receipt: "receipt 1"})
	equal(t, "incidents", len(r.incidents()), 1)
}

func TestSiblingThatNobodyReportsIsPutToAPerson(t *testing.T) {
	t.Parallel()
	r := newRig(t, siblingsDefinition, "pay")
	queue := r.plainWorker("pay", func(context.Context) error {
		r.do("pay")
		return r.until("case.resumed")
	})
	r.fileFailsAfter("pay")
	r.start(payBesideFile(func(ctx workflow.Context) workflow.Future {
		return workflow.ExecuteActivity(workflow.WithStartToCloseTimeout(workflow.WithTaskQueue(ctx, queue), 20*time.Second), "pay")
	}), nil)
	r.approve(retry)

	equal(t, "says why", strings.Contains(r.incident().Reason, "nothing says whether it had its effect"), true)
	r.wantWork("pay")
}

func TestChildThatOutlivesAResetIsKept(t *testing.T) {
	t.Parallel()
	r := newRig(t, siblingsDefinition, "pay")
	r.activity("transfer", r.heartbeatUntil("pay wait"))
	r.child("pay", func(ctx workflow.Context) (paid payment, err error) { return paid, call(usual(ctx), "transfer", &paid) })
	r.fileFailsAfter("never")
	r.start(payBesideFile(func(ctx workflow.Context) workflow.Future {
		abandoned := workflow.ChildWorkflowOptions{ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON}
		return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, abandoned), "pay")
	}), map[string]any{"note": "a"})
	must(t, r.until("pay", "file run"))
	r.report("note")
	r.approve(`{"remedy": "correct", "fields": {"note": "b"}}`)

	wantResult(r, payment{Fee: 1.5})
	r.wantWork("pay")
}
