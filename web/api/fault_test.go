package api_test

import (
	"crypto/rand"
	"net/http"
	"slices"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// saboteur stands between a test and its server. It sends each command with its
// first statement failing, then its second, and so on up to its commit. Then it
// loses the commit's reply, and sends the command once more, as a client would.
// The test gets only that last answer, and should notice nothing.
type saboteur struct {
	storetest.Faults
	database storetest.Raw
	struck   map[storetest.Fault]int
}

func (s *saboteur) send(c client, request string, body any, headers []string) (int, doc) {
	c.t.Helper()
	if !slices.Contains(headers, key) {
		headers = append(headers, key, rand.Text())
	}
	c.saboteur = nil
	try := func() (storetest.Fault, int, doc) {
		status, answer := c.send(request, body, headers...)
		fault := s.Disarm()
		s.struck[fault]++
		return fault, status, answer
	}

	before := s.database.Tables()
	for n, fault := 1, storetest.FailedQuery; fault == storetest.FailedQuery; n++ {
		s.FailNth(n)
		var status int
		var answer doc
		if fault, status, answer = try(); fault == storetest.NoFault {
			return status, answer
		}
		if status < http.StatusInternalServerError {
			c.t.Errorf("%s: %s (number %d), and the answer is %d %.200v", request, fault, n, status, answer)
			return status, answer
		}
	}
	s.expectUnchanged(c.t, request, before)
	s.LoseNextAck()
	try()
	before = s.database.Tables()
	_, status, answer := try()
	s.expectUnchanged(c.t, request+" again", before, "receipts") // a request that is safe to repeat gets its receipt afterwards
	return status, answer
}

func (s *saboteur) expectUnchanged(t *testing.T, request string, before map[string][]string, except ...string) {
	t.Helper()
	for table, rows := range s.database.Tables() {
		if !slices.Equal(rows, before[table]) && !slices.Contains(except, table) {
			t.Errorf("%s changed the table %s", request, table)
		}
	}
}

// sabotaged is [each] with a saboteur, and with a webhook, so that commands queue deliveries too.
func sabotaged(t *testing.T, test func(t *testing.T, admin client)) {
	each(t, func(t *testing.T, admin client) {
		s := &saboteur{database: storetest.OpenRaw(t, admin.storage), struck: map[storetest.Fault]int{}}
		admin.storage.Intercept, admin.saboteur = s.Intercept, s
		admin = admin.replica()
		admin.ok("POST /webhooks", `{"url": "http://127.0.0.1:9/", "types": ["compensation.requested", "plan.applied"]}`) // no job is worked
		test(t, admin)
		if s.struck[storetest.LostCommitAck] == 0 || s.struck[storetest.FailedQuery] == 0 {
			t.Errorf("some fault never struck: %v", s.struck)
		}
	})
}

func TestEveryStatementFailsInTheScenarios(t *testing.T) {
	for _, name := range scenarios(t) {
		t.Run(name, func(t *testing.T) {
			sabotaged(t, func(t *testing.T, admin client) { playScenario(t, name, admin) })
		})
	}
}

func TestEveryStatementOfAnEnginesEventsFails(t *testing.T) {
	sabotaged(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "travel.json"))
		e.book(7)
		e.abort("book_tickets").has(t, "incident", "1")
		e.mend(admin, `{"remedy": "rollback", "point": 4}`)
		e.resume("from_point")
		e.commit("choose_amusement#2", `{"amusement": "Sailing"}`)
		e.commit("confirm#2", `{}`)
		e.ask("book_flight#2").has(t, "action", "reuse")
		for _, run := range []string{"book_hotel#2", "book_tickets#2", "audit#2"} {
			e.commit(run, `{}`)
		}
		e.tell("case.completed", "")
		e.look("status", "completed", "deviations", "null")
	})
}

func TestEveryStatementOfTheOtherCommandsFails(t *testing.T) {
	sabotaged(t, func(t *testing.T, admin client) {
		path, staff := deferred(t, admin, `{"remedy": "defer"}`)
		staff.ok("POST "+path+"/executions/2/confirm", `{"outputs": {"credit": "pass"}}`)
		staff.ok("POST "+staff.start(path, "ship")+"/release", nil)
		admin.ok("POST "+path+"/incidents", `{"reason": "in doubt"}`)
		admin.ok("POST "+path+"/incidents/2/plans", `{"remedy": "retry"}`)
		admin.ok("POST "+path+"/plans/2/reject", `{"note": "no"}`)
		admin.ok("POST "+path+"/incidents/1/annotation", `{"annotation": "It worked."}`)

		admin.halted(shop, "net")
		for _, decision := range []string{"reject", "approve"} {
			batch, _ := admin.proposeBatch(`{"incidents": {"definition": "shop"}, "remedy": "retry"}`)
			admin.ok("POST "+batch+"/"+decision, `{"note": "decided"}`)
		}
		erased := admin.halted(shop, "declined")
		admin.ok("POST "+erased+"/incidents/1/plans", `{"remedy": "cancel"}`)
		admin.ok("POST "+erased+"/plans/1/approve", nil)
		admin.ok("POST "+erased+"/erase", nil).has(t, "fields", "{}")
		admin.ok("POST /signals", `{"name": "storm"}`)
		admin.ok("POST /definitions/import", example(t, "invoice.bpmn"))
		admin.ok("POST /deliveries/"+admin.ok("GET /deliveries", nil).at("items.0.id").String()+"/resend", nil)
	})
}
