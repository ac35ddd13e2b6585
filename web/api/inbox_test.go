package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestIncidentsAreGroupedAndSearched(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", `{"key": "shop", "name": "Web orders", "fields": [],
			"activities": [{"key": "a1", "name": "Charge card"}], "flows": [{"from": "start", "to": "a1"}, {"from": "a1", "to": "end"}]}`)
		var ids []string
		for i, failure := range []object{
			{"code": "net", "reason": "Down since noon. お支払いに失敗"},
			{"code": "net.timeout", "reason": "100% ⚠\ufe0flost"},
			{"code": "net.timeout", "reason": `Überweisung in C:\tmp, ΟΔΟΣ Hauptstraße`},
			{"code": "", "reason": "It's a_b"},
		} {
			ids = append(ids, admin.ok("POST /cases", object{"definition": "shop", "key": fmt.Sprint("K", i)}).at("id").String())
			admin.ok("POST "+admin.start("/cases/"+ids[i], "a1")+"/abort", failure)
		}

		for words, want := range map[string]string{
			"NOON down": "K0", "down lost": "", "k2": "K2", "timeout": "K2 K1", "charge orders lost": "K1", "überweisung": "K2",
			"100%": "K1", "a_b": "K3", `c:\tmp`: "K2", "it's": "K3", "%noon%": "K0", "n_on": "", "U\u0308BERW": "K2", "time lost": "K1",
			"οδος": "K2", "HAUPTSTRASSE": "K2", "2": "K2", "支払": "K0", ids[1]: "K1", "#" + ids[1][28:]: "K1",
		} {
			var keys []string
			for _, item := range admin.every("/incidents?limit=1&q=" + url.QueryEscape(words)) {
				keys = append(keys, item.at("case_key").String())
			}
			if got := strings.Join(keys, " "); got != want {
				t.Errorf("%q: got %q, want %q", words, got, want)
			}
		}

		for query, want := range map[string]string{
			"":                                "net.timeout:2 net:1 :1",
			"q=lost":                          "net.timeout:1",
			"code=net":                        "net.timeout:2 net:1",
			"exact=true&activity=a1&code=net": "net:1",
			"exact=true&activity=a1":          ":1",
			"status=resolved":                 "",
			"q=charge":                        "net.timeout:2 net:1 :1",
			"q=charge&code=net.timeout":       "net.timeout:2",
			"key=K1":                          "net.timeout:1",
		} {
			var groups []string
			for _, g := range admin.every("/incidents/groups?limit=2&" + query) {
				groups = append(groups, fmt.Sprintf("%s:%s", g.at("code"), g.at("count")))
			}
			if got := strings.Join(groups, " "); got != want {
				t.Errorf("%q: got %q, want %q", query, got, want)
			}
		}
		admin.ok("GET /incidents/groups?limit=1", nil).has(t, "groups", "3", "incidents", "4", "items.0.latest.0.case_key", "K2")
		admin.refused("422 invalid_request", "GET /incidents?q="+strings.Repeat("word+", 13), nil)
		admin.refused("422 invalid_request", "GET /incidents?q=%25", nil)

		admin.ok("POST /cases/"+ids[1]+"/incidents/1/plans", object{"remedy": "retry"})
		admin.ok("POST /cases/"+ids[1]+"/plans/1/approve", object{})
		admin.ok("GET /incidents/groups", nil).has(t, "groups", "3", "incidents", "3")
		admin.ok("GET /incidents/groups?q=lost", nil).has(t, "groups", "0")
		admin.ok("GET /incidents/groups?q=lost&status=resolved", nil).has(t, "groups", "1", "items.0.latest.0.case_key", "K1")
		admin.ok("GET /incidents?q=timeout", nil).has(t, "items.0.case_key", "K2", "items.1.case_key", "K1")
	})
}

func TestASearchSaysWhenItHasStoppedCounting(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", shop)
		var events []object
		for i := range 1001 {
			events = append(events, object{
				"specversion": "1.0", "source": "shop", "id": fmt.Sprint(i), "subject": fmt.Sprint("K", i), "type": "backstitch.activity.aborted",
				"data": object{"definition": "shop", "activity": "quote", "execution": "1", "reason": "timed out"},
			})
		}
		admin.ok("POST /events", events)
		admin.ok("GET /incidents/groups", nil).has(t, "incidents", "1001", "more", "null")
		admin.ok("GET /incidents/groups?q=timed", nil).has(t, "incidents", "1000", "more", "true", "items.0.latest.0.case_key", "K1000")
		admin.ok("GET /incidents/groups?q=timed+K0", nil).has(t, "incidents", "1", "more", "null")
		if found := admin.every("/incidents?limit=100&q=timed"); len(found) != 1001 {
			t.Errorf("the list has %d", len(found))
		}
	})
}
