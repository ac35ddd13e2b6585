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
		for i, failure := range []object{
			{"code": "net", "reason": "Down since noon"},
			{"code": "net.timeout", "reason": "100% lost"},
			{"code": "net.timeout", "reason": `Überweisung in C:\tmp`},
			{"code": "", "reason": "It's a_b"},
		} {
			path := "/cases/" + admin.ok("POST /cases", object{"definition": "shop", "key": fmt.Sprint("K", i)}).at("id").String()
			admin.ok("POST "+admin.start(path, "a1")+"/abort", failure)
		}

		for words, want := range map[string]string{
			"NOON down": "K0", "down lost": "", "k2": "K2", "timeout": "K2 K1", "charge orders lost": "K1", "überweisung": "K2",
			"%": "K1", "_": "K3", `\`: "K2", "'": "K3", "?": "",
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
	})
}
