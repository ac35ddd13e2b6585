package webhooks_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
)

func TestEveryStatementOfADeliveryFails(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		var faults storetest.Faults
		cfg.Intercept = faults.Intercept
		r, raw := open(t, cfg, webhooks.Config{FirstRetry: time.Nanosecond}), storetest.OpenRaw(t, cfg)

		// The receiver refuses the first request of a trial, so that a failure is recorded too.
		arrived := make(chan string, 100)
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if arrived <- request.Header.Get("webhook-id"); len(arrived) == 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}))
		t.Cleanup(receiver.Close)
		webhook, err := r.Register(t.Context(), admin, webhooks.WebhookRequest{URL: receiver.URL})
		must(t, err)
		r.command("a", 1)
		r.command("a", 2)
		queued, restore := r.list(webhooks.DeliveryFilter{}), raw.Save()
		inOrder := []string{queued[1].ID, queued[0].ID}

		for trial := range faults.InTurn() {
			restore()
			trial.Run(func() { r.workLine(store.Stream{WebhookID: webhook.ID, CaseID: "a"}) })
			var ids []string
			for len(arrived) > 0 {
				ids = append(ids, <-arrived)
			}
			// Three are needed. A fourth repeats one whose success could not be recorded.
			if len(ids) < 3 || len(ids) > 4 || !slices.Equal(slices.Compact(slices.Clone(ids)), inOrder) {
				t.Errorf("%v: %q arrived, of %q", trial, ids, inOrder)
			}
			if got := fmt.Sprint(raw.Rows("SELECT status, claimed_until IS NULL FROM deliveries")); got != "[delivered | 1 delivered | 1]" {
				t.Errorf("%v: the deliveries are %s", trial, got)
			}
		}
	})
}

// workLine runs a line's job as River would, without the waits. It may fail once.
func (r replica) workLine(line store.Stream) {
	r.t.Helper()
	for failed := false; ; {
		err := r.Work(r.t.Context(), line)
		if _, snoozed := errors.AsType[*rivertype.JobSnoozeError](err); snoozed {
			continue
		} else if err == nil || failed {
			must(r.t, err)
			return
		}
		failed = true
	}
}
