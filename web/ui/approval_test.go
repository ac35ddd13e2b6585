package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

func operatorNamed(name string) accounts.Actor {
	return accounts.Actor{ID: "user:" + name, Name: name, Role: accounts.Operator}
}

// operator returns the browser of a new operator.
func (s *site) operator(name string) *browser {
	b := s.stranger()
	b.get(ui.SignInPath(s.addUser(name, accounts.Operator), "")).goesTo("/")
	return b
}

// doubtedClaim needs four eyes, and has an incident on its amount.
func (s *site) doubtedClaim() run {
	r := s.begin(s.defineClaim(), `{}`)
	r.do("enter", `{"amount": 5}`)
	r.report("amount")
	return r
}

// paidClaim is a doubted claim whose amount has been paid, in execution 2.
func (s *site) paidClaim() run {
	r := s.begin(s.defineClaim(), `{}`)
	r.do("enter", `{"amount": 5}`)
	r.do("pay", `{}`)
	r.report("amount")
	return r
}

func (r run) correctAmount(by, amount string) {
	r.t.Helper()
	req := cases.PlanRequest{Remedy: recovery.Correct, Fields: r.input(`{"amount": ` + amount + `}`)}
	_, err := r.Cases.Propose(r.t.Context(), operatorNamed(by), r.id, 1, req)
	r.check(err)
}

func (s *site) correctAllAmounts(by, amount string) (path string) {
	s.t.Helper()
	batch, err := s.Batches.Propose(s.t.Context(), operatorNamed(by), batches.BatchRequest{
		Incidents: &batches.IncidentSelection{}, Remedy: recovery.Correct, Fields: s.input(`{"amount": ` + amount + `}`),
	})
	s.check(err)
	return "/batches/" + batch.ID
}

func TestNobodyApprovesTheirOwnValueInAnothersPlan(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, ann, bob, cy := s.paidClaim(), s.operator("ann"), s.operator("bob"), s.operator("cy")
		r.correctAmount("ann", "7")
		bob.get(r.plan(1)).is(http.StatusOK, "must be approved by a third operator")
		bob.post(r.plan(1)+"/again", "keep", "2").goesTo(r.plan(2))
		cy.post(r.plan(1)+"/again", "keep", "2").is(http.StatusConflict, "replaced with plan 2, by bob")
		ann.get(r.plan(1)).is(http.StatusOK, "Replaced", r.plan(2))

		own := ann.get(r.plan(2))
		own.is(http.StatusOK, "ann gave the value", "in place of", r.plan(1))
		own.lacks("Approve: ", "bob gave")
		ann.post(r.plan(2)).is(http.StatusForbidden, "ann gave a value in plan 2")

		r.correctAmount("bob", "7.00")
		_, err := s.Cases.Approve(t.Context(), operatorNamed("ann"), r.id, 3, cases.Approval{})
		if !problem.Is(err, problem.OwnPlan) {
			t.Errorf("approving her value in a plan that bob typed gave %v", err)
		}

		cy.post(r.plan(2)).goesTo(r.plan(2))
		cy.get(r.path).is(http.StatusOK, "Set by ann", "bob proposed plan 2 in place of plan 1")
	})
}

func TestNobodyApprovesTheirOwnValueByWayOfABatch(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, ann, bob := s.doubtedClaim(), s.operator("ann"), s.operator("bob")
		first := s.correctAllAmounts("ann", "7")
		bob.post(first+"/again").is(http.StatusConflict, "Approve or reject it first")
		bob.post(first + "/reject").goesTo(first)
		again := bob.post(first + "/again").Header.Get("Location")
		ann.get(again).is(http.StatusOK, first, "gave one of its values")
		for _, batch := range []string{again, s.correctAllAmounts("bob", "7")} {
			ann.post(batch).is(http.StatusForbidden, "ann gave a value in the batch")
		}

		r.correctAmount("bob", "7")
		ann.post(r.plan(1)).is(http.StatusForbidden, "ann gave a value in plan 1")
		r.correctAmount("ann", "8")
		ann.post(s.correctAllAmounts("bob", "8")).is(http.StatusForbidden, "ann gave a value in the batch")

		other := s.correctAllAmounts("bob", "9")
		ann.post(other).goesTo(other)
	})
}

func TestASecondDecisionIsHandedBack(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, ann, bob := s.doubtedClaim(), s.operator("ann"), s.operator("bob")
		batches := []string{s.correctAllAmounts("cy", "1"), s.correctAllAmounts("cy", "2")}
		r.correctAmount("cy", "7")
		r.correctAmount("cy", "8")
		for action, done := range map[string]string{
			r.plan(1) + "/reject": "rejected", r.plan(2): "approved",
			batches[0] + "/reject": "rejected", batches[1]: "approved",
		} {
			for range 2 {
				ann.post(action, "note", "First").is(http.StatusSeeOther)
			}
			bob.post(action, "note", "Second").
				is(http.StatusConflict, "already been "+done+", by ann", "not saved", "Second")
		}
		bob.post(batches[0], "note", "Second").is(http.StatusConflict, "rejected by ann", "Second")
		ann.post(r.plan(2), "note", "First", "message", "More").is(http.StatusConflict, "More")
	})
}

func TestTheInboxShowsWhatAwaitsMyApproval(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, ann, bob := s.doubtedClaim(), s.operator("ann"), s.operator("bob")
		bob.get("/incidents").lacks("Awaiting your approval")
		r.correctAmount("ann", "7")
		batch := s.correctAllAmounts("ann", "6")
		for range 7 { // newer, and not bob's to approve
			s.doubtedClaim().correctAmount("bob", "7")
		}
		bob.get("/incidents").is(http.StatusOK, "Awaiting your approval", r.plan(1), batch)
		hers := ann.get("/incidents")
		hers.is(http.StatusOK, "proposed by bob", `href="/approvals"`)
		hers.lacks(r.plan(1), batch)
		bob.get("/approvals").is(http.StatusOK, r.plan(1), batch)
		s.signedIn(accounts.Viewer).get("/incidents").lacks("Awaiting your approval")

		bob.post(r.plan(1)+"/reject", "note", "No").is(http.StatusSeeOther)
		bob.post(batch + "/reject").goesTo(batch)
		bob.get("/approvals").is(http.StatusOK, "Nothing awaits you")
		marked, err := s.Store.Incidents.AwaitingApproval(t.Context(), store.Filter{Limit: 50})
		if s.check(err); len(marked) != 7 {
			t.Errorf("%d incidents are marked, want the 7 with a plan to approve", len(marked))
		}
	})
}
