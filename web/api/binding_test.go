package api_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// inHeaders returns the headers of a new event in binary mode. Those that are given replace them.
func inHeaders(typ, subject string, more ...string) []string {
	return append([]string{
		"ce-specversion", "1.0", "ce-id", fmt.Sprint(eventIDs.Add(1)), "ce-source", "tests", "ce-type", "backstitch." + typ, "ce-subject", subject,
	}, more...)
}

func (d doc) says(t *testing.T, words string) {
	t.Helper()
	if !strings.Contains(d.at("detail").String(), words) {
		t.Errorf("%.300v does not say %q", d, words)
	}
}

func TestHeadersAreUnquotedAndThenDecodedOnce(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "claim.yaml"))
		const data = `{"definition": "claim"}`
		for header, key := range map[string]string{
			`"a 1"`: "a 1", `a%201`: "a 1", `"a%201"`: "a 1", `"a \"b\" \\ \c"`: `a "b" \ c`, `%22a%22`: `"a"`, `%2541`: "%41",
			`%e2%82%ac`: "€", `"€"`: "€", `a+b`: "a+b", `5%`: "5%", `"`: `"`, `"a\"`: `"a\"`, `"a" "b"`: `"a" "b"`, `a\b`: `a\b`,
		} {
			e.path = "/cases/" + e.ok("POST /events", data, inHeaders("case.started", header)...).at("case").String()
			e.look("key", key)
		}

		asked := e.event("activity.started", about("assess"))
		asked["id"] = "x 1"
		first := e.deliver(asked).String()
		expect(t, e.ok("POST /events", data, inHeaders("", e.key, "ce-specversion", `"1.0"`, "ce-id", `"x 1"`, "ce-source", `"tests"`,
			"ce-type", `"backstitch.case.cancelled"`, "ce-time", `"2027-03-01T09:30:00Z"`, "ce-caseseq", `"1"`)...).String(), first)

		e.refused("422 invalid_request", "POST /events", data, inHeaders("case.started", `""`)...).says(t, "no subject")
		for _, name := range []string{"ce-id", "ce-source", "ce-subject"} {
			for _, text := range []string{"%C0%A0", "Gr\xf6\xdfe", "\"\xff\""} {
				e.refused("422 invalid_request", "POST /events", data, inHeaders("case.started", "k", name, text)...).says(t, name+" is not UTF-8")
			}
		}
	})
}

func TestTheContentTypeChoosesTheMode(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "claim.yaml"))
		for _, kind := range []string{"application/cloudevents+json", "Application/CloudEvents+JSON ; charset=UTF-8"} {
			e.ok("POST /events", e.event("case.started", ""), inHeaders("case.cancelled", "another", "Content-Type", kind)...)
		}
		admin.ok("GET /cases", nil).has(t, "items.*.key", fmt.Sprintf("[%q]", e.key), "items.0.status", "active")
		e.ok("POST /events", "[]", "Content-Type", "application/cloudevents-batch+json").has(t, "items", "[]")
		e.refused("415 unsupported_media_type", "POST /events", "<event/>", "Content-Type", "application/cloudevents+xml").says(t, "JSON")
	})
}

func TestNullsAndBase64InAnEvent(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(fixture(t, "claim.yaml"))
		event := e.event("case.started", `"fields": {"amount": 5}, "run": null, "actor": null, "replays": null, "outputs": null`)
		data := event["data"].(json.RawMessage)
		event["data_base64"] = base64.StdEncoding.EncodeToString(data)
		e.refused("422 invalid_request", "POST /events", event).says(t, "both data and data_base64")
		for _, unset := range []string{"data", "time", "caseseq", "datacontenttype", "extension"} {
			event[unset] = nil
		}
		e.deliver(event)
		e.look("fields.amount", "5")

		event = e.event("fields.changed", `"fields": {"amount": 6}`)
		event["data_base64"] = nil
		e.deliver(event)
		e.look("fields.amount", "6")

		event["data"], event["data_base64"] = nil, "not base 64"
		e.refused("422 invalid_request", "POST /events", event).says(t, "not Base64")
		event["data"], event["data_base64"] = string(data), nil // which the format forbids to read as JSON once more
		e.refused("422 invalid_request", "POST /events", event).says(t, "cannot be a JSON string")
	})
}
