package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

var (
	shop     = accounts.Actor{Name: "web-shop", Role: accounts.Engine}
	operator = accounts.Actor{Name: "operations", Role: accounts.Operator}

	goods = []struct{ item, price string }{{"Desk lamp", "34.90"}, {"Office chair", "189.00"}, {"Bookshelf", "74.50"}}
)

// order plays one case of the orders process. After its first error it does nothing.
type order struct {
	cases *cases.Service
	clock *time.Time
	n     int
	id    string
	err   error
}

func (o *order) wait(minutes int) { *o.clock = o.clock.Add(time.Duration(minutes) * time.Minute) }

func (o *order) begin(ctx context.Context) {
	fields := casefile.Input{
		"item":     fmt.Appendf(nil, "%q", goods[o.n%len(goods)].item),
		"quantity": fmt.Appendf(nil, "%d", 1+o.n%4), "postcode": fmt.Appendf(nil, `"%d"`, 10100+37*o.n),
	}
	var c cases.Case
	c, o.err = o.cases.StartCase(ctx, shop, cases.NewCase{Definition: "order", Key: fmt.Sprintf("ORDER-%d", 1000+o.n), Fields: fields})
	o.id = c.ID
}

func (o *order) do(ctx context.Context, activities ...string) {
	outputs := map[string]string{
		"reserve": fmt.Sprintf(`{"warehouse": %q}`, []string{"North", "South"}[o.n%2]),
		"quote":   fmt.Sprintf(`{"price": %q}`, goods[o.n%len(goods)].price),
		"charge":  fmt.Sprintf(`{"payment": "PAY-%s"}`, o.clock.Format("0102-1504")),
		"ship":    fmt.Sprintf(`{"tracking": "PARCEL-%d"}`, 52000+o.n),
	}
	for _, activity := range activities {
		o.commit(ctx, activity, outputs[activity])
	}
}

func (o *order) commit(ctx context.Context, activity, outputs string) {
	if o.wait(1); o.err == nil {
		o.err = run(ctx, o.cases, shop, o.id, activity, outputs)
	}
}

func (o *order) fail(ctx context.Context, activity, code, reason string) {
	var e cases.Execution
	if o.wait(1); o.err == nil {
		e, o.err = o.cases.Start(ctx, shop, o.id, activity)
	}
	if o.err == nil {
		_, o.err = o.cases.Abort(ctx, shop, o.id, e.ID, cases.Failure{Report: cases.Report{Code: code, Reason: reason}})
	}
}

// recover applies a plan for the order's first incident, some minutes later, and settles its compensations.
func (o *order) recover(ctx context.Context, minutes int, request cases.PlanRequest) {
	var plan cases.Plan
	if o.wait(minutes); o.err == nil {
		plan, o.err = o.cases.Propose(ctx, operator, o.id, 1, request)
	}
	if o.err == nil {
		_, o.err = o.cases.Approve(ctx, operator, o.id, *plan.ID, cases.Approval{})
	}
	for _, row := range plan.Undo {
		if row.Compensate && o.err == nil {
			_, o.err = o.cases.Compensate(ctx, shop, o.id, row.Execution, cases.Outcome{Result: casefile.Done})
		}
	}
}

// recovered is an order that failed in one of three ways, and was completed all the same.
func (o *order) recovered(ctx context.Context, minutes int) {
	switch o.do(ctx, "reserve", "quote"); o.n % 4 {
	case 0:
		o.do(ctx, "charge")
		o.fail(ctx, "ship", "stock.missing", "The shelf is empty, although the stock was reserved.")
		o.recover(ctx, minutes, cases.PlanRequest{Remedy: recovery.Rollback, Point: 1})
		o.commit(ctx, "reserve", `{"warehouse": "Central"}`)
	case 1:
		o.do(ctx, "charge")
		o.fail(ctx, "ship", "address.unknown", "The carrier does not know the postcode.")
		o.recover(ctx, minutes, cases.PlanRequest{Remedy: recovery.Correct, Fields: map[string]json.RawMessage{"postcode": []byte(`"10115"`)}})
	default:
		o.fail(ctx, "charge", "card.declined", "The bank declined the card.")
		o.recover(ctx, minutes, cases.PlanRequest{Remedy: recovery.Retry})
		o.do(ctx, "charge")
	}
	o.do(ctx, "ship")
}
