package api_test

import (
	"net/url"
	"strings"
	"testing"
)

const listedOrder = `
key: order
name: Große Bestellung
fields:
  - {key: customer, type: text}
  - {key: price, type: decimal}
  - {key: total, type: decimal, formula: price * 2}
  - {key: secret, type: text}
listed: [customer, total]
activities:
  - {key: quote, reads: [secret], writes: [price], provisional: {price: "1"}}
  - {key: ship, reads: [total], writes: []}
flows: [{from: start, to: quote}, {from: quote, to: ship}, {from: ship, to: end}]
`

func (c client) keysOfCases(query string) string {
	var keys []string
	for _, item := range c.every("/cases?limit=2&" + query) {
		keys = append(keys, item.at("key").String())
	}
	return strings.Join(keys, ",")
}

func TestCasesAreFoundByAnyPartOfTheirName(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", listedOrder)
		var id string
		for _, key := range []string{"MÜLLER-4711", "ΟΔΟΣ 9", "100%", "a_b", `a\b`, "axb", "ILIK", ""} {
			id = admin.ok("POST /cases", object{"definition": "order", "key": key}).at("id").String()
		}
		for search, want := range map[string]string{
			"müller":                  "MÜLLER-4711",
			"mu\u0308ll":              "MÜLLER-4711",
			"GROSSE bestellung · Mül": "MÜLLER-4711",
			" er-47 stellung ":        "MÜLLER-4711",
			"οδος":                    "ΟΔΟΣ 9",
			"ılık":                    "ILIK",
			"%":                       "100%",
			"a_b":                     "a_b",
			`\`:                       `a\b`,
			"STELL":                   `,ILIK,axb,a\b,a_b,100%,ΟΔΟΣ 9,MÜLLER-4711`,
		} {
			if got := admin.keysOfCases("q=" + url.QueryEscape(search)); got != want {
				t.Errorf("%q finds %q, want %q", search, got, want)
			}
		}
		found := admin.every("/cases?q=%23" + strings.ToUpper(id[len(id)-8:]))
		if len(found) != 1 || found[0].at("id").String() != id {
			t.Errorf("the end of its id finds %v", found)
		}
		if found := admin.every("/cases?key=4711"); len(found) > 0 {
			t.Errorf("a part of a key finds %v by the exact filter", found)
		}
		admin.refused("422 invalid_request", "GET /cases?q="+strings.Repeat("x", 501), nil)
	})
}

func TestTheListHasEachCasesStepsAndListedFields(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", listedOrder)
		begin := func(key, customer string) string {
			request := object{"definition": "order", "key": key, "fields": object{"customer": customer, "secret": "s"}}
			return "/cases/" + admin.ok("POST /cases", request).at("id").String()
		}
		rowIs := func(key, want string) {
			t.Helper()
			row := admin.ok("GET /cases?key="+key, nil).at("items.0")
			got := strings.Join([]string{row.at("steps").String(), row.at("fields").String()}, " ")
			if got != want {
				t.Errorf("the row of %s has %s, want %s", key, got, want)
			}
		}
		begin("new", strings.Repeat("é", 300))
		halted, done := begin("halted", "Bo"), begin("done", "Ann")
		admin.ok("POST "+admin.start(halted, "quote")+"/abort", object{"reason": "down"})
		admin.run(done, "quote", `{"price": "2.50"}`)

		rowIs("new", `["quote"] {"customer":"`+strings.Repeat("é", 200)+`…"}`)
		rowIs("halted", `["quote"] {"customer":"Bo"}`)
		rowIs("done", `["ship"] {"customer":"Ann","total":"5.00"}`)
		for query, want := range map[string]string{
			"definition=order&step=quote": "halted,new", "step=ship": "done", "definition=other&step=ship": "",
		} {
			if got := admin.keysOfCases(query); got != want {
				t.Errorf("%s finds %q, want %q", query, got, want)
			}
		}

		plan := admin.ok("POST "+halted+"/incidents/1/plans", object{"remedy": "defer"})
		admin.ok("POST "+halted+"/plans/"+plan.at("id").String()+"/approve", object{})
		rowIs("halted", `["quote","ship"] {"customer":"Bo","total":"2"}`)
		if got := admin.ok("GET /cases?key=halted", nil).at("items.0.provisional").String(); got != `["total"]` {
			t.Errorf("the provisional fields are %s", got)
		}

		admin.run(done, "ship", `{}`)
		admin.ok("POST "+done+"/erase", nil)
		rowIs("done", `[] {}`)
		if found := admin.differences(); found != "" {
			t.Error(found)
		}
	})
}
