package api_test

import (
	"fmt"
	"strings"
	"testing"
)

// restart goes on at a server that knows the case only from its log.
func (e *engine) restart() { e.client = e.replica() }

func (e *engine) get(part string) doc {
	e.t.Helper()
	return e.ok("GET "+e.path+part, nil)
}

func TestAnEarlierRunIsToldApartFromTheNext(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "payables.yaml"))
		const one, two = `"run": "one", `, `"run": 2, `
		e.tell("activity.committed", one+about("enter")+`, "outputs": {"iban": "A", "amount": 5}`)
		e.refused("409 already_exists", "POST /events", e.event("activity.started", two+about("convert"))).has(t, "errors.0.field", "run")
		e.refused("422 limit_exceeded", "POST /events", e.event("case.started", fmt.Sprintf(`"run": %q`, strings.Repeat("r", 201))))
		e.tell("activity.committed", one+about("convert")+`, "outputs": {"euros": 4}`)
		e.tell("activity.aborted", one+about("post")+`, "reason": "down"`)
		e.mend(admin, `{"remedy": "retry"}`)
		e.tell("case.resumed", two+`"replays": "all"`)
		e.restart()

		e.tell("activity.started", one+about("enter#old")).has(t, "action", "wait")
		e.tell("fields.changed", one+`"fields": {"iban": "old"}`)
		for _, typ := range []string{"case.failed", "case.cancelled", "case.completed"} {
			e.tell(typ, `"run": "one"`).has(t, "note", "It is from a run that a later one has replaced.")
		}
		e.look("status", "active", "fields.iban", "A")
		e.tell("activity.started", two+about("enter#2")).has(t, "action", "reuse", "outputs.iban", "A")
		e.tell("activity.started", `"run": "2", `+about("convert#2")).has(t, "action", "reuse")

		late := e.tell("activity.committed", one+about("post#old")).at("execution")
		e.restart()
		e.look("pending_compensations", fmt.Sprintf("[%s]", late))
		e.tell("activity.compensated", one+`"execution": "post#old"`)
		e.tell("activity.started", two+about("post#2")).has(t, "action", "run")
	})
}

// watched is quote → book → bill. A timer may cut book short, and then apologise comes before bill.
const watched = `{key: watched, imported: true, fields: [{key: price, type: integer}, {key: seat, type: text}],
	activities: [{key: quote, reads: [], writes: [price]}, {key: book, reads: [], writes: [seat], effect: compensable},
		{key: apologise, reads: [], writes: []}, {key: bill, reads: [price], writes: []}],
	gateways: [{key: "book:outcome", type: exclusive, watches: book}, {key: late, type: exclusive, event: boundary}],
	flows: [{from: start, to: quote}, {from: quote, to: book}, {from: book, to: "book:outcome"}, {from: "book:outcome", to: late, reads: []},
		{from: "book:outcome", to: bill}, {from: late, to: apologise}, {from: apologise, to: bill}, {from: bill, to: end}]}`

func TestAHandledFailureIsHandedBackWhenItIsKept(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(watched)
		e.commit("quote", `{"price": 5}`)
		e.expect("book=run")
		e.refused("422 invalid_request", "POST /events", e.event("activity.aborted", about("book")+`, "boundary": "late"`)).says(t, "handled")
		e.tell("activity.aborted", about("book")+`, "handled": true, "boundary": "late", "code": 504, "reason": "`+private+` is away"`).has(t, "incident", "null")
		e.look("status", "active")
		e.commit("apologise", `{}`)
		e.abort("bill")
		e.mend(admin, `{"remedy": "retry"}`)
		e.resume("all")
		e.restart()

		failure := `{"boundary":"late","code":"504","reason":"` + private + ` is away"}`
		e.get("/executions/2").has(t, "state", "committed", "failure", failure)
		e.ask("quote#2").has(t, "action", "reuse", "failure", "null")
		e.ask("book#2").has(t, "action", "reuse", "outputs", "{}", "failure", failure,
			"effect_key", e.get("/executions/2").at("effect_key").String())
		e.expect("apologise#2=reuse bill#2=run")
		e.commit("bill#2", `{}`)
		e.tell("case.completed", "")
		e.look("status", "completed", "deviations", "null")

		admin.ok("POST "+e.path+"/erase", nil)
		e.get("/executions/2").has(t, "failure.code", "504", "failure.reason", "(erased)")
		admin.isNowhere(private)
	})
}

