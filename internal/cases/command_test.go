package cases

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestACaseThatFailedToStartIsNotInTheCache(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		var faults storetest.Faults
		cfg.Intercept = faults.Intercept
		s, admin := New(storetest.Open(t, cfg), Config{}), accounts.Actor{Name: "admin", Role: accounts.Admin}
		const scan = `{key: scan, fields: [], activities: [{key: a, needs: [room]}], flows: [{from: start, to: a}, {from: a, to: end}]}`
		if _, err := s.Define(t.Context(), admin, []byte(scan)); err != nil {
			t.Fatal(err)
		}
		for n := 1; ; n++ {
			faults.FailNth(n)
			_, err := s.StartCase(t.Context(), admin, NewCase{Definition: "scan", id: "asked-for"})
			if fault := faults.Disarm(); err == nil || fault == storetest.NoFault {
				t.Fatalf("statement %d: %q gave %v", n, fault, err)
			} else if _, err := s.Case(t.Context(), admin, "asked-for"); !problem.Is(err, problem.NotFound) {
				t.Fatalf("after statement %d failed, reading the case gave %v", n, err)
			} else if fault == storetest.FailedCommit {
				return
			}
		}
	})
}
