package ui_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const provisionalMark = ">Provisional</span>"

func (s *site) defineFile(path string) string {
	source, err := os.ReadFile(path)
	s.check(err)
	return s.define(source)
}

// stuckOrder is an order whose credit check, execution 2, has failed.
func (s *site) stuckOrder() run {
	ctx, sales := s.t.Context(), accounts.Actor{Name: "sales", Role: accounts.Engine}
	r := s.begin(s.defineFile("../../examples/order.yaml"), `{}`)
	e, err := s.Cases.Start(ctx, sales, r.id, "receive_order")
	s.check(err)
	_, err = s.Cases.Commit(ctx, sales, r.id, e.ID, s.input(`{"items": "Lamp", "payment": "Card", "address": "Leeds"}`))
	s.check(err)
	r.fail("check_credit")
	return r
}

func (r run) fail(activity string) {
	r.t.Helper()
	_, err := r.Cases.Abort(r.t.Context(), boss, r.id, r.start(activity), cases.Failure{Report: cases.Report{Reason: "No answer."}})
	r.check(err)
}

// packedOnAGuess has done all but ship, with the credit check deferred. Execution 4 picked the goods up.
func (s *site) packedOnAGuess() run {
	r := s.stuckOrder()
	r.apply(1, cases.PlanRequest{Remedy: recovery.Defer})
	_, err := s.Cases.PutResource(s.t.Context(), boss, "packing_bench", cases.ResourceChange{})
	s.check(err)
	r.do("choose_carrier", `{"carrier": "Post"}`)
	r.do("pick_up", `{"packages": 2}`)
	r.do("write_invoice", `{"invoice": "I-1"}`)
	return r
}

func TestDeferringWithADeadline(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.stuckOrder(), s.signedIn(accounts.Operator)
		incident := r.path + "/incidents/1"
		b.get(incident+"?remedy=defer").is(http.StatusOK, "Give a guess", "Defer the failed task")
		b.get(incident+"/defer").is(http.StatusOK, `value="pass" selected`)
		deferUntil := func(deadline string) page {
			return b.post(incident+"/defer", "value.credit", "pass", "deadline", deadline)
		}
		deferUntil("soon").is(http.StatusUnprocessableEntity, `id="field-deadline-fault"`)
		deferUntil("2001-01-01T09:00").is(http.StatusUnprocessableEntity, "has passed", `value="2001-01-01T09:00"`)
		deferUntil("2999-03-01T09:00").goesTo(r.path + "/plans/1")

		r.report("address")
		b.post(r.path + "/plans/1/again").goesTo(r.path + "/plans/2")
		b.get(r.path+"/plans/2").is(http.StatusOK, "<h1>Defer the failed task</h1>", "Approve: defer the failed task", "1 Mar 2999, 09:00 UTC", provisionalMark)
		b.get(r.path+"/incidents/2/defer").is(http.StatusUnprocessableEntity, "no failed task to defer")
	})
}

func TestWhatRestsOnAGuessIsMarkedUntilItIsConfirmed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, viewer, clerk := s.packedOnAGuess(), s.signedIn(accounts.Viewer), s.signedIn(accounts.Worker, "finance", "warehouse")
		for path, want := range map[string]int{
			"": 3, "/executions/2": 1, "/executions/3": 0, "/executions/5": 2, "/versions/5": 3, "/diff?from=1&to=6": 3,
		} {
			if got := strings.Count(viewer.get(r.path+path).html, provisionalMark); got != want {
				t.Errorf("%q marks %d values, want %d", path, got, want)
			}
		}
		viewer.get(r.path).is(http.StatusOK, "Confirm Check credit", `data-mark="deferred"`, "It cannot be undone, so it waits", "Cancel the order was passed over")

		confirm := r.path + "/executions/2/confirm"
		worklist := clerk.get("/tasks")
		worklist.is(http.StatusOK, confirm, "On hold", "It cannot be undone, so it waits")
		worklist.lacks("Claim: Ship")
		clerk.get(confirm).is(http.StatusOK, "Payment details", `value="" selected`)
		clerk.post(confirm).is(http.StatusUnprocessableEntity, `id="field-value.credit-fault"`)
		clerk.post(confirm, "value.credit", "pass").goesTo("/tasks")
		clerk.get("/tasks").is(http.StatusOK, "Confirmed Check credit.", "Claim: Ship")
		clerk.get(confirm).goesTo(r.path + "/executions/2")
		clerk.post(confirm, "value.credit", "fail").is(http.StatusConflict, "not waiting to be confirmed")
		viewer.get(r.path).lacks(provisionalMark, "Skipped")
	})
}

func TestAWrongGuessLeadsToItsCorrection(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.packedOnAGuess(), s.signedIn(accounts.Operator)
		s.signedIn(accounts.Worker, "sales").post(r.path+"/executions/2/confirm", "value.credit", "pass").is(http.StatusForbidden)
		b.post(r.path+"/executions/2/confirm", "value.credit", "fail").goesTo(r.path + "/plans/2")
		b.get(r.path+"/incidents/2").is(http.StatusOK, "is not the provisional one", "Correct Credit check", provisionalMark)
		b.get(r.path+"/incidents/2").is(http.StatusOK, "to what really came of Check credit", "Review plan 2")
	})
}

func TestATaskWaitsForItsResource(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, clerk, operator := s.stuckOrder(), s.signedIn(accounts.Worker, "warehouse"), s.signedIn(accounts.Operator)
		r.apply(1, cases.PlanRequest{Remedy: recovery.Defer})
		const claim = "Claim: Pick up"
		clerk.get("/tasks").lacks(claim)
		clerk.post(r.path+"/executions", "activity", "pick_up").goesTo("/tasks")
		clerk.get("/tasks").is(http.StatusOK, "You cannot claim that task", "Waits for a free unit of", "/resources?key=packing_bench")
		clerk.get("/resources?key=packing_bench").is(http.StatusOK, "has not been set up")

		save := func(pairs ...string) page {
			return operator.post("/resources", append(pairs, "key", "packing_bench")...)
		}
		save("capacity", "many").is(http.StatusUnprocessableEntity, `id="field-capacity-fault"`)
		save("capacity", "-1").is(http.StatusUnprocessableEntity, `id="field-capacity-fault"`)
		save("capacity", "1").goesTo("/resources")
		operator.get("/resources").is(http.StatusOK, "Unavailable")
		save("capacity", "1", "available", "true").goesTo("/resources")
		clerk.get("/tasks").is(http.StatusOK, claim)

		task := clerk.post(r.path+"/executions", "activity", "pick_up").Header.Get("Location")
		clerk.get("/resources").is(http.StatusOK, "1 of 1 in use", "None free")
		clerk.post(task, "value.packages", "0").is(http.StatusUnprocessableEntity, "must meet its condition", `value="0"`)
	})
}
