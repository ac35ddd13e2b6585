package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func TestPreviewOfATypedCorrection(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.begin(s.defineClaim(), `{}`), s.signedIn(accounts.Operator)
		r.do("enter", `{"amount": 5}`)
		r.do("pay", `{}`)
		incident := r.path + "/incidents/1"
		b.post(r.path+"/report", "reason", "Too much", "suspects", "amount").goesTo(incident)
		b.get(incident).is(http.StatusOK, "mind that Pay out cannot be taken back", `name="value.amount"`, "At stake: Pay out")
		s.signedIn(accounts.Viewer).get(incident).lacks(`name="value.amount"`)

		typing := func(amount string) page {
			return b.post(incident+"/preview", "version", "2", "field", "amount", "value.amount", amount)
		}
		typing("5").is(http.StatusOK, "redoes at most 1 task")
		typing("4").is(http.StatusOK, "undoes 1 task", "Pay out cannot be taken back")
		typing("<b>four").is(http.StatusOK, "&lt;b&gt;four")
		b.get(incident).lacks("Plans for this incident")

		b.post(incident, "remedy", "rollback", "point", "1").goesTo(r.path + "/plans/1")
		plan, err := s.Cases.Plan(s.t.Context(), boss, r.id, 1)
		s.check(err)
		if len(plan.IfChanged) != 1 || !plan.Feasible {
			s.t.Errorf("the page's plan does not set the payment aside: %+v", plan)
		}
	})
}
