package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// ticket is a case whose rules have run.
func (s *site) ticket(fields string) run {
	r := s.begin(s.defineFile("testdata/helpdesk.yaml"), fields)
	s.check(s.Automation.Wake(s.t.Context(), r.id))
	return r
}

func TestNotificationsReachTheirAudienceUntilDismissed(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, clerk, operator, viewer := s.ticket(`{"topic": "Fire"}`), s.signedIn(accounts.Worker, "field"), s.signedIn(accounts.Operator), s.signedIn(accounts.Viewer)
		const announced, escalated = "New ticket: Fire", "Escalated"
		clerk.get("/tasks").is(http.StatusOK, announced)
		clerk.get("/notifications?show=all").lacks(escalated)
		operator.get("/incidents").is(http.StatusOK, escalated)
		operator.get("/incidents").lacks(announced)
		viewer.get("/notifications?show=all").is(http.StatusOK, announced, escalated)
		viewer.get("/notifications?show=all").lacks("/dismiss")

		clerk.post(r.path + "/notifications/2/dismiss").is(http.StatusNotFound)
		clerk.post(r.path+"/notifications/1/dismiss", "back", "/tasks").goesTo("/tasks")
		clerk.get("/tasks").lacks(announced)
		clerk.get("/notifications?show=all").is(http.StatusOK, announced, "Dismissed by worker")
		operator.post(r.path+"/notifications/2/dismiss", "back", "/elsewhere").goesTo("/notifications")
		operator.get("/notifications").is(http.StatusOK, "No notifications")
	})
}

func TestAnAssigneeOutsideTheGroupFinishesTheTask(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.ticket(`{"topic": "Fire"}`), s.signedIn(accounts.Worker)
		b.get("/tasks").is(http.StatusOK, "Continue: Answer the ticket")
		b.get(r.path+"/executions/1").is(http.StatusOK, "Your answers")
		b.post(r.path + "/executions/1").goesTo("/tasks")
		s.signedIn(accounts.Viewer).get(r.path).is(http.StatusOK, "Completed", "The rule “escalate” gave Answer the ticket to worker.")
	})
}

func TestADefinitionShowsItsRulesAndTheirErrors(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b := s.signedIn(accounts.Viewer)
		s.ticket(`{}`)
		for range 3 {
			s.ticket(`{"topic": "Ink"}`)
		}
		b.get("/definitions/helpdesk").is(http.StatusOK, "When the case is started", "Notifies field", "1 of the last 4 failed", "gives no text", "It has not fired yet")
		failed := b.get("/definitions/helpdesk/firings?rule=announce&status=failed")
		failed.is(http.StatusOK, "gives no text")
		failed.lacks(">Fired<")

		b.get("/definitions/"+s.defineFile("../../examples/car-rental.yaml")).is(http.StatusOK,
			"30m after “Prepare the documents” starts", "On a schedule, in Europe/Rome", "Each other open case of",
			"Proposes a plan to cancel the case, and approves it", "Opens an incident that suspects Pick-up", "Sets “Return” to")
	})
}

func TestADefinitionWithNoFlows(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b, path := s.signedIn(accounts.Viewer), "/definitions/"+s.defineFile("../../examples/order.yaml")
		b.get(path).is(http.StatusOK, "Write the invoice leads to Ship (by policy) and Close the order.", ">Hard<", ">Soft<",
			"packages &gt; 0", "/resources?key=packing_bench", "Whoever did Receive the order", "Credit check is taken to be")
		b.get(path+"?a=receive_order&b=check_credit").is(http.StatusOK, "Check credit reads only what Receive the order writes.", "Type 9", "In common: Payment details")
		b.get(path+"?a=ship&b=nothing").is(http.StatusNotFound, "no activity")
	})
}

func TestADefinitionMayBeNamedImport(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.define([]byte("{key: import, name: Clear customs, activities: [{key: declare}]}"))
		b := s.signedIn(accounts.Admin)
		b.get("/definitions/import").is(http.StatusOK, "<h1>Clear customs</h1>")
		b.get("/definitions/import/firings").is(http.StatusOK, "Clear customs")
		b.get("/definitions/import/bpmn").is(http.StatusOK, `type="file"`)
	})
}
