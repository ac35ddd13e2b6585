package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func TestExecutionsAndVersionsNameEachPersonsPart(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, operator := s.invoice(), s.signedIn(accounts.Operator)
		form := s.signedIn(accounts.Worker, "clerks").startTask(r, "enter")
		_, err := s.Cases.Commit(t.Context(), boss, r.id, 2, s.input(`{"net": "5"}`))
		s.check(err)
		operator.get(form).is(http.StatusOK, "by worker", "by boss")

		r.report("net")
		_, err = s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{Remedy: recovery.Correct, Fields: s.input(`{"net": "6"}`)})
		s.check(err)
		operator.post(r.path + "/plans/1").goesTo(r.path + "/plans/1")
		operator.get(r.path+"/versions/4").is(http.StatusOK, "operator (values by boss)", "plan 1")
	})
}

func TestAPlanThatIsMadeAgainKeepsTheTypedNote(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r := s.invoice()
		r.report("supplier")
		_, err := s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{Remedy: recovery.Rollback, Point: 1})
		s.check(err)
		again := s.signedIn(accounts.Operator).post(r.path+"/plans/1/again", "note", "As agreed", "message", "Once more")
		again.is(http.StatusOK, "Plan 2 of", "As agreed", "Once more")
	})
}

func TestABatchWhoseCasesHaveAllChangedAwaitsNobody(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, operator := s.invoice(), s.signedIn(accounts.Operator)
		r.fail("enter")
		_, err := s.Batches.Propose(t.Context(), boss, batches.BatchRequest{Remedy: recovery.Retry, Incidents: &batches.IncidentSelection{}})
		s.check(err)
		operator.get("/incidents").is(http.StatusOK, "Awaiting your approval")
		r.apply(1, cases.PlanRequest{Remedy: recovery.Retry})
		operator.get("/incidents").lacks("Awaiting your approval")
	})
}
