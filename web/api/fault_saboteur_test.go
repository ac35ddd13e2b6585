package api_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// saboteur stands between a test and its server. It sends each command with its
// first statement failing, then its second, and so on up to its commit. Then it
// loses the commit's reply, and repeats the command, as a client would. Each statement
// of the repeat fails in turn too, which reaches whatever comes after the commit.
// The test gets only the last answer, and should notice nothing.
type saboteur struct {
	storetest.Faults
	database storetest.Raw
	// survived has the requests that have been through all of that.
	survived []string
}

func (s *saboteur) send(c client, request string, body any, headers []string) (status int, answer doc) {
	c.t.Helper()
	if !slices.Contains(headers, key) {
		headers = append(headers, key, rand.Text())
	}
	c.saboteur = nil
	try := func() { status, answer = c.send(request, body, headers...) }

	before := s.database.Tables()
	for n, fault := 1, storetest.FailedQuery; fault == storetest.FailedQuery; n++ {
		s.FailNth(n)
		try()
		if fault = s.Disarm(); fault == storetest.NoFault {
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
	if fault := s.Disarm(); fault != storetest.LostCommitAck {
		c.t.Errorf("%s came to its commit only once, and then the answer is %d %.200v", request, status, answer)
	}
	before = s.database.Tables()
	answers := map[string]bool{}
	for trial := range s.InTurn() {
		if trial.Run(try); status < http.StatusInternalServerError {
			answers[fmt.Sprint(status, " ", answer)] = true
		}
	}
	if len(answers) != 1 {
		c.t.Errorf("%s again: the answers are %.500v", request, answers)
	}
	s.expectUnchanged(c.t, request+" again", before, "receipts") // a request that is safe to repeat gets its receipt afterwards
	s.survived = append(s.survived, request)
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
		s := &saboteur{database: storetest.OpenRaw(t, admin.storage)}
		admin.storage.Intercept, admin.saboteur = s.Intercept, s
		admin = admin.replica()
		admin.ok("POST /webhooks", object{"url": sink(t), "types": []string{"compensation.requested", "plan.applied"}})
		test(t, admin)
		if len(s.survived) < 2 {
			t.Errorf("only %q met the faults", s.survived)
		}
	})
}
