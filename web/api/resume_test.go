package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"time"
)

// listen registers a webhook, and returns a function that waits for its next delivery.
func (c client) listen(types ...string) func() doc {
	bodies := make(chan []byte, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	}))
	c.t.Cleanup(receiver.Close)
	c.ok("POST /webhooks", object{"url": receiver.URL, "types": types})
	c.working()
	return func() doc {
		c.t.Helper()
		select {
		case body := <-bodies:
			return parse(c.t, body)
		case <-time.After(30 * time.Second):
			c.t.Fatal("no delivery came")
			return doc{}
		}
	}
}

func TestAnEngineIsToldWhatToUndoAndHowToGoOn(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		inbox := admin.listen("incident.opened", "plan.applied", "compensation.requested", "recovery.ready", "case.completed")
		e := admin.engine(fixture(t, "travel.json"))
		e.book(7)
		e.abort("book_tickets").has(t, "incident", "1")
		e.expect("audit=wait")
		e.mend(admin, `{"remedy": "rollback", "point": 4}`)
		inbox().has(t, "type", "backstitch.incident.opened", "data.candidates.0.activity", "choose_amusement")
		inbox().has(t, "type", "backstitch.plan.applied", "data.undo.*.execution", "[7,4]")
		inbox().has(t, "type", "backstitch.compensation.requested", "data.engine_execution", "book_hotel",
			"data.inputs.amusement", "Disneyland", "data.outputs.hotel_fees", "500.20")
		ready := inbox().has(t, "type", "backstitch.recovery.ready", "data.restart_at", `["choose_amusement"]`,
			"data.set", `{"date":"2027-03-01","destination":"Hongkong"}`, "data.fields.flight", "CX 411",
			"data.unset", `["amusement","flight","flight_fees","hotel","hotel_fees","total_fees"]`)

		// Until the engine says that it has resumed, that is plain to see and nothing starts.
		e.look("status", "resuming", "ready", "[]", "resume", ready.at("data").String())
		admin.ok("GET /cases?status=resuming", nil).has(t, "items.0.key", e.key)
		e.expect("choose_amusement#2=wait")

		e.resume("from_point")
		e.expect("choose_amusement#2=run")
		e.commit("choose_amusement#2", `{"amusement": "Sailing"}`)
		e.commit("confirm#2", `{}`)
		e.ask("book_flight#2").has(t, "action", "reuse", "outputs", `{"flight":"CX 411","flight_fees":"800.10"}`)
		for _, run := range []string{"book_hotel#2", "book_tickets#2", "audit#2"} {
			e.commit(run, `{}`)
		}
		e.tell("case.completed", "")
		inbox().has(t, "type", "backstitch.case.completed", "data.status", "completed", "data.deviations", "null")
	})
}

func TestReuseWhenTheNewRunTakesAnotherBranch(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "travel.json"))
		e.book(7)
		e.abort("book_tickets")
		e.mend(admin, `{"remedy": "correct", "fields": {"destination": "California"}}`)
		e.look("resume.restart_at", `["plan_california"]`)
		e.resume("all")
		e.expect("choose_date#2=reuse")
		e.ask("choose_destination#2").has(t, "action", "reuse", "outputs.destination", "California")
		e.expect("plan_california#2=run")
	})
}

func TestKeptWorkThatTheEngineMissesOrRepeats(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		advice := map[string]string{"backstitch.not_reached": `["rollback","retry"]`, "backstitch.repeated": "[]"}
		for code, flight := range map[string]string{"backstitch.not_reached": "", "backstitch.repeated": `{"flight": "CX 412"}`} {
			e := admin.engine(fixture(t, "travel.json"))
			e.book(7)
			e.abort("book_tickets")
			e.mend(admin, `{"remedy": "rollback", "point": 4}`)
			e.resume("from_point")
			for _, run := range []string{"choose_amusement#2", "confirm#2", "book_hotel#2", "book_tickets#2"} {
				e.commit(run, `{}`)
			}
			if flight != "" {
				e.commit("book_flight#2", flight)
			}
			e.commit("audit#2", `{}`)
			e.tell("case.completed", "")
			e.look("status", "halted", "open_incidents", "[2]")
			e.ok("GET "+e.path+"/incidents/2", nil).has(t, "code", code, "activity", "book_flight", "advice.*.remedy", advice[code])
		}
	})
}

func TestWorkThatEndsDuringAndAfterReview(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "travel.json"))
		e.book(5)
		e.abort("book_tickets")
		admin.ok("POST "+e.path+"/incidents/1/plans", `{"remedy": "rollback", "point": 4}`)
		e.commit("book_flight", trip[5][1]) // a clean branch finishes during review
		admin.refused("409 plan_stale", "POST "+e.path+"/plans/1/approve", nil)
		e.mend(admin, `{"remedy": "rollback", "point": 4}`).has(t, "keep.3.activity", "book_flight")

		e.commit("book_hotel", trip[6][1]) // from the old run, and never announced
		e.look("status", "compensating", "fields.hotel", "null", "pending_compensations", "[8]")
	})
}

