package api_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// ordered starts an order, and returns its path and someone other than the one who received it.
func ordered(t *testing.T, admin client) (string, client) {
	admin.ok("PUT /resources/packing_bench", `{"capacity": 2}`)
	path := admin.begin(example(t, "order.yaml"), `{}`)
	admin.run(path, "receive_order", `{"items": "lamp", "payment": "card", "address": "Dock 4"}`).has(t, "ready", `["check_credit","choose_carrier"]`)
	return path, admin.as(accounts.Engine)
}

// deferred takes an order as far as it goes on a guessed credit check, which is execution 2.
func deferred(t *testing.T, admin client, request string) (string, client) {
	path, staff := ordered(t, admin)
	staff.ok("POST "+staff.start(path, "check_credit")+"/abort", `{"reason": "the bureau is down"}`)
	admin.ok("POST "+path+"/incidents/1/plans", request).has(t, "changes.*.after", `["pass"]`)
	admin.ok("POST "+path+"/plans/1/approve", nil)
	staff.run(path, "choose_carrier", `{"carrier": "Post"}`)
	staff.run(path, "pick_up", `{"packages": 1}`)
	staff.run(path, "write_invoice", `{"invoice": "I-1"}`).has(t, "status", "active", "ready", "[]", "unconfirmed", "[2]")
	staff.refused("409 not_ready", "POST "+path+"/executions", `{"activity": "ship"}`)
	admin.ok("GET /tasks?kind=barred", nil).has(t, "items.*.activity", `["ship"]`)
	admin.ok("GET "+path+"/executions/5", nil).has(t, "provisional_fields", `["packages","invoice"]`)
	admin.ok("GET "+path+"/executions/3", nil).has(t, "provisional_fields", "null")
	return path, staff
}

func TestADeferralConfirmedAsGuessedRepeatsNothing(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, staff := deferred(t, admin, `{"remedy": "defer"}`)
		admin.refused("403 separation_of_duties", "POST "+path+"/executions/2/confirm", `{"outputs": {"credit": "pass"}}`)
		staff.refused("409 not_provisional", "POST "+path+"/executions/3/confirm", `{}`)
		staff.ok("POST "+path+"/executions/2/confirm", `{"outputs": {"credit": "pass"}}`).has(t, "ready", `["ship"]`, "provisional", "null")
		staff.refused("409 not_provisional", "POST "+path+"/executions/2/confirm", `{"outputs": {"credit": "fail"}}`)
		staff.run(path, "ship", `{"tracking": "T"}`)
		staff.run(path, "close_order", `{}`).has(t, "status", "completed")
		admin.ok("GET "+path+"/executions", nil).has(t, "items.*.redo_of", "[null,null,null,null,null,null,null]")
	})
}

func TestADeferralConfirmedOtherwiseUndoesOnlyWhatRestedOnIt(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, staff := deferred(t, admin, `{"remedy": "defer", "fields": {"credit": "pass"}}`)
		staff.ok("POST "+path+"/executions/2/confirm", `{"outputs": {"credit": "fail"}}`).has(t, "status", "halted")
		admin.replica().ok("POST "+path+"/plans/2/approve", nil).has(t, "remedy", "correct", "fields", `{"credit":"fail"}`,
			"undo.*.activity", `["write_invoice","pick_up"]`, "keep.*.activity", `["receive_order","check_credit","choose_carrier"]`)
		staff.ok("POST "+path+"/executions/4/compensation", `{"result": "done"}`).has(t, "ready", `["cancel_order"]`, "provisional", "null")
		staff.run(path, "cancel_order", `{"cancellation": "no credit"}`).has(t, "status", "completed", "fields.tracking", "null", "fields.carrier", "Post")
	})
}

