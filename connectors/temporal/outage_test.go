package temporal_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/workflow"
)

type receipt struct {
	Receipt string `json:"receipt"`
}

const (
	payStep  = "pay, reads: [], writes: [receipt], effect: compensable"
	fileStep = "file, reads: [], writes: []"
)

func payRig(t *testing.T) *rig {
	t.Helper()
	return newRig(t, chain("{key: receipt, type: text}", payStep, fileStep), "pay")
}

func (r *rig) payOnce(context.Context) (receipt, error) {
	r.do("pay")
	return receipt{fmt.Sprint("receipt ", r.count("pay"))}, nil
}

func payThenFile(ctx workflow.Context) (paid receipt, err error) {
	ctx = usual(ctx)
	if err := call(ctx, "pay", &paid); err != nil {
		return paid, err
	}
	return paid, call(ctx, "file", nil)
}

// outlast waits until the connector has tried again so often that some seconds have passed.
func (r *rig) outlast() {
	r.t.Helper()
	before := r.count("turned away")
	must(r.t, r.poll(func() bool { return r.count("turned away") >= before+4 }))
}

func TestOutageSpendsNoAttemptAndLosesNoResult(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	r.activity("pay", func(ctx context.Context) (receipt, error) {
		r.isAway.Store(true)
		return r.payOnce(ctx)
	})
	r.failsOnce("file")
	r.isAway.Store(true)
	r.start(payThenFile) // with one attempt each
	r.outlast()
	r.wantWork()
	r.isAway.Store(false)

	must(t, r.until("pay"))
	r.outlast()
	r.isAway.Store(false)
	r.wantFailure("file is down")
	r.approve(retry)
	wantResult(r, receipt{"receipt 1"})
	r.wantWork("pay")
}

func TestResultInAnOutageWinsItsRaceWithATimer(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	r.activity("pay", func(ctx context.Context) (receipt, error) {
		r.isAway.Store(true)
		return r.payOnce(ctx)
	})
	r.start(func(ctx workflow.Context) (paid receipt, err error) {
		workflow.NewSelector(ctx).
			AddFuture(workflow.ExecuteActivity(usual(ctx), "pay"), func(f workflow.Future) { err = f.Get(ctx, &paid) }).
			AddFuture(workflow.NewTimer(ctx, time.Hour), func(workflow.Future) {}).
			Select(ctx)
		r.mark("has " + paid.Receipt)
		return paid, err
	})
	must(t, r.until("has receipt 1"))
	r.isAway.Store(false)
	wantResult(r, receipt{"receipt 1"})
}

func TestLargeResultReachesTheWorkflowAndIsRedone(t *testing.T) {
	t.Parallel()
	for name, size := range map[string]int{"for a field": 1200 << 10, "for a report": 2000 << 10} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := payRig(t)
			r.activity("pay", func(context.Context) (receipt, error) {
				r.do("pay")
				return receipt{strings.Repeat("x", size)}, nil
			})
			r.failsOnce("file")
			r.start(func(ctx workflow.Context) (int, error) {
				paid, err := payThenFile(ctx)
				return len(paid.Receipt), err
			})
			r.wantFailure("file is down")
			r.wantWork("pay")

			r.approve(retry)
			wantResult(r, size)
			r.wantWork("pay", "pay")
			equal(t, "compensations", len(r.compensated()), 1)
		})
	}
}

func TestSignalThatComesAfterTheReturnIsPutToAPerson(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	r.activity("pay", func(ctx context.Context) (receipt, error) {
		r.isAway.Store(true)
		return r.payOnce(ctx)
	})
	r.start(func(ctx workflow.Context) (note string, err error) {
		err = call(usual(ctx), "pay", nil)
		workflow.GetSignalChannel(ctx, "note").ReceiveAsync(&note)
		r.mark("returned")
		return note, err
	})
	must(t, r.until("returned"))
	r.signal("note", "late")
	r.isAway.Store(false)
	must(t, r.wait(nil))

	equal(t, "reason", r.incident().Reason, `The workflow returned before it was given "note".`)
	r.approve(retry)
	wantResult(r, "late")
	r.wantWork("pay")
}
