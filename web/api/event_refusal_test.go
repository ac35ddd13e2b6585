package api_test

import (
	"fmt"
	"strings"
	"testing"
)

func (e *engine) numbered(seq int, typ, data string) object {
	event := e.event(typ, data)
	event["caseseq"] = seq
	return event
}

func TestARefusedNumberedEventShowsUntilItsNumberIsTaken(t *testing.T) {
	type attempt = func(e *engine) doc
	const invalid, entered = "422 invalid_request", `"activity": "enter", "execution": "enter", "outputs": {"amount": 5}`
	withData := func(want, typ, data string) attempt {
		return func(e *engine) doc { return e.refused(want, "POST /events", e.numbered(2, typ, data)) }
	}
	withAttribute := func(name string, v any) attempt {
		return func(e *engine) doc {
			event := e.numbered(2, "activity.committed", entered)
			event[name] = v
			return e.refused(invalid, "POST /events", event)
		}
	}
	withHeader := func(name, text string) attempt {
		return func(e *engine) doc {
			headers := inHeaders("activity.committed", e.key, "ce-caseseq", "2", name, text)
			return e.refused(invalid, "POST /events", `{"definition": "payables", `+entered+`}`, headers...)
		}
	}
	attempts := map[string]attempt{
		"an unknown key":         withData(invalid, "activity.committed", about("enter")+`, "ouputs": {}`),
		"a mistyped key":         withData(invalid, "activity.committed", about("enter")+`, "reads": "amount"`),
		"a mistyped execution":   withData(invalid, "activity.committed", `"activity": "enter", "execution": {}`),
		"an unknown type":        withData(invalid, "activity.done", ""),
		"a long id":              withData("422 limit_exceeded", "activity.committed", about("enter#"+strings.Repeat("1", 200))),
		"an unknown execution":   withData("404 not_found", "activity.compensated", `"execution": "x"`),
		"bytes that are no text": withData("400 bad_request", "activity.aborted", about("enter")+", \"reason\": \"Gr\xf6\xdfe\""),
		"a bad time":             withAttribute("time", "today"),
		"a mistyped attribute":   withAttribute("id", 5),
		"a bad header":           withHeader("ce-id", "%C0%A0"),
		"in a batch": func(e *engine) doc {
			return e.ok("POST /events", []any{e.numbered(2, "activity.committed", "")}).at("items.0").has(e.t, "status", "422")
		},
	}
	each(t, func(t *testing.T, admin client) {
		for name, attempt := range attempts {
			t.Run(name, func(t *testing.T) {
				admin := admin
				admin.t = t
				e := admin.engine(fixture(t, "payables.yaml"))
				e.deliver(e.numbered(1, "case.started", ""))
				attempt(e)
				why := attempt(e).at("detail").String()
				e.deliver(e.numbered(3, "activity.committed", about("convert")+`, "outputs": {"euros": 4}`))
				e.restart()
				e.look("status", "halted", "missing_event", "2")
				admin.ok("GET /incidents?status=open&q=caseseq", nil).has(t, "items.*.code", `["backstitch.event_refused"]`,
					"items.0.reason", "The engine's event with caseseq 2 was refused, and holds up all those after it. "+why)
				admin.ok("GET /incidents/groups", nil).has(t, "items.*.code", `["backstitch.event_refused"]`)

				e.deliver(e.numbered(2, "activity.committed", entered))
				e.look("status", "active", "missing_event", "null", "fields", `{"amount":"5","euros":"4"}`, "deviations", "null")
				admin.ok("GET /incidents?key="+e.key, nil).has(t, "items.*.status", `["resolved"]`, "items.0.by_server", "true")
			})
		}
	})
}

func TestARefusalThatHoldsNothingUpOpensNoIncident(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "payables.yaml"))
		e.deliver(e.numbered(1, "case.started", `"run": "one"`))
		e.deliver(e.numbered(4, "case.completed", ""))
		const misspelt = `"feilds": {}`
		for _, event := range []object{
			e.event("fields.changed", misspelt), e.numbered(1, "fields.changed", misspelt), e.numbered(4, "fields.changed", misspelt),
			e.numbered(-2, "fields.changed", misspelt), e.numbered(2, "fields.changed", misspelt+`, "run": "another"`),
		} {
			e.refused("422 invalid_request", "POST /events", event)
		}
		e.refused("409 already_exists", "POST /events", e.numbered(2, "case.started", `"run": "another"`))
		e.refused("409 already_exists", "POST /events", e.numbered(3, "fields.changed", `"run": "another"`))
		admin.as("viewer").refused("403 forbidden", "POST /events", e.numbered(2, "fields.changed", misspelt))
		e.get("/incidents").has(t, "items", "[]")
	})
}

func TestSeveralRefusalsResolveOneByOne(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "payables.yaml"))
		e.deliver(e.numbered(1, "case.started", ""))
		for seq := 2; seq <= 3; seq++ {
			e.refused("422 invalid_request", "POST /events", e.numbered(seq, "fields.changed", `"feilds": {}`))
		}
		e.look("open_incidents", "[1,2]")
		e.refused("404 not_found", "POST /events", e.numbered(2, "activity.compensated", `"execution": "x"`))
		e.look("open_incidents", "[1,2]")
		for seq, open := range []string{"[1]", "[]"} {
			e.deliver(e.numbered(3-seq, "fields.changed", fmt.Sprintf(`"fields": {"amount": %d}`, 3-seq)))
			e.look("open_incidents", open)
		}
		e.look("status", "active", "fields.amount", "3")
	})
}

func TestARefusalShowsEvenIfItIsTheFirstOrWasDismissed(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "payables.yaml"))
		for _, open := range []string{"[1]", "[2]"} {
			e.refused("422 invalid_request", "POST /events", e.numbered(1, "case.started", `"feilds": {}`))
			e.path = "/cases/" + admin.ok("GET /cases?key="+e.key, nil).at("items.0.id").String()
			e.look("open_incidents", open)
			plan := admin.ok("POST "+e.path+"/incidents/"+open[1:2]+"/plans", `{"remedy": "retry"}`)
			admin.ok("POST "+e.path+"/plans/"+plan.at("id").String()+"/approve", nil)
		}
		e.deliver(e.numbered(1, "case.started", `"fields": {"amount": 5}`))
		e.look("status", "active", "fields.amount", "5")
		expect(t, admin.differences(), "")
	})
}
