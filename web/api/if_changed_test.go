package api_test

import (
	"strings"
	"testing"
)

const stay = `
key: stay
fields: [{key: day, type: integer}, {key: guest, type: text}, {key: room, type: text}, {key: policy, type: text}]
activities:
  - {key: enter, reads: [], writes: [day, guest]}
  - {key: insure, reads: [guest], writes: [policy], effect: compensable}
  - {key: book, reads: [day], writes: [room], effect: compensable}
  - {key: send, reads: [room, policy], writes: []}
flows: [{from: start, to: enter}, {from: enter, to: insure}, {from: insure, to: book}, {from: book, to: send}, {from: send, to: end}]
`

var stayed = [][2]string{
	{"enter", `{"day": 600, "guest": "Ada"}`}, {"insure", `{"policy": "P1"}`}, {"book", `{"room": "R1"}`},
}

const backToEnter = `{"remedy": "rollback", "point": 1, "undo": "if_changed"}`

func (c client) booked(definition string) string {
	path := c.begin(definition, `{}`)
	for _, step := range stayed {
		c.run(path, step[0], step[1])
	}
	return path
}

func (c client) failedStay(started string) *engine {
	e := c.engine(stay)
	e.tell("case.started", started)
	for _, step := range stayed {
		e.expect(step[0] + "=run")
		e.commit(step[0], step[1])
	}
	e.abort("send")
	return e
}

func TestEachRowThatIsSetAsideGetsItsOutcome(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.booked(stay)
		admin.mend(path, backToEnter).has(t, "undo_mode", "if_changed", "if_changed.*.outcome", `["pending","pending"]`)
		admin.ok("GET "+path, nil).has(t, "set_aside", "[2,3]", "fields", "{}")
		admin.ok("GET "+path+"/executions/3", nil).has(t, "state", "set_aside", "outputs.room", "R1")

		admin.run(path, "enter", `{"day": 60, "guest": "Ada"}`).has(t, "status", "compensating", "pending_compensations", "[3]")
		admin.replica().ok("GET "+path+"/plans/1", nil).has(t, "if_changed.*.outcome", `["stands","undone"]`,
			"if_changed.1.changes", `[{"after":60,"before":600,"field":"day"}]`)
	})
}

func TestAnErasureTakesTheValuesThatDiffered(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.booked(strings.Replace(stay, "[policy], effect: compensable", "[policy], effect: irreversible", 1))
		admin.mend(path, backToEnter)
		admin.run(path, "enter", `{"day": 600, "guest": "Grace"}`).has(t, "status", "halted")
		admin.ok("POST "+path+"/incidents/2/plans", `{"remedy": "retry"}`).has(t, "keep.*.activity", `["enter","insure","book"]`)
		admin.ok("POST "+path+"/plans/2/approve", nil)
		admin.run(path, "send", `{}`).has(t, "status", "completed")

		admin.ok("POST "+path+"/erase", nil)
		for _, part := range []string{"/history", "/plans", "/incidents", "/incidents/2", "/executions"} {
			if text := admin.ok("GET "+path+part, nil).String(); strings.Contains(text, "Ada") || strings.Contains(text, "Grace") {
				t.Errorf("%s: %s", part, text)
			}
		}
		admin.ok("GET "+path+"/plans/1", nil).has(t, "if_changed.*.outcome", `["stands","stands"]`)
	})
}

func TestAWayToUndoThatCannotBeHadIsRefused(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.failedStay("")
		e.look("if_changed", "false")
		admin.refused("422 invalid_remedy", "POST "+e.path+"/incidents/1/plans", backToEnter).has(t, "errors.0.field", "undo")
		admin.refused("422 invalid_remedy", "POST "+e.path+"/incidents/1/plans", `{"remedy": "retry", "undo": "later"}`)
		admin.refused("422 invalid_remedy", "POST /batches", `{"incidents": {}, "remedy": "retry", "undo": "later"}`)
		admin.refused("422 invalid_definition", "POST /definitions",
			stay+"rules: [{key: r, trigger: {aborted: send}, do: [{recover: retry, undo: ifchanged}]}]")
	})
}

func TestAnEngineReusesWhatStandsAndWaitsForWhatDoesNot(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		inbox := admin.listen("compensation.requested", "recovery.ready", "case.completed")
		mendStayUnderAnEngine(t, admin)
		inbox().has(t, "type", "backstitch.recovery.ready", "data.restart_at", `["enter"]`, "data.if_changed.*.execution", "[2,3]")
		inbox().has(t, "type", "backstitch.compensation.requested", "data.engine_execution", "book")
		inbox().has(t, "type", "backstitch.case.completed")
	})
}

func TestEveryStatementFailsWhileAnEnginesWorkIsSetAside(t *testing.T) {
	sabotaged(t, mendStayUnderAnEngine)
}

func mendStayUnderAnEngine(t *testing.T, admin client) {
	e := admin.failedStay(`"if_changed": true`)
	e.mend(admin, backToEnter)
	e.resume("all")
	e.expect("enter#2=run")
	e.commit("enter#2", `{"day": 60, "guest": "Ada"}`)
	e.expect("insure#2=wait")
	e.tell("activity.compensated", `"execution": "book"`)
	e.look("status", "active")
	e.ask("insure#2").has(t, "action", "reuse", "outputs", `{"policy":"P1"}`)
	e.ask("book#2").has(t, "action", "run", "inputs", `{"day":60}`)
	e.commit("book#2", `{"room": "R2"}`)
	e.expect("send#2=run")
	e.commit("send#2", `{}`)
	e.tell("case.completed", "")
	e.look("status", "completed", "deviations", "null")
}

func TestABatchSetsWorkAside(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		older := admin.failedStay("")
		path := admin.booked(stay)
		admin.ok("POST "+admin.start(path, "send")+"/abort", `{"reason": "wrong day"}`)
		const request = `"incidents": {"definition": "stay"}, "remedy": "rollback", "to": "enter", "undo": "if_changed"`
		_, strict := admin.proposeBatch(`{` + request + `}`)
		strict.has(t, "counts.ready", "1", "counts.refused", "1")

		batch, _ := admin.proposeBatch(`{` + request + `, "or_now": true}`)
		admin.ok("POST "+batch+"/approve", nil)
		admin.working().finished(batch).has(t, "counts.applied", "2")
		admin.ok("GET "+path, nil).has(t, "status", "active", "set_aside", "[2,3]")
		older.look("status", "compensating", "pending_compensations", "[3,2]")
	})
}

func TestARuleSetsWorkAsideAndItsRetryCancelsNothing(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.booked(stay + `rules: [
			{key: back, trigger: {aborted: send}, do: [{recover: rollback, point: enter, undo: if_changed, apply: true}]},
			{key: again, trigger: {aborted: enter}, do: [{recover: retry, apply: true}]}]`)
		for _, activity := range []string{"send", "enter"} {
			admin.ok("POST "+admin.start(path, activity)+"/abort", `{"reason": "failed"}`)
			admin.settle()
			admin.ok("GET "+path, nil).has(t, "ready", `["enter"]`, "set_aside", "[2,3]")
		}
	})
}
