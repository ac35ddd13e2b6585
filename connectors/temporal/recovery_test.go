package temporal_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

var (
	ada    = trip{Principal: "Ada", Loyalty: 9007199254740993}
	redone = []string{"book_hotel", "book_tickets", "choose_amusement", "confirm"}
)

// wantRecovered checks that the workflow and its case end as Ada's trip does when nothing goes wrong.
func (r *rig) wantRecovered() {
	r.t.Helper()
	var want, document trip
	fresh := plainRig(r.t)
	(&agency{amusement: "Sailing"}).start(fresh, ada)
	must(r.t, fresh.wait(&want))
	wantResult(r, want)
	must(r.t, json.Unmarshal(r.theCase().Fields, &document))
	equal(r.t, "document", document, want)
}

// holding returns an agency whose activities each wait for the events listed for them.
func (r *rig) holding(events map[string][]string) *agency {
	return &agency{amusement: "Disneyland", before: func(name string, _ int32) error {
		r.mark(name + " began")
		return r.until(events[name]...)
	}}
}

func TestBestPlanCancelsTheHotelAndKeepsTheFlight(t *testing.T) {
	t.Parallel()
	r := travelRig(t)
	a := r.holding(map[string][]string{"book_tickets": {"book_flight committed", "book_hotel committed"}})
	a.start(r, ada)
	r.wantFailure("Sold out")
	a.choose("Sailing")
	incident := r.incident()
	equal(t, "activity", incident.Activity, "book_tickets")
	equal(t, "code", incident.Code, "sold_out")
	if len(incident.Candidates) == 0 {
		t.Fatal("the incident has no candidates")
	}
	r.approve(fmt.Sprintf(`{"remedy": "rollback", "point": %d}`, incident.Candidates[0].Execution))
	r.wantRecovered()

	equal(t, "repeated", a.repeated(), redone)
	if len(r.compensated()) != 1 {
		t.Fatalf("the hotel was compensated %d times", len(r.compensated()))
	}
	undo := r.compensated()[0]
	var inputs, outputs trip
	must(t, errors.Join(json.Unmarshal(undo.Inputs, &inputs), json.Unmarshal(undo.Outputs, &outputs)))
	equal(t, "inputs", inputs, trip{Date: "2027-03-01", Destination: "California", Amusement: "Disneyland"})
	equal(t, "outputs", outputs, trip{Hotel: "Disneyland Inn", HotelFees: "100.00"})
	keys := a.effectKeys["book_hotel"]
	if keys[0] != undo.EffectKey || keys[0] == keys[1] {
		t.Errorf("booked with the effect keys %q, and compensated %q", keys, undo.EffectKey)
	}
	equal(t, "runs", r.runs(), 2)
}

func TestCorrectedStartValueOutlastsASecondRecovery(t *testing.T) {
	t.Parallel()
	r := travelRig(t)
	var outage atomic.Bool
	a := &agency{amusement: "Sailing", before: func(name string, _ int32) error {
		if outage.Load() {
			return errors.New(name + " is down")
		}
		return nil
	}}
	a.start(r, trip{Principal: "Nobody", Loyalty: ada.Loyalty})
	r.wantFailure("No such traveller")
	outage.Store(true)
	r.approve(`{"remedy": "correct", "fields": {"principal": "Ada"}}`)
	r.wantFailure("audit is down")
	outage.Store(false)
	r.approve(`{"remedy": "retry"}`)
	r.wantRecovered()
	equal(t, "repeated", a.repeated(), []string{"audit", "audit", "audit"})
}

func TestSlowSiblingIsKept(t *testing.T) {
	t.Parallel()
	for when, release := range map[string]string{"during the review": "review", "after the reset": "book_flight wait"} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			r := travelRig(t)
			a := r.holding(map[string][]string{
				"book_flight":  {release},
				"book_tickets": {"book_flight began", "book_hotel committed"},
			})
			a.start(r, ada)
			r.wantFailure("Sold out")
			if release == "review" {
				r.mark("review")
				must(t, r.until("book_flight committed"))
			}
			a.choose("Sailing")
			r.approve(r.rollbackTo("choose_amusement", "now"))
			r.wantRecovered()
			equal(t, "repeated", a.repeated(), redone)
		})
	}
}

func TestResetReplacesARunThatIsWaiting(t *testing.T) {
	t.Parallel()
	r := travelRig(t)
	a := r.holding(map[string][]string{"confirm": {"reported"}})
	a.start(r, ada)
	must(t, r.until("confirm run"))
	r.report("amusement")
	r.mark("reported")
	must(t, r.until("book_flight wait", "book_hotel wait", "book_tickets wait"))
	r.approve(`{"remedy": "correct", "fields": {"amusement": "Sailing"}}`)
	r.wantRecovered()
	equal(t, "repeated", a.repeated(), []string{"confirm"})
	equal(t, "runs", r.runs(), 2)
}

func TestRetriedAttemptKeepsItsEffectKeyAndOpensNoIncident(t *testing.T) {
	t.Parallel()
	r := travelRig(t)
	a := &agency{amusement: "Sailing", before: func(name string, attempt int32) error {
		switch {
		case attempt == 1 && name == "book_flight":
			return errors.New("busy")
		case attempt == 1 && name == "book_hotel":
			panic("broken")
		}
		return nil
	}}
	a.start(r, ada)
	r.wantRecovered()
	for _, name := range []string{"book_flight", "book_hotel"} {
		if keys := a.effectKeys[name]; len(keys) != 2 || keys[0] == "" || keys[0] != keys[1] {
			t.Errorf("%s had the effect keys %q, want one twice", name, keys)
		}
	}
	equal(t, "incidents", len(r.incidents()), 0)
}

func TestResetByHandIsPutToAPerson(t *testing.T) {
	t.Parallel()
	for name, point := range map[string]string{"to the start": "backstitch.send." + flowType, "to the middle": "confirm"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := travelRig(t)
			a := r.holding(map[string][]string{"audit": {"reset"}})
			a.choose("Sailing")
			a.start(r, ada)
			must(t, r.until("audit began"))
			r.resetTo(point)
			equal(t, "code", r.incident().Code, "reset")
			r.mark("reset")
			must(t, r.until("audit committed"))
			r.approve(retry)
			r.wantRecovered()
			equal(t, "flights", len(a.effectKeys["book_flight"]), 1)
		})
	}
}

func TestWebhookRefusesAnUnsignedDelivery(t *testing.T) {
	webhook, err := new(backstitch.Connector).Webhook("whsec_c2VjcmV0")
	must(t, err)
	unsigned := httptest.NewRecorder()
	webhook.ServeHTTP(unsigned, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader("{}")))
	equal(t, "answer to an unsigned delivery", unsigned.Code, http.StatusUnauthorized)
}
