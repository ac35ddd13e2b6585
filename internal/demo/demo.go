// Package demo fills a store with something to look at. It goes through the
// same commands as any user.
package demo

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/backstitch-bpm/backstitch/examples"
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

// The trip as far as it got: the flight and the hotel are booked.
var booked = []struct{ activity, outputs string }{
	{"choose_date", `{"date": "2027-03-01"}`},
	{"choose_destination", `{"destination": "Hongkong"}`},
	{"plan_hongkong", `{}`},
	{"choose_amusement", `{"amusement": "Disneyland"}`},
	{"confirm", `{}`},
	{"book_flight", `{"flight": "CX 411", "flight_fees": "800.10"}`},
	{"book_hotel", `{"hotel": "Park Gate", "hotel_fees": "500.20"}`},
}

// Load stores the travel example and one case of it that is halted because the
// tickets are sold out. It returns that incident.
func Load(ctx context.Context, s *app.Services, admin accounts.Actor) (cases.Incident, error) {
	def, err := s.Definitions.Define(ctx, admin, examples.Travel)
	if err != nil {
		return cases.Incident{}, err
	}
	trip, err := s.Cases.StartCase(ctx, admin, cases.NewCase{
		Definition: def.Key, Key: "TRIP-1", Fields: map[string]json.RawMessage{"principal": []byte(`"Demo traveller"`)},
	})
	if err != nil {
		return cases.Incident{}, err
	}
	for _, step := range booked {
		if err := run(ctx, s.Cases, admin, trip.ID, step.activity, "", step.outputs); err != nil {
			return cases.Incident{}, fmt.Errorf("%s: %w", step.activity, err)
		}
	}
	tickets, err := s.Cases.Start(ctx, admin, trip.ID, "book_tickets")
	if err != nil {
		return cases.Incident{}, err
	}
	return s.Cases.Abort(ctx, admin, trip.ID, tickets.ID, cases.Failure{
		Report: cases.Report{Reason: "Disneyland has no tickets left for that day.", Code: "sold_out"},
	})
}

func run(ctx context.Context, s *cases.Service, actor accounts.Actor, id, activity, item, outputs string) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal([]byte(outputs), &values); err != nil {
		return err
	}
	e, err := s.StartFor(ctx, actor, id, activity, item)
	if err != nil {
		return err
	}
	_, err = s.Commit(ctx, actor, id, e.ID, values)
	return err
}
