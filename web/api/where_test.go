package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

const bills = `
key: bills
fields:
  - {key: currency, type: text}
  - {key: amount, type: decimal}
  - {key: rate, type: decimal}
  - {key: total, type: decimal, formula: amount * rate}
  - {key: lines, type: table, row_key: no, columns: [{key: no, type: integer}, {key: qty, type: integer}]}
activities:
  - {key: convert, reads: [currency], writes: [rate]}
  - {key: post, reads: [total], writes: [], effect: compensable}
flows: [{from: start, to: convert}, {from: convert, to: post}, {from: post, to: end}]`

func casesWhere(definition, where string) string {
	return "/cases?" + url.Values{"definition": {definition}, "where": {where}}.Encode()
}

// bill returns the path of a case that has its rate.
func (c client) bill(key, currency, amount, rate string) string {
	c.t.Helper()
	path := c.keyed(bills, key, fmt.Sprintf(`{"currency": %q, "amount": %q}`, currency, amount))
	c.run(path, "convert", `{"rate": "`+rate+`"}`)
	return path
}

// billsWhere returns the keys of the cases that match, newest first, from pages of two.
func (c client) billsWhere(where string) string {
	c.t.Helper()
	var keys []string
	for _, item := range c.every(casesWhere("bills", where) + "&limit=2") {
		keys = append(keys, item.at("key").String())
	}
	return strings.Join(keys, " ")
}

func TestCasesAreChosenByTheirData(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.run(admin.bill("a", "USD", "100", "1.20"), "post", `{}`)
		admin.bill("b", "EUR", "-5", "1")
		admin.bill("c", "USD", "9007199254740993", "12")
		admin.bill("d", `'; DROP TABLE cases; -- ? $1 %`, "0.001", "1.2")
		admin.keyed(bills, "e", `{"currency": "usd", "lines": [{"no": 1, "qty": 7}]}`)
		admin.keyed(strings.Replace(bills, "key: bills", "key: others", 1), "other", `{"currency": "USD"}`)
		for where, want := range map[string]string{
			`currency == "USD"`:                            "c a",
			`currency == "USD" && rate > 1.2`:              "c",
			`currency in ["EUR", "usd"]`:                   "e b",
			`currency == "'; DROP TABLE cases; -- ? $1 %"`: "d",
			`currency == "\u0000"`:                         "",
			`rate == 1.2`:                                  "d a",
			`rate == null`:                                 "e",
			`rate > 2 && rate < 1`:                         "",
			`amount < 100`:                                 "d b",
			`amount > 9007199254740992`:                    "c",
			`total == 120`:                                 "a",
			`currency.endsWith("D") || amount < 0`:         "c b a",
			`lines.exists(l, l.qty > 5)`:                   "e",
		} {
			if got := admin.billsWhere(where); got != want {
				t.Errorf("%s: got %q, want %q", where, got, want)
			}
		}
		usd := "GET " + casesWhere("bills", `currency == "USD"`)
		admin.ok(usd+"&status=completed", nil).has(t, "items.*.key", `["a"]`, "searched", "null")
		admin.ok(usd+"&step=post&activity=post&q=c", nil).has(t, "items.*.key", `["c"]`)
	})
}

func TestIncidentsAreChosenByTheirCasesData(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		for i, currency := range []string{"USD", "EUR", "USD"} {
			path := admin.bill(fmt.Sprint(i), currency, "1", "1")
			admin.ok("POST "+admin.start(path, "post")+"/abort", object{"reason": fmt.Sprint("ledger", i), "code": "locked"})
		}
		usd := "?definition=bills&where=" + url.QueryEscape(`currency == "USD"`)
		admin.ok("GET /incidents"+usd+"&status=open&code=locked", nil).has(t, "items.*.case_key", `["2","0"]`)
		admin.ok("GET /incidents"+usd+"&q=ledger0", nil).has(t, "items.*.case_key", `["0"]`)
		admin.ok("GET /incidents"+usd+"&q=ledger1", nil).has(t, "items", "[]")
		admin.ok("GET /incidents/groups"+usd, nil).has(t, "items.*.count", "[2]")
		admin.ok("GET /incidents?definition=bills&definition_version=2", nil).has(t, "items", "[]")
		admin.ok("GET /incidents/groups?definition=bills&definition_version=2", nil).has(t, "items", "[]")
	})
}

func TestAWhereAcrossVersions(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.bill("old", "USD", "1", "1")
		admin.keyed(strings.ReplaceAll(bills, "currency", "money"), "new", `{"amount": 1}`)
		expect(t, admin.billsWhere(`amount == 1`), "new old")
		expect(t, admin.billsWhere(`currency == "USD"`), "old")
		admin.ok("GET "+casesWhere("bills", "amount == 1")+"&definition_version=1", nil).has(t, "items.*.key", `["old"]`)
		admin.ok("GET /cases?definition=bills&definition_version=2", nil).has(t, "items.*.key", `["new"]`)
		admin.refused("422 invalid_request", "GET "+casesWhere("bills", `currency == "USD"`)+"&definition_version=2", nil)
	})
}

