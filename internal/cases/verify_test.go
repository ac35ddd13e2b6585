package cases_test

import (
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/demo"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

var admin = accounts.Actor{ID: "user:admin", Name: "admin", Role: accounts.Admin}

func TestVerifyCatchesDamage(t *testing.T) {
	for want, damage := range map[string]func(ref store.Ref) store.Change{
		"": func(store.Ref) store.Change { return store.Change{} },
		"cases: the row for the case differs": func(ref store.Ref) store.Change {
			return store.Change{CaseID: ref.CaseID, Status: "active"}
		},
		`the row for the activity "audit" has nothing behind it`: func(ref store.Ref) store.Change {
			return store.Change{AddTasks: []store.Task{{Ref: ref, Kind: "activity", Node: "audit", Since: store.At(noon)}}}
		},
		"event 99 (case.completed) cannot follow": func(ref store.Ref) store.Change {
			at := store.At(noon)
			return store.Change{Events: []store.Event{{CaseID: ref.CaseID, Seq: 99, Type: "case.completed", Fact: "{}", OccurredAt: at, RecordedAt: at}}}
		},
	} {
		storetest.Each(t, func(t *testing.T, cfg store.Config) {
			db := storetest.Open(t, cfg)
			s := cases.New(db, cases.Config{CacheBytes: 1})
			in, err := demo.Load(t.Context(), s, admin)
			if err != nil {
				t.Fatal(err)
			}
			if err := db.Append(t.Context(), damage(store.Ref{CaseID: in.Case})); err != nil {
				t.Fatal(err)
			}
			found := ""
			checked, err := s.Verify(t.Context(), func(_, what string) { found += what })
			if err != nil || checked == 0 || !strings.Contains(found, want) || (found == "") != (want == "") {
				t.Errorf("got %q, %v; want %q", found, err, want)
			}
		})
	}
}

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
