package temporal_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

const payoutsDefinition = `
key: payouts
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

type bank struct {
	mu             sync.Mutex
	paid, refunded []string
}

func (b *bank) pay(_ context.Context, l line) (payout, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	receipt := fmt.Sprintf("%d for line %d", l.Amount, l.Line)
	b.paid = append(b.paid, receipt)
	return payout{Lines: []line{{Line: l.Line, Receipt: receipt}}}, nil
}

func (b *bank) refund(_ context.Context, undo backstitch.Undo) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refunded = append(b.refunded, undo.Item+" "+string(undo.Arguments))
	return nil
}

func TestEachLineGetsItsOwnReceiptAfterAReset(t *testing.T) {
	r, b := newRig(t), &bank{}
	w := r.connect(&backstitch.Connector{
		Definition: "payouts", WorkflowType: "payouts", Compensations: map[string]backstitch.Compensation{"pay": b.refund},
	}, payoutsDefinition)
	w.RegisterWorkflow(payouts)
	w.RegisterActivity(report)
	w.RegisterActivityWithOptions(b.pay, activity.RegisterOptions{Name: "pay"})
	must(t, w.Start())
	t.Cleanup(w.Stop)
	start := payout{Lines: []line{{Line: 1, Amount: 10}, {Line: 2, Amount: 200}, {Line: 3, Amount: 30}}}
	_, err := engine.ExecuteWorkflow(r.ctx, client.StartWorkflowOptions{ID: r.id, TaskQueue: r.id}, payouts, start)
	must(t, err)
	r.wantFailure("Too much")

	r.approve(`{"remedy": "correct", "fields": {"lines[2].amount": 20, "lines.line": [3, 2, 1]}}`)

	var receipts []string
	must(t, engine.GetWorkflow(r.ctx, r.id, "").Get(r.ctx, &receipts))
	equal(t, "receipts", receipts, []string{"30 for line 3", "20 for line 2", "10 for line 1"})
	equal(t, "paid again", b.paid[3:], []string{"20 for line 2"})
	equal(t, "refunded", b.refunded, []string{`2 [{"line":2,"amount":200}]`})
	equal(t, "status", r.theCase().Status, "completed")
}
