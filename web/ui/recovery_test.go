package ui_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func TestRankingFollowsBeta(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		incident, b := s.haltedTrip().path+"/incidents/1", s.signedIn(accounts.Viewer)
		best := regexp.MustCompile(`>([\w ]+)</a> *<span[^>]*>Best choice`)
		for query, want := range map[string]string{
			"": "Choose amusement", "?beta=0.4": "Choose date",
			"?was=1&beta=1&slider=0.4": "Choose date", "?was=1&beta=2&slider=0.4": "Choose amusement",
		} {
			if got := best.FindStringSubmatch(b.get(incident + query).html); got == nil || got[1] != want {
				t.Errorf("%q: the best is %q, want %s", query, got, want)
			}
		}
		b.get(incident+"?beta=much").is(http.StatusUnprocessableEntity, "Beta must be a number", `value="much"`, "0.636")
	})
}

func TestCorrectAndSkip(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.haltedTrip(), s.signedIn(accounts.Operator)
		incident := r.path + "/incidents/1"
		b.get(incident+"/rollback").is(http.StatusOK, "Plan Hongkong")
		b.post(incident, "remedy", "rollback", "point", "8").is(http.StatusUnprocessableEntity, "must be a committed execution")

		b.get(incident+"/correct").is(http.StatusOK, `value="2027-03-01"`, `name="version" value="6"`)
		correct := func(date string) page {
			return b.post(incident+"/correct", "version", "3", "value.principal", "<b>Traveller</b>",
				"value.destination", "Hongkong", "value.amusement", "Disneyland", "value.date", date)
		}
		correct("2027-03-01").is(http.StatusUnprocessableEntity, "needs at least one field")
		correct("soon").is(http.StatusUnprocessableEntity, `id="field-value.date-fault"`, `value="soon"`)
		correct("2027-03-02").goesTo(r.path + "/plans/1")
		b.get(r.path+"/plans/1").is(http.StatusOK, "<h1>Correct Travel date</h1>", "2 Mar 2027")

		b.post(incident+"/skip", "value.ticket_fees", "free").is(http.StatusUnprocessableEntity, `value="free"`)
		b.post(incident+"/skip", "value.ticket_fees", "0.00").goesTo(r.path + "/plans/2")
		b.post(r.path + "/plans/2").goesTo(r.path + "/plans/2")
		b.get(r.path+"/plans/2").is(http.StatusOK, "Audit record", "operator gave the value")
		b.get(r.path+"/plans/1").is(http.StatusOK, "no new plan is needed")
		b.get(incident).is(http.StatusOK, "resolved by", r.path+"/plans/2")
	})
}

func TestIrreversibleStaleAndFourEyes(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, proposer, approver := s.begin(s.defineClaim(), `{}`), s.signedIn(accounts.Operator), s.signedIn(accounts.Admin)
		r.do("enter", `{"amount": 5}`)
		r.do("pay", `{}`)
		filing := r.start("file")
		proposer.post(r.path+"/report", "suspects", "amount").is(http.StatusUnprocessableEntity, `value="amount" checked`)
		proposer.post(r.path+"/report", "reason", "Too much", "suspects", "amount").goesTo(r.path + "/incidents/1")
		plan := func(n int) string { return fmt.Sprintf("%s/plans/%d", r.path, n) }
		undoNow := cases.PlanRequest{Remedy: recovery.Rollback, Point: 1, Undo: recovery.Now}
		_, err := s.Cases.Propose(s.t.Context(), accounts.Actor{Name: "operator", Role: accounts.Operator}, r.id, 1, undoNow)
		s.check(err)

		own := proposer.get(plan(1))
		own.is(http.StatusOK, "four eyes", "Pin it: Pay out", "Irreversible", "Interrupted")
		own.lacks("Approve: ")
		proposer.post(plan(1)).is(http.StatusForbidden, "someone other than operator")
		approver.post(plan(1), "note", "My grounds").is(http.StatusConflict, "which is irreversible", "My grounds")
		approver.post(plan(1), "note", "My grounds", "acknowledge", "1").is(http.StatusConflict, "which is irreversible")
		approver.post(plan(1)+"/reject").is(http.StatusUnprocessableEntity, `id="field-note-fault"`)
		proposer.post(plan(1)+"/again", "keep", "2").goesTo(plan(2))
		approver.post(plan(1)+"/reject", "note", "Pinned instead").
			is(http.StatusConflict, "replaced with plan 2", "Pinned instead")

		_, err = s.Cases.Commit(s.t.Context(), boss, r.id, filing, nil)
		s.check(err)
		approver.post(plan(2), "note", "My grounds").is(http.StatusConflict, "File claim committed", "Make the plan again", "My grounds")
		proposer.post(plan(2) + "/again").goesTo(plan(3))
		approver.post(plan(3)).goesTo(plan(3))
		approver.get(plan(3)).is(http.StatusOK, "Approved", "Pinned", "Enter claim")
	})
}

func TestSettlingCompensations(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.haltedTrip(), s.signedIn(accounts.Operator)
		r.rollBack(1)
		list := "/compensations?case=" + r.id
		settle := func(execution, result, note string) page {
			return b.post(r.path+"/executions/"+execution+"/compensation?case="+r.id,
				"result", result, "note."+r.id+"."+execution, note)
		}
		b.get("/compensations").is(http.StatusOK, "Undo Book hotel", "Park Gate", "Disneyland", r.id+"-7", "Queued behind it: Book flight")
		settle("6", "done", "Too early").is(http.StatusConflict, "must be compensated first", "Too early")
		settle("7", "failed", "No answer").goesTo(list)
		b.get(list).is(http.StatusOK, "It failed", "No answer")
		settle("7", "retry", "").goesTo(list)
		settle("7", "waived", "").is(http.StatusUnprocessableEntity, "say why the effect may stay", "attempt 2", `aria-invalid="true"`)
		settle("7", "waived", "Not refundable").goesTo(list)
		settle("6", "done", "").goesTo(r.path)
		b.get(list).is(http.StatusOK, "Nothing to undo")
	})
}

func TestSettlingFromTheListLeadsBackToIt(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, other, b := s.haltedTrip(), s.haltedTrip(), s.signedIn(accounts.Operator)
		r.rollBack(4)
		other.rollBack(4)
		action, note := r.path+"/executions/7/compensation", "note."+r.id+".7"
		b.get("/compensations").is(http.StatusOK, `action="`+action+`"`)
		b.post(action, "result", "done").goesTo("/compensations")
		b.post(action, "result", "done", note, "Me too").
			is(http.StatusConflict, "as operator reported", "Me too", other.path)
	})
}