func TestAnInstanceFailsOfAFailureThatSeemedHandled(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		inbox := admin.listen("incident.opened")
		e := admin.engine(fixture(t, "payables.yaml"))
		e.commit("enter", `{"iban": "A", "amount": 5}`)
		e.commit("convert", `{"euros": 4}`)
		effectKey := e.ask("post").at("effect_key").String()
		e.tell("activity.aborted", about("post")+`, "handled": true, "code": "closed"`)
		e.restart()
		const failed = `"execution": "post", "reason": "Nothing caught it", "suspects": ["euros"]`
		e.tell("case.failed", failed).has(t, "incident", "1")
		e.tell("case.failed", failed).has(t, "incident", "1")
		inbox().has(t, "data.code", "closed", "data.activity", "post", "data.suspects", `["euros"]`)
		admin.ok("GET /incidents?q=caught", nil).has(t, "items.*.code", `["closed"]`)
		e.get("/executions/3").has(t, "state", "aborted", "failure", "null")

		e.mend(admin, `{"remedy": "retry"}`)
		e.restart()
		e.resume("all")
		e.expect("enter#2=reuse convert#2=reuse")
		e.ask("post#2").has(t, "action", "run", "effect_key", effectKey)
	})
}

func TestAnInstanceThatFailsAsAWholeIsResumed(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		inbox := admin.listen("recovery.ready")
		e := admin.engine(fixture(t, "payables.yaml"))
		e.tell("case.failed", "").has(t, "incident", "1") // before anything else
		e.get("/incidents/1").has(t, "reason", "The engine gave no reason.", "execution", "null")
		e.mend(admin, `{"remedy": "retry"}`)
		inbox().has(t, "data.plan", "1", "data.restart_at", `["enter"]`)
		e.resume("all")

		e.commit("enter", `{"iban": "A", "amount": 5}`)
		e.commit("convert", `{"euros": 4}`)
		e.expect("post=run")
		e.tell("case.failed", `"execution": "post", "code": "crash"`).has(t, "incident", "2")
		e.restart()
		e.mend(admin, `{"remedy": "retry"}`).has(t, "undo.*.activity", `["post"]`, "undo.0.compensate", "true")
		inbox().has(t, "data.plan", "2", "data.restart_at", `["post"]`)
		e.look("status", "resuming")
	})
}

func TestACompensationHasTheEnginesOwnEffectKey(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		inbox := admin.listen("compensation.requested")
		e := admin.engine(fixture(t, "payables.yaml"))
		e.commit("enter", `{"iban": "A", "amount": 5}`)
		e.commit("convert", `{"euros": 4}`)
		e.refused("422 limit_exceeded", "POST /events", e.event("activity.committed", about("post")+fmt.Sprintf(`, "effect_key": %q`, strings.Repeat("k", 201))))
		e.tell("activity.aborted", about("post")+`, "will_retry": true, "effect_key": "theirs"`)
		e.restart()
		e.ask("post#2").has(t, "action", "run", "effect_key", "theirs")
		e.commit("post#2", `{}`)
		e.abort("pay")
		e.mend(admin.replica(), `{"remedy": "correct", "fields": {"euros": 40}}`)
		inbox().has(t, "data.engine_execution", "post#2", "data.effect_key", "theirs")
		e.resume("none")
		if redo := e.ask("post#3").has(t, "action", "run"); redo.at("effect_key").String() == "theirs" {
			t.Errorf("work that was undone is done again under its old key: %v", redo)
		}
	})
}

