package temporal_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

var (
	ada    = trip{Principal: "Ada", Loyalty: 9007199254740993}
	redone = []string{"book_hotel", "book_tickets", "choose_amusement", "confirm"}
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (r *rig) wantFailure(reason string) {
	r.t.Helper()
	if _, err := r.result(); err == nil || !strings.Contains(err.Error(), reason) {
		r.t.Fatalf("the workflow ended with %v, want %q", err, reason)
	}
}

// wantRecovered checks that the workflow and its case end as Ada's trip does when nothing goes wrong.
func (r *rig) wantRecovered() {
	r.t.Helper()
	got, err := r.result()
	must(r.t, err)
	fresh := newRig(r.t)
	fresh.startPlain(&agency{amusement: "Sailing"}, ada)
	want, err := fresh.result()
	must(r.t, err)
	equal(r.t, "variables", got, want)
	ended := r.theCase()
	equal(r.t, "status", ended.Status, "completed")
	equal(r.t, "document", ended.Fields, want)
}

// holding returns an agency whose activities each wait for the events listed for them.
func (r *rig) holding(events map[string][]string) *agency {
	return &agency{amusement: "Disneyland", before: func(name string, _ int32) error { return r.until(events[name]...) }}
}

func TestBestPlanCancelsTheHotelAndKeepsTheFlight(t *testing.T) {
	r := newRig(t)
	a := r.holding(map[string][]string{"book_tickets": {"book_flight committed", "book_hotel committed"}})
	r.startConnected(a, ada)
	r.wantFailure("Sold out")
	a.choose("Sailing")
	r.approve("")
	r.wantRecovered()

	equal(t, "repeated", a.repeated(), redone)
	equal(t, "repeats", len(a.repeated()), documented(t, "A reset with Backstitch"))
	if len(a.compensated) != 1 {
		t.Fatalf("the hotel was compensated %d times", len(a.compensated))
	}
	undo := a.compensated[0]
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
	r := newRig(t)
	var outage atomic.Bool
	a := &agency{amusement: "Sailing", before: func(name string, _ int32) error {
		if outage.Load() {
			return errors.New(name + " is down")
		}
		return nil
	}}
	r.startConnected(a, trip{Principal: "Nobody", Loyalty: ada.Loyalty})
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
	for when, release := range map[string]string{"during the review": "review", "after the reset": "book_flight wait"} {
		t.Run(when, func(t *testing.T) {
			r := newRig(t)
			a := r.holding(map[string][]string{
				"book_flight":  {release},
				"book_tickets": {"book_flight run", "book_hotel committed"},
			})
			r.startConnected(a, ada)
			r.wantFailure("Sold out")
			if release == "review" {
				r.mark("review")
				must(t, r.until("book_flight committed"))
			}
			a.choose("Sailing")
			r.approve("")
			r.wantRecovered()
			equal(t, "repeated", a.repeated(), redone)
		})
	}
}

func TestResetReplacesARunThatIsWaiting(t *testing.T) {
	r := newRig(t)
	a := r.holding(map[string][]string{"confirm": {"reported"}})
	r.startConnected(a, ada)
	must(t, r.until("confirm run"))
	r.api("/cases/"+r.theCase().ID+"/incidents", `{"reason": "Wrong park", "suspects": ["amusement"]}`, nil)
	r.mark("reported")
	must(t, r.until("book_flight wait", "book_hotel wait", "book_tickets wait"))
	r.approve(`{"remedy": "correct", "fields": {"amusement": "Sailing"}}`)
	r.wantRecovered()
	equal(t, "repeated", a.repeated(), []string{"confirm"})
	equal(t, "runs", r.runs(), 2)
}

func TestRetriedAttemptKeepsItsEffectKeyAndOpensNoIncident(t *testing.T) {
	r := newRig(t)
	a := &agency{amusement: "Sailing", before: func(name string, attempt int32) error {
		switch {
		case attempt == 1 && name == "book_flight":
			return errors.New("busy")
		case attempt == 1 && name == "book_hotel":
			panic("broken")
		case attempt == 1 && name == "book_tickets":
			return r.until("audit committed")
		}
		return nil
	}}
	a.timeouts = map[string]time.Duration{"book_tickets": 3 * time.Second}
	r.startConnected(a, ada)
	r.wantRecovered()
	for _, name := range []string{"book_flight", "book_hotel", "book_tickets"} {
		if keys := a.effectKeys[name]; len(keys) != 2 || keys[0] == "" || keys[0] != keys[1] {
			t.Errorf("%s had the effect keys %q, want one twice", name, keys)
		}
	}
	var incidents struct{ Items []any }
	r.api("/incidents", "", &incidents)
	equal(t, "incidents", len(incidents.Items), 0)
}

func TestWebhookRefusesAnUnsignedDelivery(t *testing.T) {
	webhook, err := new(backstitch.Connector).Webhook("whsec_c2VjcmV0")
	must(t, err)
	unsigned := httptest.NewRecorder()
	webhook.ServeHTTP(unsigned, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader("{}")))
	equal(t, "answer to an unsigned delivery", unsigned.Code, http.StatusUnauthorized)
}
