package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

const invoice = `
key: invoice
fields:
  - key: lines
    type: table
    row_key: line
    columns:
      - {key: line, type: integer}
      - {key: qty, type: integer, required: true}
      - {key: price, type: decimal}
      - {key: amount, type: decimal, formula: qty * price}
      - {key: po, type: text}
      - {key: scan, type: file}
  - {key: total, type: decimal, formula: 'sum(lines.map(l, l.amount))'}
activities:
  - {key: capture, reads: [], writes: [lines.line, lines.qty, lines.price, lines.scan]}
  - {key: order, for_each: lines, reads: [lines.amount], writes: [lines.po], effect: compensable, group: buyers}
  - {key: post, reads: [total], writes: []}
flows: [{from: start, to: capture}, {from: capture, to: order}, {from: order, to: post}, {from: post, to: end}]
`

const threeLines = `{"lines": [{"line": 10, "qty": 1, "price": "0.10"}, {"line": 2, "qty": 2, "price": "0.10"}, {"line": 7, "qty": 3, "price": "5"}]}`

func (c client) captured() string {
	path := c.begin(invoice, `{}`)
	c.run(path, "capture", threeLines)
	return path
}

func (c client) startRow(path string, line int) string {
	c.t.Helper()
	return path + "/executions/" + c.ok("POST "+path+"/executions", object{"activity": "order", "item": line}).at("id").String()
}

func (c client) order(path string, lines ...int) {
	c.t.Helper()
	for _, line := range lines {
		c.ok("POST "+c.startRow(path, line)+"/commit", fmt.Sprintf(`{"outputs": {"lines": [{"line": %d, "po": "secret-%[1]d"}]}}`, line))
	}
}

func TestRowTasksAreListedInTheTablesOrder(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.captured()
		admin.ok("GET "+path, nil).has(t, "ready", `["order"]`, "fields.total", "15.30", "fields.lines.*.amount", `["0.10","0.20","15"]`)
		var items []string
		for _, task := range admin.every("/tasks?limit=1") {
			items = append(items, task.at("item").String())
		}
		if got := strings.Join(items, " "); got != "10 2 7" {
			t.Errorf("the tasks are for %s", got)
		}
		second := admin.startRow(path, 2)
		admin.ok("GET /tasks?status=started", nil).has(t, "items.*.item", `["2"]`)
		admin.ok("POST "+second+"/release", nil)
		admin.order(path, 10)
		admin.replica().ok("GET /tasks", nil).has(t, "items.*.item", `["7","2"]`)
	})
}

func TestAWorkerSeesAndWritesOnlyTheirRow(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, buyer := admin.captured(), admin.as(accounts.Worker, "buyers")
		task := buyer.startRow(path, 7)
		buyer.ok("GET "+task, nil).has(t, "item", "7", "inputs", `{"lines":[{"amount":"15","line":7}]}`)
		for outputs, field := range map[string]string{
			`{"lines": [{"line": 2, "po": "x"}]}`: "lines",
			`{"lines[2].po": "x"}`:                "lines[2].po",
			`{"lines": [{"line": 7, "qty": 1}]}`:  "lines[7].qty",
			`{"lines[7]": null}`:                  "lines",
			`{"lines.line": [7]}`:                 "lines.line",
		} {
			buyer.refused("422 not_writable", "POST "+task+"/commit", `{"outputs": `+outputs+`}`).has(t, "errors.0.field", field)
		}
		buyer.ok("POST "+task+"/commit", `{"outputs": {"lines[7].po": "P"}}`).has(t, "fields", "{}")
		admin.ok("GET "+task, nil).has(t, "outputs", `{"lines":[{"line":7,"po":"P"}]}`)
	})
}