func TestADeferralPastItsDeadline(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, staff := deferred(t, admin, fmt.Sprintf(`{"remedy": "defer", "deadline": %q}`, time.Now().Add(time.Hour).Format(time.RFC3339)))
		admin.settle()
		admin.ok("GET "+path, nil).has(t, "status", "active")
		admin.skew.Store(int64(2 * time.Hour))
		admin.settle()
		admin.ok("GET /incidents?status=open", nil).has(t, "items.*.code", `["backstitch.overdue"]`, "items.0.activity", "check_credit")
		admin.ok("GET "+path+"/incidents/2", nil).has(t, "advice.*.remedy", `["rollback","retry"]`, "advice.0.point", "2")
		staff.ok("POST "+path+"/executions/2/confirm", `{"outputs": {"credit": "pass"}}`).has(t, "ready", `["ship"]`)
	})
}

func TestARuleDefersAndTheCaseCannotCompleteMeanwhile(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(ruled(t, `{key: later, trigger: {aborted: pay}, do: [{recover: defer, fields: {receipt: '"?"'}, within: 2d, apply: true}]}`), `{}`)
		admin.run(path, "assess", `{"approved": true}`)
		admin.ok("POST "+admin.start(path, "pay")+"/abort", `{"reason": "down"}`)
		admin.settle()
		admin.ok("GET "+path, nil).has(t, "status", "active", "provisional", `["receipt"]`)
		admin.ok("POST "+path+"/executions/2/confirm", `{"outputs": {"receipt": "R1"}}`)
		admin.ok("POST "+path+"/plans/2/approve", nil).has(t, "redo", "[]")
		admin.ok("GET "+path, nil).has(t, "status", "completed", "fields.receipt", "R1")
		admin.ok("GET "+path+"/versions", nil).has(t, "items.*.provisional", `[null,null,["receipt"],null]`)
	})
}

func TestEnsureAndSeparationOfDuties(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, staff := ordered(t, admin)
		admin.refused("403 separation_of_duties", "POST "+path+"/executions", `{"activity": "check_credit"}`)
		check := staff.start(path, "check_credit")
		admin.refused("403 separation_of_duties", "POST "+check+"/commit", `{"outputs": {"credit": "pass"}}`)
		staff.ok("POST "+check+"/commit", `{"outputs": {"credit": "pass"}}`)
		staff.refused("422 ensure_failed", "POST "+staff.start(path, "pick_up")+"/commit", `{"outputs": {"packages": 0}}`)
		admin.ok("GET /definitions/order/relations?a=pick_up&b=write_invoice", nil).has(t, "items.*.type", "[1,4,8]")
		admin.ok("GET /definitions/order/relations?a=check_credit&b=cancel_order", nil).has(t, "items.*.type", "[2,3,4,7]")
	})
}

const meeting = `{key: meeting, fields: [{key: topic, type: text}],
	activities: [{key: meet, reads: [topic], writes: [], needs: [room, projector]}]}`

func TestAUnitComesBackHoweverItsExecutionEnds(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		waiting := admin.begin(meeting, `{"topic": "a"}`)
		admin.refused("409 resource_busy", "POST "+waiting+"/executions", `{"activity": "meet"}`)
		admin.ok("PUT /resources/room", `{}`).has(t, "capacity", "1", "available", "true")
		admin.ok("PUT /resources/projector", `{"capacity": 5, "available": false}`)
		admin.ok("GET /tasks", nil).has(t, "items.0.waiting_for", `["projector"]`)
		admin.ok("PUT /resources/projector", `{"available": true}`).has(t, "capacity", "5")

		plan := func(request string) func(path string) {
			return func(path string) {
				admin.ok("POST "+path+"/incidents", `{"reason": "doubt"}`)
				admin.ok("POST "+path+"/incidents/1/plans", request)
				admin.ok("POST "+path+"/plans/1/approve", nil)
			}
		}
		for _, end := range []func(path string){
			func(path string) { admin.ok("POST "+path+"/executions/1/commit", nil) },
			func(path string) { admin.ok("POST "+path+"/executions/1/abort", `{"reason": "noise"}`) },
			func(path string) { admin.ok("POST "+path+"/executions/1/release", nil) },
			plan(`{"remedy": "cancel"}`), plan(`{"remedy": "correct", "fields": {"topic": "c"}}`),
		} {
			path := admin.begin(meeting, `{"topic": "b"}`)
			admin.start(path, "meet")
			admin.refused("409 resource_busy", "POST "+waiting+"/executions", `{"activity": "meet"}`)
			end(path)
			admin.ok("GET /resources", nil).has(t, "items.*.in_use", "[0,0]")
		}

		e := admin.engine(meeting)
		e.tell("case.started", `"fields": {"topic": "d"}`)
		held := admin.start(waiting, "meet")
		e.expect("meet=wait")
		admin.ok("POST "+held+"/commit", nil)
		e.expect("meet=run")
	})
}

