package api_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// engine sends the events of one case, as an engine would.
type engine struct {
	client
	definition, key string
	path            string // of the case, once it is known
}

var eventIDs atomic.Int64

func (c client) engine(definition string) *engine {
	key := c.ok("POST /definitions", definition).at("key").String()
	return &engine{client: c.as(accounts.Engine), definition: key, key: fmt.Sprint("D", eventIDs.Add(1))}
}

// event makes an event with a new id. data is the inside of a JSON object.
func (e *engine) event(typ, data string) object {
	if data != "" {
		data = ", " + data
	}
	return object{
		"specversion": "1.0", "id": fmt.Sprint(eventIDs.Add(1)), "source": "tests", "type": "backstitch." + typ, "subject": e.key,
		"data": json.RawMessage(fmt.Sprintf(`{"definition": %q%s}`, e.definition, data)),
	}
}

func (e *engine) deliver(event object) doc {
	e.t.Helper()
	answer := e.ok("POST /events", event)
	e.path = "/cases/" + answer.at("case").String()
	return answer
}

func (e *engine) tell(typ, data string) doc {
	e.t.Helper()
	return e.deliver(e.event(typ, data))
}

// about is the data that names a run such as "book_hotel#2". The whole name is the engine's id for it.
func about(run string) string {
	activity, _, _ := strings.Cut(run, "#")
	return fmt.Sprintf(`"activity": %q, "execution": %q`, activity, run)
}

func (e *engine) ask(run string) doc {
	e.t.Helper()
	return e.tell("activity.started", about(run))
}

func (e *engine) commit(run, outputs string) doc {
	e.t.Helper()
	return e.tell("activity.committed", about(run)+`, "outputs": `+outputs)
}

func (e *engine) abort(run string) doc {
	e.t.Helper()
	return e.tell("activity.aborted", about(run)+`, "reason": "failed"`)
}

func (e *engine) look(pairs ...string) doc {
	e.t.Helper()
	return e.ok("GET "+e.path, nil).has(e.t, pairs...)
}

var trip = [][2]string{
	{"choose_date", `{"date": "2027-03-01"}`},
	{"choose_destination", `{"destination": "Hongkong"}`},
	{"plan_hongkong", `{}`},
	{"choose_amusement", `{"amusement": "Disneyland"}`},
	{"confirm", `{}`},
	{"book_flight", `{"flight": "CX 411", "flight_fees": 800.10}`},
	{"book_hotel", `{"hotel": "Park Gate", "hotel_fees": 500.20}`},
}

// book commits the first n activities of the trip. They are the executions 1 to n.
func (e *engine) book(n int) {
	e.t.Helper()
	for _, step := range trip[:n] {
		e.commit(step[0], step[1])
	}
}

// mend proposes and approves a plan for the open incident, and confirms its compensations.
func (e *engine) mend(operator client, request string) doc {
	e.t.Helper()
	plan := operator.ok("POST "+e.path+"/incidents/"+e.look().at("open_incidents.0").String()+"/plans", request)
	operator.ok("POST "+e.path+"/plans/"+plan.at("id").String()+"/approve", nil)
	for _, n := range e.look().at("pending_compensations").list() {
		e.tell("activity.compensated", fmt.Sprintf(`"execution": %q`, e.ok("GET "+e.path+"/executions/"+n.String(), nil).at("engine_execution")))
	}
	return plan
}

func (e *engine) resume(replays string) {
	e.t.Helper()
	e.tell("case.resumed", fmt.Sprintf(`"plan": %s, "replays": %q`, e.look().at("resume.plan"), replays))
}

// expect asks about runs, each written with the action that it must get: "confirm#2=reuse".
func (e *engine) expect(runs string) {
	e.t.Helper()
	for run := range strings.FieldsSeq(runs) {
		name, action, _ := strings.Cut(run, "=")
		if got := e.ask(name); got.at("action").String() != action {
			e.t.Fatalf("%s: got %v", run, got)
		}
	}
}