func TestABadTableIsRefusedByItsCauseAndChangesNothing(t *testing.T) {
	tooMany := strings.TrimSuffix(strings.Repeat(`{"line": 1},`, 10_001), ",")
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(invoice, `{}`)
		capture := admin.start(path, "capture")
		for _, test := range [][3]string{
			{`[` + tooMany + `]`, "422 limit_exceeded", "10001 rows"},
			{`[{"line": 1, "qty": 1}, {"line": "01", "qty": 1}]`, "422 invalid_value", "line 1 twice"},
			{`[{"qty": 1}]`, "422 invalid_value", "number 1, whose key “line” is missing"},
			{`[{"line": 1, "qty": 1, "colour": "red"}]`, "422 invalid_value", `no column "colour"`},
			{`[{"line": 1, "qty": "many"}]`, "422 invalid_value", "line 1 whose “qty”"},
			{`[{"line": 1}]`, "422 invalid_value", "“qty of line 1” is required"},
			{`[{"line": 1, "qty": 1, "amount": 5}]`, "422 not_writable", "is computed"},
			{`[{"line": 1, "qty": 1, "po": "P"}]`, "422 not_writable", "does not write “po”"},
			{`[{"line": 1, "qty": 1, "scan": "nope"}]`, "422 invalid_value", "“scan” of line 1 names the file"},
			{`{"line": 1}`, "422 invalid_value", "a list of rows"},
		} {
			refusal := admin.refused(test[1], "POST "+capture+"/commit", `{"outputs": {"lines": `+test[0]+`}}`)
			if detail := refusal.at("detail").String(); !strings.Contains(detail, test[2]) {
				t.Errorf("%.60s: %s", test[0], detail)
			}
		}
		admin.ok("GET "+path, nil).has(t, "version", "1", "fields", "{}")

		admin.ok("POST "+capture+"/commit", `{"outputs": `+threeLines+`}`)
		admin.refused("422 item_required", "POST "+path+"/executions", `{"activity": "order"}`)
		admin.refused("409 not_ready", "POST "+path+"/executions", `{"activity": "order", "item": "99"}`)
		admin.refused("422 invalid_request", "POST "+path+"/executions", `{"activity": "post", "item": "2"}`)
	})
}

func TestAMinimalAnswerHasNoDocument(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		answer := admin.ok("POST "+admin.startRow(admin.captured(), 2)+"/commit", nil, "Prefer", "respond-async, Return=minimal")
		answer.has(t, "fields", "null", "status", "active", "ready", `["order"]`)
	})
}

func TestAMinimalAnswerHasNoDiagnosis(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.captured()
		answer := admin.ok("POST "+admin.startRow(path, 2)+"/abort", `{"reason": "No stock."}`, "Prefer", "return=minimal")
		answer.has(t, "id", "1", "reason", "No stock.", "candidates", "[]")
		admin.ok("GET "+path+"/incidents/1", nil).has(t, "candidates.0.activity", "capture")
	})
}

func TestPlansDiffsAndProvenanceGoByCell(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.captured()
		admin.order(path, 10, 2, 7)
		fields := `{"lines[10]":null,"lines[2].qty":4,"lines[8]":{"line":8,"price":"1","qty":1}}`
		admin.mend(path, `{"remedy": "correct", "fields": `+fields+`}`).has(t, "fields", fields,
			"undo.*.item", `["2","10"]`, "keep.*.activity", `["capture","order"]`,
			"undo.1.reason", "It is for line 10, which is removed.")
		admin.ok("GET "+path+"/diff?from=5&to=6", nil).has(t,
			"changes.*.field", `["lines[2].amount","lines[2].po","lines[2].qty","lines[8]","lines[10]","total"]`,
			"changes.3.after", `{"amount":"1","line":8,"price":"1","qty":1}`, "changes.4.after", "null")

		how := map[string]string{}
		for _, p := range admin.ok("GET "+path+"/provenance", nil).at("items").list() {
			how[p.at("field").String()] = p.at("how").String() + " " + p.at("execution").String()
		}
		for field, want := range map[string]string{
			"lines[2].qty": "correction 1", "lines[7].qty": "execution 1", "lines[7].po": "execution 4",
			"lines[7].amount": "formula null", "lines[10].qty": "",
		} {
			if how[field] != want {
				t.Errorf("%s came by %q, and not by %q", field, how[field], want)
			}
		}
	})
}

