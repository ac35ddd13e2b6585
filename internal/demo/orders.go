package demo

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
)

//go:embed orders.yaml
var ordersDefinition []byte

// recoveryMinutes has a row for each of the last days, and in it how long each of that day's incidents was open.
var recoveryMinutes = [][]int{{95}, {70, 140}, {55}, {}, {48, 80, 35}, {42}, {25, 60}, {30}, {}, {18, 26, 40}, {22}, {12, 19}, {9}}

const (
	mispricedOrders = 5
	ordersInOutage  = 14
)

// LoadOrders stores two weeks of a shop's orders: some that were recovered, some
// whose wrong prices a batch waits to mend, and some that an outage has just halted.
func LoadOrders(ctx context.Context, db *store.Store, admin accounts.Actor) (err error) {
	now := time.Now()
	clock := now.AddDate(0, 0, -len(recoveryMinutes)-1)
	s := app.New(db, app.Config{Now: func() time.Time { return clock }})
	if _, err := s.Definitions.Define(ctx, admin, ordersDefinition); err != nil {
		return err
	}
	n := 0
	play := func(ago time.Duration, events func(*order)) {
		n, clock = n+1, now.Add(-ago)
		o := &order{story{cases: s.Cases, clock: &clock, worker: shop}, n}
		o.begin(ctx)
		events(o)
		err = errors.Join(err, o.err)
	}

	for day, incidents := range recoveryMinutes {
		for i, minutes := range incidents {
			play(time.Duration(24*(len(recoveryMinutes)-day)-i)*time.Hour, func(o *order) { o.recovered(ctx, minutes) })
		}
	}
	for i := range mispricedOrders {
		play(5*time.Hour-time.Duration(11*i)*time.Minute, func(o *order) {
			o.do(ctx, "reserve")
			o.commit(ctx, "quote", `{"price": "9.99"}`)
			o.do(ctx, "charge", "ship")
		})
	}
	for _, ago := range []time.Duration{200 * time.Minute, 130 * time.Minute} {
		play(ago, func(o *order) {
			o.do(ctx, "reserve", "quote", "charge")
			o.fail(ctx, "ship", "address.unknown", "The carrier does not know the postcode.")
		})
	}
	for i := range ordersInOutage {
		play(time.Duration(50-3*i)*time.Minute, func(o *order) {
			o.do(ctx, "reserve", "quote")
			o.fail(ctx, "charge", "gateway.timeout", "The payment gateway did not answer within 30 seconds.")
		})
	}
	if err != nil {
		return err
	}
	from := now.Add(-5 * time.Hour).Truncate(time.Minute)
	_, err = s.Batches.Propose(ctx, operator, batches.BatchRequest{
		Remedy: recovery.Rollback,
		Committed: &batches.CommitSelection{
			Definition: "order", Activity: "quote", From: from, Until: from.Add(time.Hour),
			Reason: "The price list gave 9.99 for every item.",
		},
	})
	return err
}
