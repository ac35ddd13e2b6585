package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func TestATaskSaysBeforehandWhomItIsNotFor(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r := s.begin(s.defineFile("../../examples/order.yaml"), `{}`)
		receiver, colleague := s.signedIn(accounts.Admin), s.signedIn(accounts.Worker, "finance")
		receiver.get("/tasks")
		task := receiver.post(r.path+"/executions", "activity", "receive_order").Header.Get("Location")
		receiver.post(task, "value.items", "Lamp", "value.payment", "Card", "value.address", "Leeds")

		const reason = "You did “Receive the order” in this case, so someone else must do this."
		onlyTheColleagueHas := func(button string) {
			for _, path := range []string{"/tasks", r.path} {
				receiver.get(path).is(http.StatusOK, reason, "Not for you", "Claim: Choose a carrier")
				receiver.get(path).lacks(button)
			}
			colleague.get("/tasks").is(http.StatusOK, button)
			colleague.get("/tasks").lacks(reason)
		}
		onlyTheColleagueHas("Claim: Check credit")
		r.fail("check_credit")
		r.apply(1, cases.PlanRequest{Remedy: recovery.Defer})
		onlyTheColleagueHas("Confirm: Check credit")
		receiver.get(r.path + "/executions/2/confirm").goesTo(r.path + "/executions/2")
		receiver.get(r.path+"/executions/2").is(http.StatusOK, reason)
	})
}

func TestSeparationIsShownFromTheOtherSideToo(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r := s.begin(s.define([]byte(`{key: pair, activities: [{key: a, reads: [], writes: []}, {key: b, reads: [], writes: [], not_by: [a]}]}`)), `{}`)
		b := s.signedIn(accounts.Worker)
		b.get("/tasks").lacks("Not for you")
		task := b.post(r.path+"/executions", "activity", "b").Header.Get("Location")
		b.get("/tasks").is(http.StatusOK, "Not for you", "Continue: ")
		b.post(task + "/release")
		b.get("/tasks").lacks("Not for you")
	})
}

func TestStartValuesDoNotGetRoundSeparation(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineFile("../../examples/order.yaml")
		b := s.signedIn(accounts.Worker, "sales", "finance")
		b.post("/cases/new", "definition", "order", "value.payment", "Card").goesTo("/tasks")
		all, err := s.Cases.Cases(t.Context(), boss, cases.CaseFilter{})
		s.check(err)
		r := run{s, all.Items[0].ID, ""}
		r.do("receive_order", `{"items": "Lamp", "payment": "Card", "address": "Leeds"}`)
		b.get("/tasks").lacks("Claim: Check credit")
		b.get("/tasks").is(http.StatusOK, "Not for you")
	})
}
