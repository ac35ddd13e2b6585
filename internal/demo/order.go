package demo

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

var (
	shop = accounts.Actor{Name: "web-shop", Role: accounts.Engine}

	goods = []struct{ item, price string }{{"Desk lamp", "34.90"}, {"Office chair", "189.00"}, {"Bookshelf", "74.50"}}
)

// order is the nth case of the orders process.
type order struct {
	story
	n int
}

func (o *order) begin(ctx context.Context) {
	fields := casefile.Input{
		"item":     fmt.Appendf(nil, "%q", goods[o.n%len(goods)].item),
		"quantity": fmt.Appendf(nil, "%d", 1+o.n%4), "postcode": fmt.Appendf(nil, `"%d"`, 10100+37*o.n),
	}
	o.start(ctx, cases.NewCase{Definition: "order", Key: fmt.Sprintf("ORDER-%d", 1000+o.n), Fields: fields})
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

// recovered is an order that failed in one of three ways, and was completed all the same.
func (o *order) recovered(ctx context.Context, minutes int) {
	switch o.do(ctx, "reserve", "quote"); o.n % 4 {
	case 0:
		o.do(ctx, "charge")
		o.fail(ctx, "ship", "stock.missing", "The shelf is empty, although the stock was reserved.")
		o.recover(ctx, minutes, cases.PlanRequest{Remedy: recovery.Rollback, Point: 1}, "")
		o.commit(ctx, "reserve", `{"warehouse": "Central"}`)
	case 1:
		o.do(ctx, "charge")
		o.fail(ctx, "ship", "address.unknown", "The carrier does not know the postcode.")
		o.recover(ctx, minutes, cases.PlanRequest{Remedy: recovery.Correct, Fields: map[string]json.RawMessage{"postcode": []byte(`"10115"`)}}, "")
	default:
		o.fail(ctx, "charge", "card.declined", "The bank declined the card.")
		o.recover(ctx, minutes, cases.PlanRequest{Remedy: recovery.Retry}, "")
		o.do(ctx, "charge")
	}
	o.do(ctx, "ship")
}