func TestAWrongWhereIsRefused(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.bill("a", "USD", "1", "1")
		admin.refused("422 invalid_request", "GET "+casesWhere("bills", "rate > 1 && amuont > 1"), nil).
			has(t, "errors.0.field", "where", "errors.0.character", "13")
		admin.refused("422 invalid_request", "GET "+casesWhere("bills", "rate"), nil)
		admin.refused("400 bad_request", "GET "+casesWhere("bills", "currency == '\xff'"), nil)
		admin.refused("422 limit_exceeded", "GET "+casesWhere("bills", strings.Repeat("true && ", 600)+"true"), nil)
		admin.refused("422 invalid_request", "GET /cases?where=true", nil)
		admin.refused("422 invalid_request", "GET /incidents?definition_version=1", nil)
		admin.refused("404 not_found", "GET "+casesWhere("none", "true"), nil)

		// A worker gets the same answer to a right guess, a wrong one, and a wrong expression.
		worker := admin.as(accounts.Worker)
		for _, where := range []string{"amount == 1", "amount == 2", "amuont"} {
			query := "?definition=bills&where=" + url.QueryEscape(where)
			for _, list := range []string{"/cases", "/incidents", "/incidents/groups"} {
				worker.refused("403 forbidden", "GET "+list+query, nil)
			}
			worker.refused("422 invalid_request", "GET /tasks"+query, nil)
		}
	})
}

func TestAnIndexIsNeverStale(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, replica := admin.bill("a", "USD", "1", "12"), admin.replica()
		expect(t, admin.billsWhere("rate == 12"), "a")

		// Another server corrects it, with a clock that is far behind.
		admin.skew.Store(int64(-time.Hour))
		replica.ok("POST "+path+"/incidents", `{"reason": "wrong rate"}`)
		replica.ok("POST "+path+"/incidents/1/plans", `{"remedy": "correct", "fields": {"rate": 1.2}}`)
		replica.ok("POST "+path+"/plans/1/approve", nil)
		admin.skew.Store(0)
		expect(t, admin.billsWhere("rate == 1.2")+"/"+admin.billsWhere("rate == 12"), "a/")

		e := replica.engine(bills)
		e.commit("convert", `{"rate": 7}`)
		expect(t, admin.billsWhere("rate == 7"), e.key)

		// Each writer finds its own case at once, while the transactions of the others are under way.
		var writers sync.WaitGroup
		for w := range 4 {
			writers.Go(func() {
				for i := range 8 {
					key := fmt.Sprint(100 + 10*w + i)
					replica.bill(key, "USD", "1", key)
					expect(t, admin.billsWhere("rate == "+key), key)
				}
			})
		}
		writers.Wait()
	})
}

func TestAnErasedCaseMatchesNothing(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.bill("a", "USD", "1", "1")
		admin.run(path, "post", `{}`)
		expect(t, admin.billsWhere(`currency == "USD"`), "a")
		admin.ok("POST "+path+"/erase", nil)
		expect(t, fmt.Sprint(storetest.OpenRaw(t, admin.storage).Rows("SELECT field FROM field_values WHERE sort_key <> ''")), "[]")
		expect(t, admin.differences(), "")
		for _, where := range []string{`currency == "USD"`, `currency == null`, `currency != "EUR"`, `true`} {
			expect(t, admin.billsWhere(where), "")
		}
	})
}

func TestASearchThatRunsOutOfTimeSaysHowFarItGot(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		for i := range 9 {
			admin.bill(fmt.Sprint(i), "USD", fmt.Sprint(i), "1")
		}
		admin.Finder.Patience = 0
		newest := admin.ok("GET /cases", nil).at("items.0.started_at").String()
		admin.ok("GET "+casesWhere("bills", "amount + 1 < 3"), nil).
			has(t, "items", "[]", "searched.examined", "1", "searched.back_to", newest)
		expect(t, admin.billsWhere("amount + 1 < 3"), "1 0")
		admin.ok("GET /incidents/groups?definition=bills&where=true", nil).has(t, "items", "[]")

		// An index that is not ready in time is not used, and one job finishes it.
		raw := storetest.OpenRaw(t, admin.storage)
		for range 2 {
			admin.ok("GET "+casesWhere("bills", "amount == 0"), nil).has(t, "items", "[]", "searched.examined", "1")
		}
		expect(t, fmt.Sprint(raw.Rows("SELECT kind FROM river_job")), "[index_field]")
		admin.working()
		for deadline := time.Now().Add(time.Minute); len(raw.Rows("SELECT 1 FROM field_values")) < 9; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the job did not finish the index")
			}
		}
		admin.ok("GET "+casesWhere("bills", "amount == 0"), nil).has(t, "items.*.key", `["0"]`, "next", "null")
	})
}

func TestACaseInWhichAWhereCostsTooMuchIsNotPassedOver(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		const unique = "lines.all(a, lines.exists_one(b, a.qty == b.qty))"
		lines := make([]string, 2000)
		for i := range lines {
			lines[i] = fmt.Sprintf(`{"no": %d, "qty": %[1]d}`, i)
		}
		admin.keyed(bills, "short", `{"lines": [`+lines[0]+`]}`)
		admin.keyed(bills, "long", `{"lines": [`+strings.Join(lines, ",")+`]}`)
		admin.refused("422 limit_exceeded", "GET "+casesWhere("bills", unique), nil).has(t, "errors.0.field", "where", "errors.0.message",
			`The condition has no sure answer in the case "long": it is over the limit of 1,000,000 steps for the cost of an expression.`)
		expect(t, admin.billsWhere("size(lines) < 500 && "+unique), "short")

		batch, _ := admin.proposeBatch(correcting(unique, `"fields": {"currency": "USD"}`))
		admin.ok("GET "+batch+"/cases", nil).has(t, "items.*.case_key", `["short","long"]`, "items.*.result", `["ready","refused"]`)
	})
}
