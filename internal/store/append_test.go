package store_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func firstEvent(caseID, actor string) store.Change {
	now := store.At(time.Now())
	return store.Change{
		CaseID:        caseID,
		Events:        []store.Event{{CaseID: caseID, Seq: 1, Actor: actor, OccurredAt: now, RecordedAt: now}},
		EngineAnswers: []store.EngineAnswer{{Digest: actor, CaseID: caseID}},
	}
}

func TestALoserInAGroupHarmsNoOtherMember(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		replicas := []*store.Store{storetest.Open(t, cfg), storetest.Open(t, cfg)}
		results := make([]error, 120) // three for each case
		var writers sync.WaitGroup
		for i := range results {
			writers.Go(func() { results[i] = replicas[i%2].Log.Append(t.Context(), firstEvent(fmt.Sprint(i/3), fmt.Sprint(i))) })
		}
		writers.Wait()
		for i, result := range results {
			events, err := replicas[0].Log.Events(t.Context(), fmt.Sprint(i/3), 0, -1)
			if err != nil || len(events) != 1 {
				t.Fatalf("case %d: %v %v", i/3, events, err)
			}
			_, lookup := replicas[0].EngineAnswers.Get(t.Context(), fmt.Sprint(i))
			if events[0].Actor == fmt.Sprint(i) {
				if result != nil || lookup != nil {
					t.Errorf("writer %d won, and got %v; its answer: %v", i, result, lookup)
				}
			} else if !errors.Is(result, store.ErrConflict) || !errors.Is(lookup, store.ErrNotFound) {
				t.Errorf("writer %d lost, and got %v; its answer: %v", i, result, lookup)
			}
		}
	})
}

func TestACaseThatAnotherReplicaHasLockedHoldsUpNoOther(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		if cfg.DatabaseURL == "" {
			return // SQLite has one lock for all cases
		}
		s, frozen := storetest.Open(t, cfg), storetest.Open(t, cfg)
		stuck := make(chan error, 1)
		err := frozen.Log.During(t.Context(), firstEvent("a", "frozen"), func() error {
			go func() { stuck <- s.Log.Append(t.Context(), firstEvent("a", "late")) }()
			for !s.Log.IsAppending() {
				time.Sleep(time.Millisecond)
			}
			impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			gaveUp := s.Log.Append(impatient, firstEvent("c", "impatient"))
			if events, _ := s.Log.Events(t.Context(), "c", 0, -1); (gaveUp == nil) != (len(events) == 1) {
				t.Errorf("one who gave up got %v, and stored %v", gaveUp, events)
			}
			return s.Log.Append(t.Context(), firstEvent("b", "other"))
		})
		if err != nil || !errors.Is(<-stuck, store.ErrConflict) {
			t.Error(err)
		}
	})
}

func TestACommitThatAWebhookWantsIsStoredWithItsDelivery(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s, now := storetest.Open(t, cfg), store.At(time.Now())
		for i, step := range []struct {
			newWebhook []string
			deliveries int
		}{{[]string{"plan.applied"}, 0}, {[]string{"plan.applied", "activity.committed"}, 1}, {[]string{}, 2}} {
			id := fmt.Sprint(i)
			c := firstEvent(id, id)
			c.Notices = []store.Notice{{Type: "activity.committed", Ref: store.Ref{CaseID: id}, Time: now, Data: func() any { return id }}}
			err := errors.Join(s.Webhooks.Add(t.Context(), store.Webhook{ID: id, Types: step.newWebhook, CreatedAt: now}, nil), s.Log.Append(t.Context(), c))
			raw := storetest.OpenRaw(t, cfg)
			events, deliveries := raw.Rows("SELECT seq FROM events WHERE case_id = '"+id+"'"), raw.Rows("SELECT id FROM deliveries WHERE case_id = '"+id+"'")
			if err != nil || len(events) != 1 || len(deliveries) != step.deliveries {
				t.Errorf("with a webhook for %q: %v, events %v, deliveries %v", step.newWebhook, err, events, deliveries)
			}
		}
	})
}

func TestAStatementThatFailsOnlyAsItCommitsIsNotAcknowledged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s, raw := storetest.Open(t, cfg), storetest.OpenRaw(t, cfg)
		const missing = "TEXT DEFAULT 'none' REFERENCES cases (case_id) DEFERRABLE INITIALLY DEFERRED"
		raw.Exec("ALTER TABLE hooks ADD COLUMN owner " + missing)
		err := s.Log.Append(t.Context(), firstEvent("a", "clerk"))
		if events := raw.Rows("SELECT seq FROM events"); err == nil || len(events) > 0 {
			t.Errorf("got %v, and stored %v", err, events)
		}
	})
}
