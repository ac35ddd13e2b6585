package api_test

import (
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

const key = "Idempotency-Key"

func TestAKeyGetsItsFirstAnswerAgain(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, replica := admin.begin(fixture(t, "claim.yaml"), `{}`), admin.replica()
		for i, request := range [][2]string{
			{"POST /definitions", fixture(t, "claim.yaml")},
			{"POST /definitions", fixture(t, "travel.json")},
			{"POST /cases", `{"definition": "claim"}`},
			{"POST " + path + "/executions", `{"activity": "assess"}`},
			{"POST " + path + "/executions/1/commit", `{"outputs": {"approved": true, "count": 9007199254740993}}`},
			{"POST " + path + "/incidents", `{"reason": "doubt"}`},
			{"POST " + path + "/incidents/1/plans", `{"remedy": "retry"}`},
		} {
			k := strconv.Itoa(i)
			status, first := admin.send(request[0], request[1], key, k)
			again, second := replica.send(request[0], request[1], key, k)
			if status/100 != 2 || again != status || second.String() != first.String() {
				t.Errorf("%s: first %d %v, then %d %v", request[0], status, first, again, second)
			}
			replica.refused("422 idempotency_key_reused", "POST /cases", `{"definition": "claim", "key": "other"}`, key, k)
		}
		admin.ok("GET "+path+"/plans", nil).has(t, "items.*.id", "[1]")
		if n := len(admin.every("/cases?limit=10")); n != 2 {
			t.Errorf("%d cases", n)
		}
	})
}

func TestAKeyIsPerCallerAndForADay(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", fixture(t, "claim.yaml"))
		start := func(c client) string {
			return c.ok("POST /cases", `{"definition": "claim"}`, key, "k").at("id").String()
		}
		admin.refused("404 not_found", "POST /cases", `{"definition": "nope"}`, key, "k") // a refusal does not use the key up
		first := start(admin)
		if start(admin.as(accounts.Worker)) == first {
			t.Error("one caller got another's answer")
		}
		if admin.skew.Store(int64(23 * time.Hour)); start(admin) != first {
			t.Error("the key was forgotten within a day")
		}
		admin.skew.Store(int64(25 * time.Hour))
		if second := start(admin); second == first || start(admin) != second {
			t.Error("after a day the key does not begin anew")
		}
	})
}

func TestRacesHaveOneWinner(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		replicas := []client{admin, admin.replica(), admin.replica()}
		race := func(request, body string, headers ...string) map[string]int {
			var racers sync.WaitGroup
			var mu sync.Mutex
			answers := map[string]int{}
			for i := range 9 {
				racers.Go(func() {
					_, answer := replicas[i%3].send(request, body, headers...)
					mu.Lock()
					defer mu.Unlock()
					answers[answer.at("id").String()+" "+answer.at("code").String()]++
				})
			}
			racers.Wait()
			return answers
		}
		path := admin.begin(fixture(t, "claim.yaml"), `{}`)
		if got := race("POST "+path+"/executions", `{"activity": "assess"}`); got["1 null"] != 1 || got["null not_ready"] != 8 {
			t.Errorf("starts: %v", got)
		}
		if got := race("POST "+path+"/executions/1/commit", `{"outputs": {"approved": true}}`, key, "c"); got[path[len("/cases/"):]+" null"] != 9 {
			t.Errorf("commits with one key: %v", got)
		}
		if got := race("POST /cases", `{"definition": "claim"}`, key, "s"); len(got) != 1 || len(admin.every("/cases?limit=10")) != 2 {
			t.Errorf("cases with one key: %v", got)
		}
		race("POST /definitions", fixture(t, "travel.json"))
		admin.ok("GET /definitions/travel", nil).has(t, "version", "1")
	})
}
