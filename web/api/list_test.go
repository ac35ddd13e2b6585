package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestListsFilterAndPage(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.begin(fixture(t, "travel.json"), `{}`)
		admin.ok("POST /definitions", fixture(t, "claim.yaml"))
		var paths []string
		for i, code := range []string{"network", "network.timeout", "networks", "100%", "", ""} {
			paths = append(paths, "/cases/"+admin.ok("POST /cases", object{"definition": "claim", "key": fmt.Sprint("K", i)}).at("id").String())
			if code != "" {
				admin.ok("POST "+admin.start(paths[i], "assess")+"/abort", object{"reason": "down", "code": code})
			}
		}
		admin.start(paths[4], "assess")
		since := url.QueryEscape(admin.ok("GET "+paths[4], nil).at("started_at").String())

		for query, want := range map[string]string{
			"/cases?definition=claim":                   "K5 K4 K3 K2 K1 K0",
			"/cases?status=halted":                      "K3 K2 K1 K0",
			"/cases?key=K2":                             "K2",
			"/cases?code=network":                       "K1 K0",
			"/cases?activity=assess":                    "K5 K4",
			"/cases?since=" + since:                     "K5 K4",
			"/incidents?status=open&activity=assess":    "K3 K2 K1 K0",
			"/incidents?status=resolved":                "",
			"/incidents?code=network":                   "K1 K0",
			"/incidents?code=%25":                       "",
			"/incidents?code=100%25":                    "K3",
			"/tasks?definition=claim":                   "K5 K4",
			"/tasks?definition=claim&status=ready":      "K5",
			"/tasks?assignee=" + admin.name:             "K4",
			"/tasks?key=" + url.QueryEscape("' OR 1=1"): "",
		} {
			var keys []string
			for _, item := range admin.every(query + "&limit=2") {
				if keys = append(keys, item.at("case_key").String()); strings.HasPrefix(query, "/cases") {
					keys[len(keys)-1] = item.at("key").String()
				}
			}
			if got := strings.Join(keys, " "); got != want {
				t.Errorf("%s: got %q, want %q", query, got, want)
			}
		}
	})
}

func TestVersionsAndHistoryRecordARecovery(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(strings.Replace(fixture(t, "claim.yaml"), "four_eyes", "single", 1), `{"amount": 5}`)
		admin.run(path, "assess", `{"approved": true}`)
		admin.run(path, "pay", `{"receipt": "R1"}`)
		admin.ok("POST "+path+"/incidents", `{"reason": "wrong account"}`)
		admin.ok("POST "+path+"/incidents/1/plans?preview=true", `{"remedy": "cancel"}`).has(t, "id", "null", "undo.*.execution", "[2,1]")
		admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "cancel"}`)
		admin.ok("POST "+path+"/plans/1/reject", `{"note": "too much"}`).has(t, "status", "rejected")
		admin.refused("409 plan_closed", "POST "+path+"/plans/1/approve", nil)
		admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "rollback", "point": 2}`)
		admin.ok("POST "+path+"/plans/2/approve", nil)

		versions := doc{[]any{}}
		for _, v := range admin.every(path + "/versions?limit=3") {
			versions.v = append(versions.v.([]any), v.v)
		}
		versions.has(t, "*.parents", "[[],[1],[2],[3,2]]", "*.execution", "[null,1,2,null]", "*.plan", "[null,null,null,2]",
			"*.fields.receipt", `[null,null,"R1",null]`, "3.changes", `[{"after":null,"before":"R1","field":"receipt"}]`)
		admin.ok("GET "+path+"/versions/3", nil).has(t, "fields.doubled", "10", "author", admin.name)
		admin.ok("GET "+path+"/executions/2", nil).has(t, "state", "undone", "outputs.receipt", "R1", "compensation.result", "pending")
		admin.ok("GET "+path+"/history/5", nil).has(t, "type", "activity.committed", "actor", admin.name, "data.values.receipt", "R1")
		if n := len(admin.every(path + "/history?limit=5")); n != 12 {
			t.Errorf("%d events", n)
		}
		admin.ok("GET /tasks?kind=compensation", nil).has(t, "items.*.execution", "[2]")
	})
}

func TestRunningCasesKeepTheirDefinition(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		first := fixture(t, "claim.yaml")
		path := admin.begin(first, `{}`)
		admin.ok("POST /definitions", "# the same\n"+first).has(t, "version", "1")
		admin.ok("POST /definitions", strings.ReplaceAll(first, "assess", "review")).has(t, "version", "2")
		admin.replica().ok("GET "+path, nil).has(t, "ready", `["assess"]`, "definition_version", "1")
		admin.ok("POST /cases", `{"definition": "claim"}`).has(t, "ready", `["review"]`)
		admin.ok("POST /cases", `{"definition": "claim", "definition_version": 1}`).has(t, "ready", `["assess"]`)
		admin.ok("POST /definitions", first).has(t, "version", "3")
	})
}
