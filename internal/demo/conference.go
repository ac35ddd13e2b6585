package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
)

//go:embed conference.yaml
var conferenceDefinition []byte

// The executions of a registration's first form, and of its payment.
const registration, advance = 1, 3

// LoadConference stores two registrations whose first form had one wrong field. One was recovered
// with a single compensation. The other waits for that compensation, with its later work set aside.
func LoadConference(ctx context.Context, db *store.Store, admin accounts.Actor) error {
	clock := time.Now().AddDate(0, 0, -2)
	s := app.New(db, app.Config{Now: func() time.Time { return clock }})
	if _, err := s.Definitions.Define(ctx, admin, conferenceDefinition); err != nil {
		return err
	}
	office := accounts.Actor{Name: "conference-office", Role: accounts.Engine}

	recovered := story{cases: s.Cases, clock: &clock, worker: office}
	overpay(ctx, &recovered, "CONF-1", "Amara Okafor")
	recovered.compensate(ctx, advance)
	recovered.commit(ctx, "advance", `{"transfer": "TR-2058"}`)
	recovered.commit(ctx, "check", `{}`)

	clock = time.Now().Add(-time.Hour)
	underWay := story{cases: s.Cases, clock: &clock, worker: office}
	overpay(ctx, &underWay, "CONF-2", "Jonas Lindqvist")
	return errors.Join(recovered.err, underWay.err)
}

// overpay plays a registration whose advance has a zero too many, until its form has been filled in again.
func overpay(ctx context.Context, s *story, key, delegate string) {
	const form = `{"delegate": %q, "arrival": "2027-05-10", "diet": "Vegetarian", "amount": %q}`
	s.start(ctx, cases.NewCase{Definition: "conference", Key: key})
	s.commit(ctx, "register", fmt.Sprintf(form, delegate, "600"))
	s.commit(ctx, "hotel", `{"room": "214"}`)
	s.commit(ctx, "advance", `{"transfer": "TR-2041"}`)
	s.commit(ctx, "dinner", `{"table": 7}`)
	s.commit(ctx, "invite", `{}`)
	s.fail(ctx, "check", "amount.too_high", "The advance is ten times the train fare.")
	s.recover(ctx, 15, cases.PlanRequest{Remedy: recovery.Rollback, Point: registration, Undo: recovery.IfChanged}, "")
	s.commit(ctx, "register", fmt.Sprintf(form, delegate, "60"))
}
