package temporal_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

const payoutsDefinition = `
fields:
  - key: lines
    type: table
    row_key: line
    columns: [{key: line, type: integer}, {key: amount, type: integer}, {key: receipt, type: text}]
activities:
  - {key: pay, for_each: lines, reads: [lines.amount], writes: [lines.receipt], effect: compensable}
  - {key: report, reads: [lines.receipt], writes: []}
flows: [{from: start, to: pay}, {from: pay, to: report}, {from: report, to: end}]
`

type line struct {
	Line    int    `json:"line"`
	Amount  int    `json:"amount,omitempty"`
	Receipt string `json:"receipt,omitempty"`
}

type payout struct {
	Lines []line `json:"lines"`
}

// payouts pays all lines at once, and returns their receipts in the lines' order.
func payouts(ctx workflow.Context, p payout) (receipts []string, err error) {
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	var payments []workflow.Future
	for _, l := range p.Lines {
		payments = append(payments, workflow.ExecuteActivity(backstitch.WithItem(ctx, strconv.Itoa(l.Line)), "pay", l))
	}
	for _, payment := range payments {
		var paid payout
		if err := payment.Get(ctx, &paid); err != nil {
			return nil, err
		}
		receipts = append(receipts, paid.Lines[0].Receipt)
	}
	return receipts, workflow.ExecuteActivity(ctx, "report", receipts).Get(ctx, nil)
}

func report(_ context.Context, receipts []string) error {
	if slices.Contains(receipts, "200 for line 2") {
		return temporal.NewNonRetryableApplicationError("Too much", "over_budget", nil)
	}
	return nil
}

func TestEachLineGetsItsOwnReceiptAfterAReset(t *testing.T) {
	t.Parallel()
	r := newRig(t, payoutsDefinition, "pay")
	r.activity("report", report)
	r.activity("pay", func(_ context.Context, l line) (payout, error) {
		receipt := fmt.Sprintf("%d for line %d", l.Amount, l.Line)
		r.do(receipt)
		return payout{Lines: []line{{Line: l.Line, Receipt: receipt}}}, nil
	})
	r.start(payouts, payout{Lines: []line{{Line: 1, Amount: 10}, {Line: 2, Amount: 200}, {Line: 3, Amount: 30}}})
	r.wantFailure("Too much")

	r.approve(`{"remedy": "correct", "fields": {"lines[2].amount": 20, "lines.line": [3, 2, 1]}}`)
	wantResult(r, []string{"30 for line 3", "20 for line 2", "10 for line 1"})
	r.wantWork("10 for line 1", "200 for line 2", "30 for line 3", "20 for line 2")
	r.wantRefunded(`2 [{"line":2,"amount":200}]`)
}

func (r *rig) wantRefunded(want ...string) {
	r.t.Helper()
	var got []string
	for _, undo := range r.compensated() {
		got = append(got, undo.Item+" "+string(undo.Arguments))
	}
	equal(r.t, "refunded", got, want)
}

type payees struct {
	Names []string `json:"names"`
}

// payAll pays everyone at once, and names no items.
func payAll(ctx workflow.Context, p payees) (receipts []string, err error) {
	ctx = usual(ctx)
	var payments []workflow.Future
	for _, name := range p.Names {
		payments = append(payments, workflow.ExecuteActivity(ctx, "pay", name))
	}
	receipts = make([]string, len(payments))
	for i, payment := range payments {
		err = errors.Join(err, payment.Get(ctx, &receipts[i]))
	}
	if err != nil {
		return nil, err
	}
	return receipts, call(ctx, "file", nil)
}

func payeesRig(t *testing.T, effect string) *rig {
	t.Helper()
	return newRig(t, chain("{key: names, type: json}", "pay, reads: [], effect: "+effect, "file, reads: [], writes: []"), "pay")
}

func (r *rig) pay(_ context.Context, name string) (string, error) {
	r.do(name)
	return "paid " + name, nil
}

func TestCallsWithNoItemGetTheirOwnResultsInAnotherOrder(t *testing.T) {
	t.Parallel()
	r := payeesRig(t, "irreversible")
	r.activity("pay", r.pay)
	r.failsOnce("file")
	r.start(payAll, payees{[]string{"ann", "bob", "bob", "cy"}})
	r.wantFailure("file is down")

	r.approve(`{"remedy": "correct", "fields": {"names": ["cy", "bob", "dee", "ann", "bob"]}}`)
	wantResult(r, []string{"paid cy", "paid bob", "paid dee", "paid ann", "paid bob"})
	r.wantWork("ann", "bob", "bob", "cy", "dee")
}

func TestCallWithOtherArgumentsIsUndoneFirst(t *testing.T) {
	t.Parallel()
	r := payeesRig(t, "compensable")
	r.activity("pay", func(ctx context.Context, name string) (string, error) {
		return r.pay(ctx, fmt.Sprintf("%s after %d refunds", name, len(r.compensated())))
	})
	r.failsOnce("file")
	r.start(payAll, payees{[]string{"ann", "bob"}})
	r.wantFailure("file is down")

	r.approve(`{"remedy": "correct", "fields": {"names": ["rob", "ann"]}}`)
	wantResult(r, []string{"paid rob after 1 refunds", "paid ann after 0 refunds"})
	r.wantRefunded(`#2 ["bob"]`)
}

func TestIrreversibleCallWithOtherArgumentsIsPutToAPerson(t *testing.T) {
	t.Parallel()
	r := payeesRig(t, "irreversible")
	r.activity("pay", r.pay)
	r.failsOnce("file")
	r.start(payAll, payees{[]string{"bob"}})
	r.wantFailure("file is down")

	r.approve(`{"remedy": "correct", "fields": {"names": ["rob"]}}`)
	equal(t, "code", r.incident().Code, "backstitch.inputs_changed")
	r.wantWork("bob")
}

func TestRetryOfOneCallAmongManyKeepsItsEffectKey(t *testing.T) {
	t.Parallel()
	r := payeesRig(t, "irreversible")
	r.activity("file", func(context.Context) error { return nil })
	r.activity("pay", func(ctx context.Context, name string) (string, error) {
		if r.do(name); name == "bob" && r.count(name) == 1 {
			return "", final("no account")
		}
		return backstitch.EffectKey(ctx), nil
	})
	r.start(payAll, payees{[]string{"ann", "bob", "cy"}})
	r.wantFailure("no account")
	first := r.executions()

	r.approve(retry)
	wantResult(r, []string{first[0].EffectKey, first[1].EffectKey, first[2].EffectKey})
	r.wantWork("ann", "bob", "bob", "cy")
}

func TestActivityThatIsDefinedWithInstancesNeedsNoItemFromTheWorkflow(t *testing.T) {
	t.Parallel()
	r := payeesRig(t, "irreversible, multi_instance: true")
	r.activity("pay", r.pay)
	r.failsOnce("file")
	r.start(func(ctx workflow.Context, p payees) (receipts []string, err error) {
		ctx = usual(ctx)
		receipts = make([]string, len(p.Names))
		for i, name := range p.Names {
			err = errors.Join(err, call(ctx, "pay", &receipts[i], name))
		}
		return receipts, errors.Join(err, call(ctx, "file", nil))
	}, payees{[]string{"ann", "bob"}})
	r.wantFailure("file is down")

	r.approve(`{"remedy": "correct", "fields": {"names": ["bob", "ann"]}}`)
	wantResult(r, []string{"paid bob", "paid ann"})
	r.wantWork("ann", "bob")
}
