package api_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestBadInputIsNamedAndChangesNothing(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(fixture(t, "claim.yaml"), `{"amount": 5}`)
		e := admin.start(path, "assess")
		admin.ok("POST /cases", `{"definition": "claim", "key": "A"}`)
		state := func() string {
			return fmt.Sprint(admin.ok("GET "+path+"/history", nil), admin.ok("GET /cases", nil), admin.ok("GET /definitions", nil))
		}
		before := state()
		outputs := func(more string) string { return `{"outputs": {"approved": true, ` + more + `}}` }
		nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

		for _, test := range []struct{ want, request, body, names string }{
			{"422 invalid_value", "POST " + e + "/commit", `{}`, "“approved” is required"},
			{"422 invalid_value", "POST " + e + "/commit", outputs(`"count": 1.5`), "“count” must be a whole number"},
			{"422 invalid_value", "POST " + e + "/commit", outputs(`"count": 9223372036854775808`), "64 bits"},
			{"422 invalid_value", "POST " + e + "/commit", outputs(`"due": "2027-02-30"`), "“due” must be a date"},
			{"422 invalid_value", "POST " + e + "/commit", outputs(`"kind": "boat"`), "one of car, home"},
			{"422 not_writable", "POST " + e + "/commit", outputs(`"amount": 1`), "does not write “Amount”"},
			{"422 not_writable", "POST " + e + "/commit", outputs(`"doubled": 1`), "computed"},
			{"422 not_writable", "POST " + e + "/commit", outputs(`"nope": 1`), "nope"},
			{"422 invalid_request", "POST " + e + "/commit", `{"output": {}}`, "output"},
			{"400 bad_request", "POST " + e + "/commit", `{"outputs": `, "body"},
			{"400 bad_request", "POST " + e + "/commit", `{} {}`, "more after"},
			{"400 bad_request", "POST " + e + "/abort", "{\"reason\": \"caf\xe9\"}", "UTF-8"},
			{"422 invalid_request", "POST " + e + "/abort", `{"reason": " "}`, "reason"},
			{"422 invalid_request", "POST " + e + "/abort", `{"reason": "x", "code": "a\u0000"}`, "code"},
			{"422 invalid_value", "POST " + e + "/abort", `{"reason": "x", "suspects": ["nope"]}`, "nope"},
			{"409 compensation_not_due", "POST " + e + "/compensation", `{"result": "done"}`, "No compensation"},
			{"409 not_ready", "POST " + path + "/executions", `{"activity": "assess"}`, "already been started"},
			{"409 not_ready", "POST " + path + "/executions", `{"activity": "nope"}`, "no activity"},
			{"404 not_found", "POST " + path + "/executions/9/commit", `{}`, "no execution 9"},
			{"404 not_found", "GET " + path + "/versions/0", "", "no version 0"},
			{"404 not_found", "GET " + path + "/history/99999999999", "", "no event"},
			{"404 not_found", "GET /cases/nope", "", "no case"},
			{"404 not_found", "GET /nothing", "", "address"},
			{"404 not_found", "POST /cases", `{"definition": "nope\u0000"}`, "no definition"},
			{"404 not_found", "POST /cases", `{"definition": "claim", "definition_version": 99999999999}`, "no version"},
			{"409 already_exists", "POST /cases", `{"definition": "claim", "key": "A"}`, `"A"`},
			{"422 invalid_value", "POST /cases", `{"definition": "claim", "fields": {"amount": "NaN"}}`, "“Amount”"},
			{"422 invalid_request", "GET /cases?status=done", "", "completed"},
			{"422 invalid_request", "GET /cases?after=nope", "", "cursor"},
			{"422 invalid_request", "GET /cases?definiton=claim", "", "definiton"},
			{"422 invalid_request", "GET " + path + "/incidents/1?beta=-1", "", "Beta"},
			{"422 invalid_definition", "POST /definitions", "key: a\nactivitys: []", "line 2"},

			{"413 too_large", "POST " + e + "/commit", strings.Repeat(" ", 10<<20+1), "10 MB"},
			{"422 limit_exceeded", "POST " + e + "/commit", outputs(`"extra": "` + strings.Repeat("x", 1<<20) + `"`), "1 MB"},
			{"422 limit_exceeded", "POST " + e + "/commit", outputs(`"extra": ` + nested(65)), "64"},
			{"422 limit_exceeded", "POST " + e + "/commit", outputs(`"extra": ` + nested(100_000)), "64"},
			{"422 limit_exceeded", "POST /cases", `{"definition": "claim", "fields": {"amount": 1e999999}}`, "1,000 digits"},
		} {
			if detail := admin.refused(test.want, test.request, test.body).at("detail").String(); !strings.Contains(detail, test.names) {
				t.Errorf("%s %.60s: %q does not name %q", test.request, test.body, detail, test.names)
			}
		}
		admin.refused("422 invalid_value", "POST "+e+"/commit", `{"outputs": {"count": "x", "due": 3}}`).
			has(t, "errors.*.field", `["count","due","approved"]`)
		if state() != before {
			t.Error("a refusal changed something")
		}
	})
}

func TestValuesComeBackDigitForDigit(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(fixture(t, "claim.yaml"), `{"amount": 100.00, "secret": "a\u0000<b>&'😀"}`)
		admin.run(path, "assess", `{"approved": false, "count": "9007199254740993", "extra": {"n": [1e400, 0.10], "s": "<\u0000>"}}`)
		for _, c := range []client{admin, admin.replica()} {
			c.ok("GET "+path, nil).has(t, "fields", `{"amount":"100.00","approved":false,"count":9007199254740993,`+
				`"doubled":"200.00","extra":{"n":[1e400,0.10],"s":"<\u0000>"},"secret":"a\u0000<b>&'😀"}`)
		}
		admin.ok("POST "+path+"/incidents", `{"reason": "a\u0000b"}`).has(t, "reason", "a\x00b")
	})
}