// judged is enter → (review or nothing) → pay, with a condition that may read anything.
const judged = `{key: judged, imported: true, fields: [{key: amount, type: integer}, {key: memo, type: text}],
	activities: [{key: enter, reads: [], writes: [amount, memo]}, {key: review, reads: [], writes: []}, {key: pay, reads: [], writes: []}],
	gateways: [{key: large, type: exclusive}],
	flows: [{from: start, to: enter}, {from: enter, to: large}, {id: over, from: large, to: review, condition: bean, reads_more: true},
		{id: under, from: large, to: pay}, {from: review, to: pay}, {from: pay, to: end}]}`

func TestAnEngineSaysWhichWayItWent(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		reviewed := func(decision string) *engine {
			e := admin.engine(judged)
			e.commit("enter", `{"amount": 900, "memo": "a"}`)
			e.tell("decision.made", `"gateway": "large", `+decision).has(t, "deviations", "null")
			e.commit("review", `{}`)
			e.abort("pay")
			e.restart()
			return e
		}
		redone := func(e *engine, fields string) string {
			return admin.replica().ok("POST "+e.path+"/incidents/1/plans?preview=true", `{"remedy": "correct", "fields": `+fields+`}`).at("redo.*.activity").String()
		}
		expect(t, redone(reviewed(`"flows": ["review"]`), `{"memo": "b"}`), `["review","pay"]`)
		expect(t, redone(reviewed(`"flows": ["over"], "reads": []`), `{"amount": 9}`), `["pay"]`)

		for flow, incidents := range map[string]string{"over": `[]`, "under": `["backstitch.inputs_changed"]`} {
			e := reviewed(`"flows": ["over"], "reads": ["amount"]`)
			expect(t, redone(e, `{"memo": "b"}`), `["pay"]`)
			expect(t, redone(e, `{"amount": 9}`), `["review","pay"]`)
			e.mend(admin, `{"remedy": "retry"}`)
			e.resume("all")
			e.expect("enter#2=reuse")
			e.restart()
			e.tell("decision.made", fmt.Sprintf(`"gateway": "large", "flows": [%q]`, flow))
			admin.ok("GET /incidents?status=open&key="+e.key, nil).has(t, "items.*.code", incidents)
		}

		e := admin.engine(judged)
		e.tell("decision.made", `"gateway": "large", "flows": ["sideways"]`).
			has(t, "deviations", `["The definition has no gateway \"large\" with the flows [\"sideways\"]."]`)
		e.refused("422 invalid_request", "POST /events", e.event("decision.made", `"gateway": "large", "flows": []`)).says(t, "data.flows")
	})
}

func TestALongReasonIsCut(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		inbox := admin.listen("incident.opened")
		long := doc{object{"reason": "overflow \x00" + strings.Repeat("€", 400_000), "code": "a\n" + strings.Repeat("é", 200), "actor": strings.Repeat("é", 200)}}.String()
		for _, typ := range []string{"activity.aborted", "case.failed"} {
			e := admin.engine(fixture(t, "payables.yaml"))
			e.expect("enter=run")
			e.tell(typ, about("enter")+", "+strings.Trim(long, "{}")).has(t, "incident", "1")
			e.restart()
			reason, code := "overflow \x00"+strings.Repeat("€", (64<<10-13)/3)+"…", "a "+strings.Repeat("é", 97)+"…"
			for _, incident := range []doc{e.get("/incidents/1"), inbox().at("data")} {
				if got := incident.has(t, "code", code).at("reason").String(); got != reason {
					t.Errorf("%s: the reason has %d bytes, not %d", typ, len(got), len(reason))
				}
			}
			admin.ok("GET /incidents?q=overflow&key="+e.key, nil).has(t, "items.*.code", fmt.Sprintf("[%q]", code))
		}
	})
}
