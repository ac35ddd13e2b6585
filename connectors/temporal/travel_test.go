package temporal_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

// trip is the workflow's variables. An activity returns one with only the fields that it writes.
type trip struct {
	Principal   string      `json:"principal,omitempty"`
	Loyalty     int64       `json:"loyalty,omitempty"`
	Date        string      `json:"date,omitempty"`
	Destination string      `json:"destination,omitempty"`
	Amusement   string      `json:"amusement,omitempty"`
	Hotel       string      `json:"hotel,omitempty"`
	Flight      string      `json:"flight,omitempty"`
	TicketFees  json.Number `json:"ticket_fees,omitempty"`
	HotelFees   json.Number `json:"hotel_fees,omitempty"`
	FlightFees  json.Number `json:"flight_fees,omitempty"`
	Suggestions string      `json:"suggestions,omitempty"`
}

// travel follows examples/travel.yaml. It fails as soon as a booking does, without waiting for the others.
func (a *agency) travel(ctx workflow.Context, t trip) (trip, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 3 * time.Minute,
		RetryPolicy: &temporal.RetryPolicy{
			InitialInterval: time.Millisecond, MaximumAttempts: 2, NonRetryableErrorTypes: []string{"sold_out"},
		},
	})
	var err error
	together := func(activities ...string) {
		if err != nil {
			return
		}
		selector := workflow.NewSelector(ctx)
		for _, name := range activities {
			selector.AddFuture(workflow.ExecuteActivity(ctx, name, t), func(f workflow.Future) { err = f.Get(ctx, &t) })
		}
		for left := len(activities); left > 0 && err == nil; left-- {
			selector.Select(ctx)
		}
	}
	together("choose_date")
	together("choose_destination")
	if t.Destination == "California" {
		together("plan_california")
	} else {
		together("plan_hongkong")
	}
	together("choose_amusement")
	together("confirm")
	together("book_flight", "book_hotel", "book_tickets")
	together("audit")
	return t, err
}

// agency is the outside world that the process acts on. Disneyland is sold out.
type agency struct {
	// before, if set, is called ahead of each activity's work, and can delay or fail it.
	before func(name string, attempt int32) error

	mu         sync.Mutex
	amusement  string
	ran        []string
	effectKeys map[string][]string
}

func travelRig(t *testing.T) *rig {
	t.Helper()
	definition, err := os.ReadFile(root + "/examples/travel.yaml")
	must(t, err)
	return newRig(t, strings.Replace(string(definition), "key: travel\n", "", 1), "book_hotel", "book_flight", "book_tickets")
}

func (a *agency) start(r *rig, start trip) {
	a.effectKeys = map[string][]string{}
	for _, name := range []string{
		"choose_date", "choose_destination", "plan_california", "plan_hongkong", "choose_amusement",
		"confirm", "book_flight", "book_hotel", "book_tickets", "audit",
	} {
		r.activity(name, a.work)
	}
	r.start(a.travel, start)
}

func (a *agency) work(ctx context.Context, t trip) (*trip, error) {
	info := activity.GetInfo(ctx)
	name := info.ActivityType.Name
	a.mu.Lock()
	a.ran = append(a.ran, name)
	a.effectKeys[name] = append(a.effectKeys[name], backstitch.EffectKey(ctx))
	amusement := a.amusement
	a.mu.Unlock()
	if a.before != nil {
		if err := a.before(name, info.Attempt); err != nil {
			return nil, err
		}
	}

	switch name {
	case "choose_date":
		return &trip{Date: "2027-03-01"}, nil
	case "choose_destination":
		return &trip{Destination: "California"}, nil
	case "choose_amusement":
		return &trip{Amusement: amusement}, nil
	case "book_flight":
		return &trip{Flight: t.Destination + " on " + t.Date, FlightFees: "9007199254740993.10"}, nil
	case "book_hotel":
		return &trip{Hotel: t.Amusement + " Inn", HotelFees: "100.00"}, nil
	case "book_tickets":
		if t.Amusement == "Disneyland" {
			return nil, temporal.NewApplicationError("Sold out", "sold_out")
		}
		return &trip{TicketFees: "45.50"}, nil
	case "audit":
		if t.Principal == "Nobody" {
			return nil, temporal.NewNonRetryableApplicationError("No such traveller", "unknown", nil)
		}
		return &trip{Suggestions: t.Principal + " stays at " + t.Hotel}, nil
	}
	return nil, nil
}

func (a *agency) choose(amusement string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.amusement = amusement
}

// repeated lists the activities that ran more than once, with an entry for each repeat.
func (a *agency) repeated() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	var again []string
	for i, name := range a.ran {
		if slices.Contains(a.ran[:i], name) {
			again = append(again, name)
		}
	}
	slices.Sort(again)
	return again
}
