package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// buying has something for every table that follows from the log.
const buying = `{key: buying, name: Buying, listed: [vendor],
	fields: [{key: vendor, type: text}, {key: limit, type: integer}, {key: twice, type: integer, formula: limit * 2},
		{key: lines, type: table, row_key: sku, columns: [{key: sku, type: text}, {key: qty, type: integer}, {key: po, type: text}]}],
	activities: [
		{key: capture, reads: [vendor], writes: [lines.sku, lines.qty, limit], group: desk},
		{key: order, for_each: lines, reads: [lines.qty], writes: [lines.po], effect: compensable},
		{key: file, reads: [], writes: []}],
	flows: [{from: start, to: capture}, {from: capture, to: order}, {from: capture, to: file}, {from: order, to: end}, {from: file, to: end}],
	rules: [{key: tell, trigger: {committed: capture}, do: [{notify: operator, message: vendor}]},
		{key: hear, trigger: {signal: news}, do: [{notify: operator}]}]}`

func TestACaseMovesWithAllItsRows(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.subscribe()
		path := admin.begin(buying, fmt.Sprintf(`{"vendor": %q}`, private))
		admin.run(path, "capture", fmt.Sprintf(`{"limit": 5, "lines": [{"sku": %q, "qty": 1}, {"sku": "b", "qty": 5}, {"sku": "c", "qty": 9}]}`, private))
		order := func(activity, sku string) string {
			return path + "/executions/" + admin.ok("POST "+path+"/executions", object{"activity": activity, "item": sku}).at("id").String()
		}
		admin.ok("POST "+order("order", private)+"/commit", object{"outputs": object{"lines": []object{{"sku": private, "po": "P1"}}}})
		admin.ok("POST "+order("order", "b")+"/abort", object{"reason": "no answer"})
		admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "retry"}`)
		admin.ok("POST "+path+"/plans/1/approve", object{})
		running := order("order", "b")
		admin.settle()
		before := func(c client) string {
			return fmt.Sprint(c.ok("GET "+path+"/versions/2", nil), c.ok("GET "+path+"/executions/1", nil), c.ok("GET "+path+"/plans/1", nil))
		}
		was := before(admin)

		admin.ok("POST /definitions", strings.NewReplacer(
			"Buying", "Purchasing", "for_each: lines,", "for_each: items, where: row.qty > 2,", "lines", "items", "order", "buy", "limit * 2", "limit * 3",
			"limit, type: integer", "limit, type: decimal", "twice, type: integer", "twice, type: decimal", "{signal: news}", "{committed: file}",
		).Replace(buying))
		admin.ok("POST "+path+"/incidents", object{"reason": "A new version"})
		admin.refused("404 not_found", "POST "+path+"/incidents/2/plans", `{"remedy": "migrate", "definition_version": 3}`)
		request := `{"remedy": "migrate", "definition_version": 2, "rename": {"lines": "items", "order": "buy"}}`
		admin.ok("POST "+path+"/incidents/2/plans", request).has(t,
			"definition_version", "2", "migration.from_version", "1", "undo.0.activity", "buy", "undo.0.compensate", "true")
		admin.replica().ok("POST "+path+"/plans/2/approve", object{})
		expect(t, admin.differences(), "")

		admin.ok("GET "+path, nil).has(t, "definition_version", "2", "fields.limit", "5", "fields.twice", "15", "migrations.0.from_version", "1")
		admin.ok("GET "+path+"/executions/2", nil).has(t, "definition_version", "1", "activity", "order", "outputs.lines.0.po", "P1")
		admin.ok("GET /cases?q=purchasing", nil).has(t, "items.0.definition_version", "2")
		admin.ok("GET /incidents?activity=buy", nil).has(t, "items.0.id", "1")
		expect(t, before(admin.replica()), was)
		admin.ok("POST "+path+"/executions/2/compensation", `{"result": "done"}`)
		admin.ok("POST "+running+"/commit", object{"outputs": object{"lines": []object{{"sku": "b", "po": "late"}}}})
		admin.ok("POST "+running+"/compensation", `{"result": "done"}`)
		for _, sku := range []string{"b", "c"} {
			admin.ok("POST "+order("buy", sku)+"/commit", object{"outputs": object{"items": []object{{"sku": sku, "po": "P"}}}})
		}
		admin.run(path, "file", `{}`).has(t, "status", "completed")
		admin.settle()
		expect(t, admin.differences(), "")

		eachImport(t, admin.export(), func(t *testing.T, anyone client) {
			expect(t, before(anyone.as(accounts.Admin)), was)
		})
		admin.ok("POST "+path+"/erase", nil)
		admin.isNowhere(private)
		admin.ok("GET "+path+"/versions/2", nil).has(t, "definition_version", "1")
		expect(t, admin.differences(), "")
	})
}

func TestAGroupThatGetsAnActivitySeesNoInputThatItLost(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(buying, `{"vendor": "Acme"}`)
		admin.run(path, "capture", `{"lines": []}`)
		admin.ok("POST /definitions", strings.NewReplacer("reads: [vendor]", "reads: []", "group: desk", "group: temps").Replace(buying))
		admin.ok("POST "+path+"/incidents", object{"reason": "A new version"})
		admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "migrate", "definition_version": 2}`).has(t, "redo.0.activity", "capture")
		admin.ok("POST "+path+"/plans/1/approve", object{})
		admin.ok("GET "+path+"/executions/1", nil).has(t, "inputs.vendor", "Acme")
		expect(t, admin.as(accounts.Worker, "temps").ok("GET "+path+"/executions/1", nil).at("inputs").String(), "{}")
	})
}
