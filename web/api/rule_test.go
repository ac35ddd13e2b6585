package api_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

// ruled is the claim process, with one pair of eyes and some rules.
func ruled(t *testing.T, rules string) string {
	return strings.Replace(fixture(t, "claim.yaml"), "four_eyes", "single", 1) + "rules: [" + rules + "]"
}

func TestARuleRetriesThreeTimesAndThenLeavesItToAPerson(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(ruled(t, `{key: again, trigger: {aborted: pay, code: network}, when: incident.attempt < 3, do: [{recover: retry, apply: true}]},
			{key: advise, trigger: {aborted: pay}, do: [{recover: best, apply: true}], priority: -1}`), `{"amount": 1}`)
		admin.run(path, "assess", `{"approved": true}`)
		for _, status := range []string{"active", "active", "halted"} {
			admin.ok("POST "+admin.start(path, "pay")+"/abort", `{"reason": "down", "code": "network.timeout"}`)
			admin.settle()
			admin.ok("GET "+path, nil).has(t, "status", status)
		}
		admin.ok("GET "+path+"/plans", nil).has(t, "items.*.remedy", `["retry","retry","rollback"]`, "items.*.status", `["applied","applied","proposed"]`)
	})
}

func TestARuleThatFailsDoesNothingAndBlocksNothing(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(ruled(t, `{key: low, trigger: {committed: assess}, unless: count > 1, do: [{set: {secret: '"low"'}}]},
			{key: bad, trigger: {committed: assess}, do: [{set: {receipt: '"x"'}}, {set: {count: amount / 2}}], priority: 2},
			{key: high, trigger: {case: started}, do: [{set: {extra: '{"n": amount}'}}]}`), `{"amount": 5}`)
		admin.run(path, "assess", `{"approved": true}`).has(t, "ready", `["pay"]`)
		admin.settle()
		admin.ok("GET "+path, nil).has(t, "fields.secret", "low", "fields.receipt", "null", "fields.extra", `{"n":5}`)
		admin.ok("GET /firings?definition=claim&status=failed", nil).
			has(t, "items.*.rule", `["bad"]`, "items.0.error", `“count” must be a whole number, not "2.5".`)
	})
}

func TestARuleForTheCasesOfAnotherDefinition(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		var trips []string
		for _, who := range []string{"A", "B"} {
			trips = append(trips, admin.begin(fixture(t, "travel.json"), fmt.Sprintf(`{"principal": %q}`, who)))
		}
		definition := ruled(t, `{key: stop, trigger: {case: started}, for: {definition: travel, where: other.principal == secret && other.date == null},
			do: [{abort: choose_date, reason: There is a claim.}]}`)
		admin.begin(definition, `{"secret": "A"}`)
		admin.settle()
		admin.run(trips[1], "choose_date", `{"date": "2027-03-01"}`) // which outdates the copy of its document
		admin.begin(definition, `{"secret": "B"}`)
		admin.settle()
		admin.ok("GET /incidents", nil).has(t, "items.*.case", fmt.Sprintf("[%q]", trips[0][len("/cases/"):]))
	})
}

func TestATimerOutlivesItsServerAndFiresOnceAmongReplicas(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		// The server that sets the timer never works a job, as if it had been killed.
		path := admin.begin(ruled(t, `{key: due, trigger: {after: 300ms, since: {case: started}}, do: [{start_case: travel}, {notify: operator}]}`), `{}`)
		admin.ok("POST /definitions", fixture(t, "travel.json"))
		first, second := admin.replica(), admin.replica()
		inbox := first.listen("notification")
		second.working()
		inbox().has(t, "data.rule", "due")

		admin.skew.Store(int64(time.Hour))
		racing := admin.begin(ruled(t, `{key: now, trigger: {case: started}, do: [{start_case: travel}, {notify: operator}]}`), `{}`)
		var racers sync.WaitGroup
		for _, c := range []client{admin, first, second} {
			for _, id := range []string{path, racing} {
				racers.Go(func() {
					if err := c.Automation.Wake(t.Context(), id[len("/cases/"):]); err != nil {
						t.Error(err)
					}
				})
			}
		}
		racers.Wait()
		admin.ok("GET /notifications", nil).has(t, "items.*.rule", `["now","due"]`)
		admin.ok("GET /cases?definition=travel", nil).has(t, "items.*.status", `["active","active"]`)
	})
}

func TestJobsThatRunSeveralTimesAtOnceHaveOneEffect(t *testing.T) {
	withTrips(t, func(t *testing.T, admin client) {
		definition := ruled(t, `{key: fee, trigger: {signal: fee}, do: [{set: {amount: amount + 1}}]},
			{key: share, trigger: {modified: amount}, for: {definition: claim}, do: [{set: {count: other.count + 1}}, {start_case: travel}]}`)
		var paths []string
		for range 3 {
			paths = append(paths, admin.begin(definition, `{"amount": 10, "count": 0}`))
		}
		signal := admin.ok("POST /signals", `{"name": "fee"}`).at("id").String()
		var racers sync.WaitGroup
		for _, c := range []client{admin, admin.replica(), admin.replica()} {
			racers.Go(func() {
				err := c.Automation.Spread(t.Context(), signal)
				for _, path := range paths {
					err = errors.Join(err, c.Automation.Wake(t.Context(), path[len("/cases/"):]))
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		admin.settle()
		for _, path := range paths {
			admin.ok("GET "+path, nil).has(t, "fields.amount", "11", "fields.count", "2")
		}
		expect(t, admin.trips(), "6")
	})
}

func TestPrecedents(t *testing.T) {
	const care = `{key: care, similarity: {age: 1, risk: 50},
		fields: [{key: age, type: integer}, {key: risk, type: choice, options: [cardiovascular.intravenous, cardiovascular.murmur]}],
		activities: [{key: admit, reads: [], writes: [age, risk]}, {key: treat, reads: [age, risk], writes: []}],
		flows: [{from: start, to: admit}, {from: admit, to: treat}, {from: treat, to: end}]}`
	each(t, func(t *testing.T, admin client) {
		fail := func(age int, risk, remedy string) string {
			path := admin.begin(care, `{}`)
			admin.run(path, "admit", fmt.Sprintf(`{"age": %d, "risk": "cardiovascular.%s"}`, age, risk))
			admin.ok("POST "+admin.start(path, "treat")+"/abort", `{"reason": "no bed"}`)
			if remedy != "" {
				admin.ok("POST "+path+"/incidents/1/plans", remedy)
				admin.ok("POST "+path+"/plans/1/approve", `{"note": "as usual"}`)
			}
			return path
		}
		younger, murmur := fail(9, "intravenous", `{"remedy": "rollback", "point": 1}`), fail(15, "murmur", `{"remedy": "retry"}`)
		admin.run(murmur, "treat", `{}`)
		precedents := "GET " + fail(15, "intravenous", "") + "/incidents/1/precedents"
		admin.ok(precedents, nil).has(t, "items.*.distance", "[36,50]", "items.*.outcome", `["pending","committed"]`,
			"items.*.point_activity", `["admit",null]`, "items.0.note", "as usual", "items.0.reuse", `{"point":1,"remedy":"rollback"}`,
			"items.0.differences", `[{"distance":36,"field":"age","incident":15,"precedent":9}]`)

		admin.ok("POST "+murmur+"/incidents/1/annotation", `{"annotation": "a bed came free"}`)
		admin.ok("POST "+younger+"/incidents/1/annotation", `{"retired": true}`)
		admin.ok(precedents, nil).has(t, "items.*.annotation", `["a bed came free"]`)
	})
}
