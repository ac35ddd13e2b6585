package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func TestAReturnedTaskSaysWhyInTheWorklist(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		b.openTab(b.startTask(r, "enter")).send("/abort", "reason", "Not our supplier").goesTo("/tasks")
		correction := s.input(`{"supplier": "Ink Works", "margin": "8880000"}`)
		plan, err := s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{Remedy: recovery.Correct, Fields: correction})
		s.check(err)
		_, err = s.Cases.Approve(t.Context(), boss, r.id, *plan.ID, cases.Approval{Note: "For audit", Message: "Try <this> one"})
		s.check(err)

		list := b.get("/tasks")
		list.is(http.StatusOK, "Sent back", "Ink Works", "Paper Mill", "Not our supplier", "Try &lt;this&gt; one")
		list.lacks("8880000", "For audit")

		s.addUser("colleague", accounts.Worker, "clerks")
		b.signInAgain("colleague")
		b.get("/tasks").lacks("Not our supplier")
		form := b.get(b.startTask(r, "enter"))
		form.is(http.StatusOK, "Ink Works", "Try &lt;this&gt; one")
		form.lacks("Not our supplier")
	})
}

func TestARollbackPointHasItsAnswersWithTheSuspectMarked(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		r.do("enter", `{"net": "70", "note": "Fine"}`)
		r.report("net")
		r.rollBack(2)
		form := b.get(b.startTask(r, "enter"))
		form.is(http.StatusOK, "May be the cause", `value="70"`, "Fine</textarea>")
		form.lacks("Use it again")
	})
}

func TestTheWorklistShowsACorrectedStartValue(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r := s.begin(s.defineFile("../../examples/order.yaml"), `{"address": "Old Street"}`)
		r.fail("receive_order")
		r.apply(1, cases.PlanRequest{Remedy: recovery.Correct, Fields: s.input(`{"address": "New Street"}`)})
		s.signedIn(accounts.Worker, "sales").get("/tasks").is(http.StatusOK, "Sent back", "New Street", "Old Street")
	})
}
