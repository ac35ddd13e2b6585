package api_test

import (
	"fmt"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func TestAWrongGuessIsNotDismissed(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, staff := deferred(t, admin, `{"remedy": "defer"}`)
		staff.ok("POST "+path+"/executions/2/confirm", `{"outputs": {"credit": "fail"}}`)
		admin.ok("GET "+path+"/incidents/2", nil).has(t, "alternatives.*.feasible", "[false,true]")
		for _, evasion := range []string{`{"remedy": "retry"}`, `{"remedy": "rollback", "point": 3}`, `{"remedy": "correct", "fields": {"carrier": "Air"}}`} {
			admin.refused("422 invalid_remedy", "POST "+path+"/incidents/2/plans", evasion)
		}

		// Nor does a plan for another incident let the shipment go.
		admin.mend(path, `{"remedy": "correct", "fields": {"carrier": "Air"}}`)
		admin.ok("GET "+path, nil).has(t, "status", "halted")
		admin.refused("409 plan_stale", "POST "+path+"/plans/2/approve", nil)

		admin.ok("POST "+path+"/incidents/2/plans", `{"remedy": "retry", "keep": [2]}`)
		admin.ok("POST "+path+"/plans/4/approve", `{"note": "A good customer: we take the risk."}`)
		admin.ok("GET "+path, nil).has(t, "ready", `["ship"]`, "fields.credit", "pass")
	})
}

func TestADismissedDeadlineAndFurtherPlansLeaveAGuessAGuess(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, staff := deferred(t, admin, `{"remedy": "defer", "deadline": "2020-01-01T00:00:00Z"}`)
		admin.settle()
		admin.ok("POST "+path+"/incidents/2/plans", `{"remedy": "retry"}`)
		admin.ok("POST "+path+"/plans/2/approve", nil)
		admin.mend(path, `{"remedy": "rollback", "point": 5}`)
		admin.settle()
		staff.run(path, "write_invoice", `{"invoice": "I-2"}`).has(t, "status", "active", "ready", "[]", "unconfirmed", "[2]")

		admin.mend(path, `{"remedy": "correct", "fields": {"payment": "cash"}}`)
		staff.refused("409 not_provisional", "POST "+path+"/executions/2/confirm", `{"outputs": {"credit": "pass"}}`)
		staff.ok("POST "+path+"/executions/4/compensation", `{"result": "done"}`).has(t, "ready", `["check_credit"]`, "provisional", "null")
	})
}

// guessing defers the activity check, with the guess that ok is true, in a process that goes on as rest says.
func guessing(t *testing.T, admin client, activities, rest string) string {
	path := admin.begin(fmt.Sprintf(`{key: guess, fields: [{key: ok, type: boolean}, {key: hold, type: boolean}],
		activities: [{key: check, reads: [], writes: [ok, hold], provisional: {ok: true}}, %s], %s}`, activities, rest), `{"hold": false}`)
	admin.ok("POST "+admin.start(path, "check")+"/abort", `{"reason": "down"}`)
	admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "defer"}`)
	admin.ok("POST "+path+"/plans/1/approve", nil).has(t, "status", "applied")
	return path
}

func TestAnIrreversibleStepWaitsHoweverItRestsOnAGuess(t *testing.T) {
	const (
		pay  = `{key: pay, reads: [], writes: [], effect: irreversible}`
		line = `flows: [{from: start, to: check}, {from: check, to: note}, {from: note, to: pay}, {from: pay, to: end}]`
	)
	each(t, func(t *testing.T, admin client) {
		for how, process := range map[string][2]string{
			"a guard behind a choice": {
				`{key: note, reads: [], writes: []}, {key: drop, reads: [], writes: []}, ` + pay,
				`gateways: [{key: choice, type: exclusive}, {key: guard, type: exclusive}], flows: [{from: start, to: check}, {from: check, to: note},
					{from: note, to: choice}, {from: choice, to: drop}, {from: choice, to: guard}, {from: guard, to: pay, when: ok},
					{from: guard, to: end}, {from: drop, to: end}, {from: pay, to: end}]`,
			},
			"a sphere": {`{key: note, reads: [ok], writes: [], spheres: [s]}, {key: pay, reads: [], writes: [], effect: irreversible, spheres: [s]}`, line},
		} {
			path := guessing(t, admin, process[0], process[1])
			admin.run(path, "note", `{}`)
			if status, _ := admin.send("POST "+path+"/executions", `{"activity": "pay"}`); status != 409 {
				t.Errorf("%s: starting got %d", how, status)
			}
			admin.ok("POST "+path+"/executions/1/confirm", `{"outputs": {"ok": true}}`)
			admin.start(path, "pay")
		}

		path := guessing(t, admin, `{key: note, reads: [], writes: [hold]}, {key: pay, reads: [hold], writes: [], effect: irreversible}`,
			line+`, rules: [{key: stop, trigger: {committed: note}, when: '!ok', do: [{set: {hold: 'true'}}]}]`)
		admin.run(path, "note", `{"hold": false}`).has(t, "ready", "[]", "provisional", `["hold","ok"]`)
	})
}

func TestConfirmingCanClearAFieldThatWasNotGuessed(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := guessing(t, admin, `{key: note, reads: [], writes: []}`, `name: Guess`)
		admin.ok("POST "+path+"/executions/1/confirm", `{"outputs": {"ok": true, "hold": null}}`).has(t, "status", "halted")
		admin.ok("POST "+path+"/plans/2/approve", nil).has(t, "changes.*.field", `["hold"]`)
	})
}

func TestDutiesStayApartInEitherOrderAndThroughAConfirmation(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		const approve = `{key: approve, reads: [], writes: [], not_by: [check]}`
		clerk := admin.as(accounts.Worker)
		path := guessing(t, admin, approve, `name: Guess`)
		clerk.ok("POST "+path+"/executions/1/confirm", `{"outputs": {"ok": true}}`)
		clerk.refused("403 separation_of_duties", "POST "+path+"/executions", `{"activity": "approve"}`)

		path = "/cases/" + admin.ok("POST /cases", `{"definition": "guess"}`).at("id").String()
		clerk.run(path, "approve", `{}`)
		clerk.refused("403 separation_of_duties", "POST "+path+"/executions", `{"activity": "check"}`)
	})
}
