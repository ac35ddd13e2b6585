package demo

import (
	"context"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/examples"
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// LoadPrecedents stores an earlier trip whose tickets were sold out too. Trying
// again did not help, and going back to choose another amusement did.
func LoadPrecedents(ctx context.Context, db *store.Store, admin accounts.Actor) error {
	const chooseAmusement = 4 // its execution
	clock := time.Now().AddDate(0, 0, -6)
	s := app.New(db, app.Config{Now: func() time.Time { return clock }})
	def, err := s.Definitions.Define(ctx, admin, examples.Travel)
	if err != nil {
		return err
	}
	trip := story{cases: s.Cases, clock: &clock, worker: accounts.Actor{Name: "travel-desk", Role: accounts.Engine}}
	trip.start(ctx, cases.NewCase{Definition: def.Key, Key: "TRIP-0", Fields: casefile.Input{"principal": []byte(`"Earlier traveller"`)}})
	for _, step := range booked {
		trip.commit(ctx, step.activity, strings.Replace(step.outputs, "2027-03-01", "2027-02-06", 1))
	}
	trip.fail(ctx, "book_tickets", "sold_out", "Disneyland is sold out over the New Year.")
	trip.recover(ctx, 20, cases.PlanRequest{Remedy: recovery.Retry}, "Some tickets may have been returned.")
	trip.fail(ctx, "book_tickets", "sold_out", "Disneyland is still sold out.")
	trip.recover(ctx, 35, cases.PlanRequest{Remedy: recovery.Rollback, Point: chooseAmusement}, "The traveller would as gladly go hiking.")
	trip.commit(ctx, "choose_amusement", `{"amusement": "Hiking"}`)
	trip.commit(ctx, "confirm", `{}`)
	trip.commit(ctx, "book_hotel", `{"hotel": "Peak Lodge", "hotel_fees": "410.00"}`)
	trip.commit(ctx, "book_tickets", `{"ticket_fees": "0.00"}`)
	trip.commit(ctx, "audit", `{}`)
	if trip.err != nil {
		return trip.err
	}
	_, err = s.Inbox.Annotate(ctx, operator, trip.id, trip.incident, inbox.Annotation{Annotation: new("Ask the traveller first. The flight can stay as it is.")})
	return err
}