func TestAKeptPaymentThatStillRunsIsNotRunAgain(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "travel.json"))
		e.book(5)
		e.ask("book_flight")
		e.abort("book_tickets")
		e.mend(admin, `{"remedy": "retry"}`)
		e.resume("all")
		e.expect("choose_date#2=reuse choose_destination#2=reuse plan_hongkong#2=reuse choose_amusement#2=reuse confirm#2=reuse book_flight#2=wait")
		e.commit("book_flight", trip[5][1])
		e.expect("book_flight#2=reuse book_tickets#2=run")
	})
}

func TestTheEnginesOwnRetries(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "travel.json"))
		e.book(5)
		key := e.ask("book_hotel#1").at("effect_key").String()
		e.tell("activity.aborted", about("book_hotel#1")+`, "will_retry": true, "effect_unknown": true`).has(t, "incident", "null")
		e.look("status", "active")
		e.ask("book_hotel#2").has(t, "action", "run", "effect_key", key)
		e.abort("book_hotel#2")
		admin.ok("POST "+e.path+"/incidents/1/plans?preview=true", `{"remedy": "retry"}`).has(t, "undo.*.compensate", "[true]")
		e.commit("book_hotel#3", trip[6][1])
		e.look("status", "active", "fields.hotel", "Park Gate")
		e.ok("GET "+e.path+"/incidents/1", nil).has(t, "status", "resolved")
	})
}

func TestAnEngineThatDeclaresAndAsksNothingGetsASafePlan(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		undeclared := regexp.MustCompile(`"(reads|writes)": *\[[^\]]*\]`).ReplaceAllString(fixture(t, "travel.json"), `"$1": null`)
		e := admin.engine(undeclared)
		e.book(7)
		e.abort("book_tickets")
		e.mend(admin, `{"remedy": "rollback", "point": 4}`).has(t, "undo.*.execution", "[7,6,5,4]", "keep.*.execution", "[1,2,3]")
		for _, step := range trip[3:] { // it never says that it has resumed
			e.commit(step[0]+"#2", step[1])
		}
		e.commit("book_tickets#2", `{"ticket_fees": 1}`)
		e.commit("audit", `{}`)
		e.tell("case.completed", "")
		e.look("status", "completed", "fields.total_fees", "1301.30", "deviations", "null")

		e = admin.engine(undeclared)
		for i, reads := range []string{"", "", "", `"destination"`, `"amusement"`, `"date"`, `"amusement"`} {
			e.tell("activity.committed", about(trip[i][0])+`, "reads": [`+reads+`], "outputs": `+trip[i][1])
		}
		e.abort("book_tickets")
		e.mend(admin, `{"remedy": "rollback", "point": 4}`).has(t, "keep.*.execution", "[1,2,3,6]")
	})
}

func TestDeviationsAreRecordedAndPlannedFor(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "travel.json"))
		e.book(3)
		e.tell("activity.committed", about("visa")+`, "reads": [], "outputs": {"visa": {"n": 1}}`).has(t, "deviations.0", `The definition has no activity "visa".`)
		e.tell("fields.changed", `"fields": {"principal": "Q"}`)
		e.commit("choose_amusement", `{"amusement": "Sailing", "date": "2027-03-02", "total_fees": 5}`).
			has(t, "deviations", `["choose_amusement wrote [\"date\"], which it does not declare."]`)
		e.abort("confirm")
		admin.ok("POST "+e.path+"/incidents/1/plans?preview=true", `{"remedy": "rollback", "point": 2}`).
			has(t, "redo.*.execution", "[2,3,4,5,6]", "redo.2.conditional", "true")
		e.mend(admin, `{"remedy": "rollback", "point": 1}`)
		e.resume("all")
		e.expect("choose_date#2=run")
		e.commit("choose_date#2", `{"date": "2027-04-01"}`)
		e.expect("choose_destination#2=reuse plan_hongkong#2=reuse visa#2=reuse choose_amusement#2=reuse confirm#2=run")
		e.look("status", "active", "fields", `{"amusement":"Sailing","date":"2027-03-02","destination":"Hongkong","principal":"Q","visa":{"n":1}}`)
	})
}

func TestTheServerCatchesUpWithAnEngineThatLeavesActivitiesOut(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "travel.json"))
		e.book(2)
		for _, step := range trip[3:] {
			e.commit(step[0], step[1])
		}
		e.look("ready", `["book_tickets"]`, "deviations.*.execution", "[3,null,null]")
		e.tell("case.cancelled", "")
		e.look("status", "cancelled", "fields.hotel", "Park Gate")
		e.refused("409 case_cancelled", "POST /events", e.event("activity.started", about("book_tickets")))
	})
}

func TestAnEngineIsToldAgainIfLateWorkHeldItsRestartUp(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		inbox := admin.listen("compensation.requested", "recovery.ready")
		e := admin.engine(fixture(t, "travel.json"))
		e.book(6)
		e.expect("book_hotel=run")
		admin.ok("POST "+e.path+"/incidents", `{"reason": "Wrong park."}`)
		e.mend(admin, `{"remedy": "rollback", "point": 4}`)
		for inbox().at("type").String() != "backstitch.recovery.ready" {
			continue
		}

		e.commit("book_hotel", `{"hotel": "Park Gate"}`)
		e.look("status", "compensating", "resume", "null")
		inbox().has(t, "type", "backstitch.compensation.requested")
		e.tell("activity.compensated", `"execution": "book_hotel"`)
		inbox().has(t, "type", "backstitch.recovery.ready", "data.plan", "1")
	})
}