func TestAKeyThatIsSpeltLikeARowOfNoTableIsAField(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(invoice)
		e.commit("capture#1", `{"a[0]": 1, "a[1]": 2, "a[2].b": 3, "lines[x": 4, "lines[y": 5}`)
		admin.ok("GET "+e.path+"/diff?from=1&to=2", nil).has(t, "changes.*.field", `["a[0]","a[1]","a[2].b","lines[x","lines[y"]`)
		admin.ok("GET "+e.path+"/provenance", nil).has(t, "items.*.field", `["a[0]","a[1]","a[2].b","lines[x","lines[y"]`)
	})
}

func TestAFileInACellIsTheServersRecordOfIt(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path, file := admin.begin(invoice, `{}`), admin.upload("scan.pdf", pdf(20))
		forged := fmt.Sprintf(`{"id": %q, "name": "forged", "size": 1, "sha256": %q}`, file.at("id"), strings.Repeat("0", 64))
		admin.run(path, "capture", `{"lines": [{"line": 1, "qty": 1, "scan": `+forged+`}]}`).has(t, "fields.lines.0.scan", file.String())
		admin.mend(path, `{"remedy": "correct", "fields": {"lines[2]": {"qty": 1, "scan": `+forged+`}}}`)
		admin.ok("GET "+path, nil).has(t, "fields.lines.1.scan", file.String())
	})
}

func TestAnErasureTakesCellsAndArguments(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.captured()
		admin.order(path, 10, 2, 7)
		admin.run(path, "post", `{}`)

		e := admin.engine(invoice)
		e.tell("activity.committed", `"activity": "capture", "outputs": `+threeLines)
		e.tell("activity.started", `"activity": "order", "execution": "o", "item": 7, "arguments": {"payee": "secret"}`).
			has(t, "action", "run", "inputs", `{"lines":[{"amount":"15","line":7}]}`)
		e.tell("activity.committed", `"activity": "order", "execution": "o", "outputs": {"lines": [{"line": 7, "po": "secret"}]}`)
		e.look("fields.lines.*.po", `[null,null,"secret"]`)
		e.tell("case.completed", "")

		for _, path := range []string{path, e.path} {
			admin.ok("POST "+path+"/erase", nil).has(t, "fields", "{}")
			for _, part := range []string{"/history", "/executions", "/versions", "/provenance"} {
				if text := admin.replica().ok("GET "+path+part, nil).String(); strings.Contains(text, "secret") {
					t.Errorf("%s: %s", part, text)
				}
			}
		}
	})
}

func TestAnErasureTakesRowKeysThatAreNoLineNumbers(t *testing.T) {
	byAccount := strings.Replace(invoice, "{key: line, type: integer}", "{key: line, type: text}", 1)
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(byAccount, `{}`)
		admin.run(path, "capture", `{"lines": [{"line": "IBAN].1", "qty": 1}, {"line": "IBAN 2", "qty": 1}]}`)
		order := func(item string) {
			execution := admin.ok("POST "+path+"/executions", object{"activity": "order", "item": item}).at("id")
			admin.ok(fmt.Sprintf("POST %s/executions/%s/commit", path, execution), object{"outputs": object{"lines[" + item + "].po": "P"}})
		}
		order("IBAN].1")
		order("IBAN 2")
		admin.ok("POST "+path+"/incidents", `{"reason": "Wrong.", "suspects": ["lines[IBAN 2]"]}`)
		admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "correct", "fields": {"lines[IBAN 2].price": "1"}}`)
		admin.ok("POST "+path+"/plans/1/approve", nil)
		admin.ok("POST "+path+"/executions/3/compensation", `{"result": "done"}`)
		order("IBAN 2")
		admin.run(path, "post", `{}`)

		admin.ok("POST "+path+"/erase", nil)
		admin.replica().ok("GET "+path+"/executions", nil).has(t, "items.*.item", `[null,"#2","#1","#1",null]`)
		events, err := admin.Store.Log.Events(t.Context(), strings.TrimPrefix(path, "/cases/"), 0, 1000)
		if stored := fmt.Sprint(events); err != nil || len(events) == 0 || strings.Contains(stored, "IBAN") {
			t.Errorf("%v: %s", err, stored)
		}
	})
}