func TestReplicasNeverHandOutTheLastUnitTwice(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("PUT /resources/room", `{"capacity": 2}`)
		admin.ok("PUT /resources/projector", `{"capacity": 9}`)
		replicas, gun := []client{admin, admin.replica(), admin.replica()}, make(chan struct{})
		var racers sync.WaitGroup
		for i := range 12 {
			path := replicas[i%3].begin(meeting, `{"topic": "a"}`)
			racers.Go(func() {
				<-gun
				if status, answer := replicas[i%3].send("POST "+path+"/executions", `{"activity": "meet"}`); status != 201 {
					answer.has(t, "code", "resource_busy")
				}
			})
		}
		close(gun)
		racers.Wait()
		admin.ok("GET /resources", nil).has(t, "items.*.in_use", "[2,2]")
		admin.ok("GET /tasks?status=started", nil).has(t, "items.*.execution", "[1,1]")
	})
}

func TestAUnitFollowsAReassignmentAndOutlastsNoEngine(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("PUT /resources/room", `{}`)
		admin.ok("PUT /resources/projector", `{}`)
		inUse := func(want string) {
			t.Helper()
			admin.ok("GET /resources", nil).has(t, "items.*.in_use", want)
		}
		path := admin.begin(strings.TrimSuffix(meeting, "}")+`, rules: [{key: pass, trigger: {signal: pass}, do: [{reassign: meet, to: '"eve"'}]},
			{key: stop, trigger: {signal: stop}, do: [{abort: meet}]}]}`, `{"topic": "a"}`)
		admin.start(path, "meet")
		admin.ok("PUT /resources/room", `{"available": false}`)
		admin.signal("pass", "null")
		admin.ok("GET /tasks", nil).has(t, "items.*.assignee", `["eve"]`)
		inUse("[1,1]")
		admin.signal("stop", "null")
		inUse("[0,0]")

		admin.ok("PUT /resources/room", `{"available": true}`)
		for _, end := range []string{"case.completed", "case.cancelled"} {
			e := admin.engine(meeting)
			e.tell("case.started", `"fields": {"topic": "d"}`)
			e.expect("meet=run")
			inUse("[1,1]")
			e.tell(end, "")
			inUse("[0,0]")
		}
	})
}

func TestEnginesThatBeginByRacingForTheLastUnitRunOrWait(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("PUT /resources/room", `{}`)
		admin.ok("PUT /resources/projector", `{}`)
		replicas, gun, actions := []client{admin, admin.replica()}, make(chan struct{}), make([]string, 6)
		var racers sync.WaitGroup
		for i := range actions {
			e := replicas[i%2].engine(meeting)
			racers.Go(func() {
				<-gun
				_, answer := e.send("POST /events", e.event("activity.started", about("meet")))
				actions[i] = answer.at("action").String()
			})
		}
		close(gun)
		racers.Wait()
		slices.Sort(actions)
		expect(t, fmt.Sprint(actions), "[run wait wait wait wait wait]")
	})
}
