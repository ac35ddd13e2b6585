package webhooks_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
)

func TestADeliveryIsASignedCloudEvent(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := open(t, cfg, quick)
		r.work()
		hook := r.receiver()
		const data = `{"n":9007199254740993,"fee":100.00}`
		c := change("a", 1)
		c.Notices[0].Ref.CaseKey, c.Notices[0].Time = "D1", store.At(time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC))
		c.Notices[0].Data = func() any { return json.RawMessage(data) }
		must(t, r.store.Log.Append(t.Context(), c))

		got := hook.expect("D1"+data, 204)
		want := fmt.Sprintf(`{"specversion":"1.0","id":%q,"source":"backstitch","type":"backstitch.activity.committed","subject":"D1",`+
			`"time":"2027-03-01T09:00:00Z","caseid":"a","definition":"travel","datacontenttype":"application/json","data":%s}`, got.ID, data)
		if kind := got.header.Get("Content-Type"); string(got.body) != want || kind != "application/cloudevents+json" {
			t.Errorf("got %s: %s", kind, got.body)
		}
	})
}

func TestOnlyWhatIsWantedAndCommittedIsQueued(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r, other := open(t, cfg, quick), open(t, cfg, quick)
		unwanted := func(n int) {
			c := change("a", n)
			c.Notices[0].Data = func() any { t.Error("data was made for nobody"); return nil }
			must(t, r.store.Log.Append(t.Context(), c))
		}
		unwanted(1)
		other.receiver("case.completed")
		unwanted(2)
		hook := other.receiver("backstitch.activity.committed")
		r.command("a", 3)

		if err := r.store.Log.Append(t.Context(), change("a", 3)); !errors.Is(err, store.ErrConflict) {
			t.Errorf("a lost race gave %v", err)
		}
		late := change("a", 4)
		late.Jobs = []store.Job{{Args: store.Stream{WebhookID: "not a queue's name"}}}
		if r.store.Log.Append(t.Context(), late) == nil {
			t.Error("the last statement of the command did not fail")
		}
		if got := r.list(webhooks.DeliveryFilter{}); len(got) != 1 || got[0].Webhook != hook.ID {
			t.Errorf("queued %+v", got)
		}
	})
}

func TestDeliveriesOutliveARestart(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		before := open(t, cfg, quick)
		hook := before.receiver()
		before.command("a", 1)
		before.command("a", 2)
		must(t, before.store.Close())

		open(t, cfg, quick).work()
		hook.expect("a1", 200)
		hook.expect("a2", 200)
	})
}

func TestPruningKeepsWhatIsRecentOrUndelivered(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := open(t, cfg, quick)
		hook := r.receiver()
		stop := r.work()
		r.command("a", 1)
		hook.expect("a1", 200)
		stop()
		r.command("a", 2)

		must(t, r.ForgetOldDeliveries(t.Context()))
		if got := r.list(webhooks.DeliveryFilter{}); len(got) != 2 {
			t.Errorf("kept %+v", got)
		}
		must(t, r.store.Deliveries.Prune(t.Context(), store.At(time.Now().Add(time.Hour))))
		if got := r.list(webhooks.DeliveryFilter{}); len(got) != 1 || got[0].Status != "pending" {
			t.Errorf("kept %+v", got)
		}
		r.work()
		hook.expect("a2", 200)
	})
}
