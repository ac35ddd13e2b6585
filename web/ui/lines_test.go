package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/demo"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// wrongLine is the demo's invoice. Execution 1 captured it, 2 to 21 matched its lines, and line 7 is reported.
func (s *site) wrongLine() run {
	in, err := demo.LoadInvoice(s.t.Context(), s.Store, boss)
	s.check(err)
	return run{s, in.Case, "/cases/" + in.Case}
}

func TestTheDemosInvoiceIsMendedInOneLine(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r := s.wrongLine()
		s.signedIn(accounts.Operator).get(r.path+"/incidents/1").is(http.StatusOK, "Correct Cost centre of line 7")
		plan, err := s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{
			Remedy: recovery.Correct, Fields: s.input(`{"lines[7].cost_centre": "Workshop"}`), Undo: recovery.IfChanged,
		})
		s.check(err)
		if len(plan.Redo) != 1 || plan.Redo[0].Item != "7" || len(plan.IfChanged) != 0 || len(plan.Keep) != 21 {
			t.Errorf("it redoes %v, sets aside %v and keeps %d", plan.Redo, plan.IfChanged, len(plan.Keep))
		}
		s.wantTablesToFollowTheLog()
	})
}
