package caselog_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestACaseThatFailedToStartIsNotInTheCache(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		var faults storetest.Faults
		cfg.Intercept = faults.Intercept
		s, admin := app.New(storetest.Open(t, cfg), app.Config{}), accounts.Actor{Name: "admin", Role: accounts.Admin}
		const scan = `{key: scan, fields: [], activities: [{key: a, needs: [room]}], flows: [{from: start, to: a}, {from: a, to: end}]}`
		if _, err := s.Definitions.Define(t.Context(), admin, []byte(scan)); err != nil {
			t.Fatal(err)
		}
		for n := 1; ; n++ {
			faults.FailNth(n)
			var noChain rules.Chain
			err := s.Cases.StartForRule(t.Context(), admin.Name, "asked-for", cases.NewCase{Definition: "scan"}, noChain)
			if fault := faults.Disarm(); err == nil || fault == storetest.NoFault {
				t.Fatalf("statement %d: %q gave %v", n, fault, err)
			} else if _, err := s.Cases.Case(t.Context(), admin, "asked-for"); !problem.Is(err, problem.NotFound) {
				t.Fatalf("after statement %d failed, reading the case gave %v", n, err)
			} else if fault == storetest.FailedCommit {
				return
			}
		}
	})
}
