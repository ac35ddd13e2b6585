package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// invoice starts a case of payables.yaml, with more lines in its definition, and takes it up to its posting.
func (c client) invoice(more string) string {
	c.t.Helper()
	path := c.begin(fixture(c.t, "payables.yaml")+more, `{}`)
	c.run(path, "enter", `{"iban": "DE1", "amount": 600}`)
	c.run(path, "convert", `{"euros": 550}`)
	return path
}

func (c client) failWith(path, activity, code string) doc {
	c.t.Helper()
	return c.ok("POST "+c.start(path, activity)+"/abort", object{"reason": "It failed.", "code": code})
}

// remedy proposes a plan for an incident, and approves it.
func (c client) remedy(path string, incident doc, request string) {
	c.t.Helper()
	plan := c.ok("POST "+path+"/incidents/"+incident.at("id").String()+"/plans", request)
	c.ok("POST "+path+"/plans/"+plan.at("id").String()+"/approve", `{"accept_irreversible": true, "note": "Checked."}`)
}

func TestAnOutageIsRetriedThreeTimes(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.invoice("")
		for range 3 {
			incident := admin.failWith(path, "post", "HTTP-503").has(t, "advice.*.remedy", `["retry","rollback"]`)
			admin.remedy(path, incident, `{"remedy": "retry"}`)
		}
		admin.failWith(path, "post", "HTTP-503").has(t, "advice.*.remedy", `["rollback"]`, "advice.0.point", "2")
		admin.ok("GET "+path+"/incidents/1", nil).has(t, "advice", "[]")

		path = admin.invoice("transient: [ledger.locked]")
		admin.failWith(path, "post", "ledger.locked.batch").has(t, "advice.0.remedy", "retry")
		admin.failWith(admin.invoice("transient: []"), "post", "timeout").has(t, "advice.0.remedy", "rollback")
	})
}

func TestAdviceNeverPaysTwice(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		posted := func() string {
			path := admin.invoice("")
			admin.run(path, "post", `{}`)
			return path
		}
		const timeout = `{"reason": "No answer.", "code": "timeout", "effect_unknown": true}`
		admin.ok("POST "+admin.start(posted(), "pay")+"/abort", timeout).
			has(t, "advice.*.remedy", `["skip","retry"]`, "advice.0.fields", `["reference"]`)

		// A payment goes through although a plan has interrupted it, and its redo is then given up.
		path := posted()
		interrupted := admin.start(path, "pay")
		report := admin.ok("POST "+path+"/incidents", `{"reason": "Mistyped.", "suspects": ["iban"]}`).
			has(t, "advice.*.remedy", `["correct","rollback"]`, "advice.0.fields", `["iban"]`, "advice.1.point", "1")
		admin.remedy(path, report, `{"remedy": "correct", "fields": {"iban": "DE2"}}`)
		admin.ok("POST "+interrupted+"/commit", `{"outputs": {"reference": "R1"}}`)
		late := admin.ok("GET "+path+"/incidents/2", nil).has(t, "code", "backstitch.late_commit", "advice", "[]")
		admin.remedy(path, late, `{"remedy": "retry"}`)
		admin.failWith(path, "pay", "http.503").has(t, "advice.*.remedy", `["skip","retry"]`)
	})
}

func TestAdviceFollowsPrecedents(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		// retried returns a case whose posting met a closed period, and was tried again.
		retried := func() string {
			path := admin.invoice("")
			admin.remedy(path, admin.failWith(path, "post", "period_closed"), `{"remedy": "retry"}`)
			return path
		}
		open := admin.invoice("")
		admin.failWith(open, "post", "period_closed")
		expectFirst := func(remedy string) doc {
			t.Helper()
			return admin.ok("GET "+open+"/incidents/1", nil).has(t, "advice.0.remedy", remedy)
		}

		first, second := retried(), retried()
		admin.run(first, "post", `{}`)
		expectFirst("rollback") // the second is still pending
		admin.run(second, "post", `{}`)
		expectFirst("retry").
			has(t, "advice.0.reason", "Try Post to ledger again, which worked 2 times out of 2 for this problem.")
		admin.failWith(admin.invoice(""), "post", "rejected").has(t, "advice.0.remedy", "rollback")
		admin.failWith(first, "pay", "period_closed").has(t, "advice.0.remedy", "rollback")

		admin.failWith(retried(), "post", "period_closed").has(t, "advice.*.remedy", `["rollback"]`) // it has just failed
		expectFirst("retry")
		failed := retried()
		admin.failWith(failed, "post", "period_closed")
		expectFirst("rollback") // two of four are not most
		admin.ok("POST "+failed+"/incidents/1/annotation", `{"retired": true}`)
		expectFirst("retry")

		arrived := make(chan []byte, 1)
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			arrived <- body
		}))
		t.Cleanup(receiver.Close)
		admin.working().ok("POST /webhooks", object{"url": receiver.URL, "types": []string{"incident.opened"}})
		admin.as(accounts.Worker).failWith(admin.invoice(""), "post", "period_closed").has(t, "advice", "[]")
		parse(t, <-arrived).has(t, "data.advice.0.remedy", "retry")
	})
}

func TestAdviceOnAStuckGateway(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		guarded := strings.Replace(fixture(t, "payables.yaml"), "{from: enter, to: convert}",
			"{from: enter, to: convert, when: amount > 0}", 1)
		path := admin.begin(guarded, `{}`)
		admin.run(path, "enter", `{"iban": "DE1", "amount": -600}`)
		admin.ok("GET "+path+"/incidents/1", nil).
			has(t, "code", "backstitch.no_flow", "advice.*.remedy", `["correct","rollback"]`, "advice.0.fields", `["amount"]`)

		// A caller's code means nothing, and there is nothing else to go on.
		admin.ok("POST "+path+"/incidents", `{"reason": "Stuck?", "code": "backstitch.deadlock"}`).has(t, "advice", "[]")
	})
}

func TestAdviceWhileAPaymentIsSetAside(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.invoice("")
		admin.run(path, "post", `{}`)
		admin.run(path, "pay", `{"reference": "R1"}`)
		report := admin.ok("POST "+path+"/incidents", `{"reason": "It looks odd."}`)
		admin.remedy(path, report, `{"remedy": "rollback", "point": 1, "undo": "if_changed"}`)

		outage := admin.failWith(path, "enter", "timeout").has(t, "advice.*.remedy", `["retry"]`)
		admin.remedy(path, outage, `{"remedy": "retry"}`)
		admin.run(path, "enter", `{"iban": "DE7", "amount": 600}`)
		admin.ok("GET "+path+"/incidents/3", nil).has(t, "code", "backstitch.inputs_changed",
			"changes", `[{"after":"DE7","before":"DE1","field":"iban"}]`,
			"advice.*.remedy", `["correct","rollback","retry"]`, "advice.0.fields", `["iban"]`, "advice.1.point", "6")

		const back = `{"remedy": "correct", "fields": {"iban": "DE1"}, "undo": "if_changed"}`
		plan := admin.ok("POST "+path+"/incidents/3/plans", back).has(t, "feasible", "true", "redo", "[]")
		admin.ok("POST "+path+"/plans/"+plan.at("id").String()+"/approve", `{}`)
		admin.ok("GET "+path, nil).has(t, "status", "completed", "fields.reference", "R1")
	})
}
