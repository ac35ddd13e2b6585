package webhooks_test

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
)

func TestTwoReplicasKeepOrderAndRepeatOnlyFailures(t *testing.T) {
	const cases, commands = 6, 12
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		replicas := []replica{open(t, cfg, quick), open(t, cfg, quick)}
		hook := replicas[0].receiver()
		stops := []func(){replicas[0].work(), replicas[1].work()}
		var writers sync.WaitGroup
		defer writers.Wait()
		for c := range cases {
			writers.Go(func() {
				for n := 1; n <= commands; n++ {
					if err := replicas[n%2].store.Log.Append(t.Context(), change(fmt.Sprint("case", c), n)); err != nil {
						t.Error(err)
					}
				}
			})
		}

		last, refused := map[string]int{}, map[string]bool{}
		for delivered := 0; delivered < cases*commands; {
			c := hook.next()
			n := last[c.Subject] + 1
			if string(c.Data) != strconv.Itoa(n) {
				t.Fatalf("%s got %s, want %d", c.Subject, c.Data, n)
			}
			if n%5 == 0 && !refused[c.ID] {
				refused[c.ID] = true
				c.status <- 503
				continue
			}
			last[c.Subject] = n
			delivered++
			c.status <- 200
		}
		for _, stop := range stops {
			stop()
		}
		hook.gotNoMore()
		if got := replicas[0].list(webhooks.DeliveryFilter{Status: "delivered"}); len(got) != cases*commands {
			t.Errorf("%d are delivered", len(got))
		}
	})
}

func TestAFailedDeliveryHoldsItsCaseUntilResent(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := open(t, cfg, quick)
		hook := r.receiver()
		stop := r.work()
		r.command("a", 1)
		r.command("a", 2)
		first := hook.expect("a1", 500)
		hook.expect("a1", 404)
		hook.expect("a1", 307)
		stop()
		hook.gotNoMore() // so the redirect was not followed

		failed := r.list(webhooks.DeliveryFilter{Status: "failed"})
		if len(failed) != 1 || failed[0].ID != first.ID || failed[0].Attempts != 3 || !strings.Contains(*failed[0].LastError, "307") {
			t.Fatalf("failed: %+v", failed)
		}
		r.work()
		r.command("a", 3)
		r.command("b", 1)
		hook.expect("b1", 200)
		_, err := r.Resend(t.Context(), admin, first.ID)
		must(t, err)
		if again := hook.expect("a1", 200); !bytes.Equal(again.body, first.body) {
			t.Errorf("the body changed to %s", again.body)
		}
		hook.expect("a2", 200)
		hook.expect("a3", 200)
	})
}

func TestResendingCutsTheWaitShort(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := open(t, cfg, webhooks.Config{FirstRetry: time.Hour, Timeout: 300 * time.Millisecond})
		hook := r.receiver()
		stop := r.work()
		r.command("a", 1)
		unanswered := hook.next()
		stop()
		d := r.list(webhooks.DeliveryFilter{})[0]
		if d.Status != "retrying" || *d.LastError != "no answer within 300ms" || time.Until(*d.NextAttemptAt) < 50*time.Minute {
			t.Errorf("after a timeout: %+v", d)
		}
		r.work()
		_, err := r.Resend(t.Context(), admin, unanswered.ID)
		must(t, err)
		hook.expect("a1", 200)
	})
}

func TestAHangingReceiverHoldsUpNoOther(t *testing.T) {
	const cases = 100
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := open(t, cfg, quick)
		hanging := r.receiver()
		for c := range cases {
			r.command(fmt.Sprint("case", c), 1)
		}
		r.work()
		hanging.next()

		healthy := r.receiver()
		r.command("a", 1)
		healthy.expect("a1", 200)

		_, err := r.Delete(t.Context(), admin, hanging.ID)
		must(t, err)
		must(t, r.ForgetOldDeliveries(t.Context()))
		newer := r.receiver()
		r.command("a", 2)
		newer.expect("a2", 200)
		healthy.expect("a2", 200)
	})
}

func TestAClaimLapsesWhenItsJobIsGone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := open(t, cfg, quick)
		hook := r.receiver()
		r.command("a", 1)
		head, err := r.store.Deliveries.Oldest(t.Context(), store.Stream{WebhookID: hook.ID, CaseID: "a"})
		must(t, err)
		must(t, r.store.Deliveries.Claim(t.Context(), head, 998, store.At(time.Now())))
		if r.store.Deliveries.Claim(t.Context(), head, 999, store.At(time.Now())) == nil {
			t.Error("two jobs claimed what they had both read")
		}
		r.work()
		hook.expect("a1", 200)
	})
}
