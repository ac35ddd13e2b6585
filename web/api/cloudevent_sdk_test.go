package api_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
)

// sdkEvent is [engine.event] as the CloudEvents SDK for Go makes it. asBytes has it use data_base64.
func (e *engine) sdkEvent(seq int, typ, data string, asBytes bool) cloudevents.Event {
	e.t.Helper()
	plain := e.event(typ, data)
	event := cloudevents.NewEvent()
	event.SetID(plain["id"].(string))
	event.SetSource("https://engine.example/a?b=c")
	event.SetType(plain["type"].(string))
	event.SetSubject(e.key)
	event.SetTime(time.Date(2027, 3, 1, 9, 30, seq, 0, time.FixedZone("", 3600)))
	event.SetExtension("caseseq", seq)
	event.SetExtension("sampled", true)
	content := plain["data"]
	if asBytes {
		content = []byte(content.(json.RawMessage))
	}
	if err := event.SetData(cloudevents.ApplicationJSON, content); err != nil {
		e.t.Fatal(err)
	}
	return event
}

func TestTheGoSDKSendsSingleEvents(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "claim.yaml"))
		sender, err := cloudevents.NewClientHTTP(cehttp.WithTarget(e.url+"/api/v1/events"), cehttp.WithHeader("Authorization", "Bearer "+e.token))
		if err != nil {
			t.Fatal(err)
		}
		structured, binary := cloudevents.WithEncodingStructured(t.Context()), cloudevents.WithEncodingBinary(t.Context())
		send := func(mode context.Context, want int, event cloudevents.Event) {
			t.Helper()
			var answer *cehttp.Result
			if result := sender.Send(mode, event); !cloudevents.ResultAs(result, &answer) || answer.StatusCode != want || cloudevents.IsACK(result) != (want < 300) {
				t.Fatalf("%s of %s: got %v, want %d", event.Type(), e.key, result, want)
			}
		}
		keys := []string{"a 1", "Größe", `12" pipe`, `"a" and "b"`, "100%", `a+b\c`}
		for _, e.key = range keys {
			started := e.sdkEvent(1, "case.started", `"fields": {"amount": 100.00}`, false)
			send(binary, 200, started)
			send(structured, 200, started)
			send(binary, 202, e.sdkEvent(3, "activity.committed", about("pay")+`, "outputs": {"receipt": "R1"}`, true))
			send(structured, 200, e.sdkEvent(2, "activity.committed", about("assess")+`, "outputs": {"count": 9007199254740993}`, true))
			send(binary, 422, e.sdkEvent(4, "case.completed", `"ouputs": {}`, false))
			send(structured, 200, e.sdkEvent(4, "case.completed", "", false))

			e.path = "/cases/" + admin.ok("GET /cases", nil).at("items.0.id").String()
			e.look("key", e.key, "status", "completed", "fields", `{"amount":"100.00","count":9007199254740993,"doubled":"200.00","receipt":"R1"}`)
			e.ok("GET "+e.path+"/executions", nil).has(t, "items.*.ended_at", `["2027-03-01T08:30:02Z","2027-03-01T08:30:03Z"]`)
		}
		expect(t, fmt.Sprint(len(admin.every("/cases?limit=100"))), fmt.Sprint(len(keys)))
	})
}

func TestTheGoSDKSendsABatch(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "claim.yaml"))
		request, err := cehttp.NewHTTPRequestFromEvents(t.Context(), e.url+"/api/v1/events", []cloudevents.Event{
			e.sdkEvent(1, "case.started", `"fields": {"amount": 100.00}`, true),
			e.sdkEvent(2, "activity.started", about("assess"), false),
			e.sdkEvent(4, "case.completed", "", false),
			e.sdkEvent(3, "activity.committed", "", true),
		})
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+e.token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		if err != nil {
			t.Fatal(err)
		}
		parse(t, answer).has(t, "items.*.status", "[200,200,202,422]", "items.1.inputs", `{"amount":"100.00"}`, "items.3.errors.0.field", "activity")
	})
}

func TestTheGoSDKReceivesWebhooks(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		protocol, err := cloudevents.NewHTTP()
		if err != nil {
			t.Fatal(err)
		}
		received := make(chan cloudevents.Event, 100)
		handler, err := cloudevents.NewHTTPReceiveHandler(t.Context(), protocol, func(event cloudevents.Event) { received <- event })
		if err != nil {
			t.Fatal(err)
		}
		receiver := httptest.NewServer(handler)
		t.Cleanup(receiver.Close)
		admin.ok("POST /webhooks", object{"url": receiver.URL})

		e := admin.engine(ruled(t, `{key: tell, trigger: {committed: pay}, do: [{notify: operator, message: '"Paid"'}]}`))
		e.key = `Größe "1"`
		e.commit("assess", `{"approved": true, "count": 9007199254740993}`)
		e.commit("pay", `{"receipt": "R1"}`)
		e.tell("case.failed", `"reason": "bug"`)
		plan := admin.ok("POST "+e.path+"/incidents/1/plans", `{"remedy": "rollback", "point": 2}`).at("id").String()
		admin.as("operator").ok("POST "+e.path+"/plans/"+plan+"/approve", nil)
		e.tell("activity.compensated", `"execution": "pay"`)
		e.resume("none")
		e.commit("pay#2", `{"receipt": "R2"}`)
		e.tell("case.completed", "")
		admin.working()

		data := map[string]doc{}
		for len(data) < 7 { // one of each type
			select {
			case event := <-received:
				if err := event.Validate(); err != nil || event.Time().IsZero() {
					t.Errorf("%v: %v", event, err)
				}
				expect(t, event.Subject(), e.key)
				expect(t, fmt.Sprint("/cases/", event.Extensions()["caseid"]), e.path)
				data[event.Type()] = parse(t, event.Data())
			case <-time.After(30 * time.Second):
				t.Fatalf("only %v came", slices.Sorted(maps.Keys(data)))
			}
		}
		data["backstitch.compensation.requested"].has(t, "outputs.receipt", "R1")
		data["backstitch.case.completed"].has(t, "fields.count", "9007199254740993")
		admin.waitFor("GET /deliveries?limit=1", "items.0.status", "delivered")
	})
}
