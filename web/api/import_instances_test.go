package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

const (
	orderLines = `<multiInstanceLoopCharacteristics c:collection="lines" c:elementVariable="line"/>`
	linesTable = `fields: {lines: {type: table, row_key: line,
  columns: [{key: line, type: integer}, {key: qty, type: integer}, {key: po, type: text}]}}
`
	threeOrderLines = `{"lines": [{"line": 1, "qty": 5}, {"line": 2, "qty": 6}, {"line": 3, "qty": 7}]}`
	// compensatedOrder is undone as a whole, so ship carries the effect of pack too.
	compensatedOrder = `<subProcess id="order">` + orderLines + `<task id="pack"/><task id="ship"/>
		<sequenceFlow sourceRef="pack" targetRef="ship"/></subProcess>
		<boundaryEvent id="x" attachedToRef="order"><compensateEventDefinition/></boundaryEvent>
		<task id="recall" isForCompensation="true"/><association sourceRef="x" targetRef="recall"/>`
)

// importOrders imports a process in which post follows order.
func (c client) importOrders(order, overlay string) *engine {
	c.t.Helper()
	c.importWith(`<definitions xmlns:c="http://camunda.org/schema/1.0/bpmn"><process id="orders">`+order+
		`<task id="post"/><sequenceFlow sourceRef="order" targetRef="post"/></process></definitions>`, overlay, "b")
	return &engine{client: c.as(accounts.Engine), definition: "orders", key: fmt.Sprint("D", eventIDs.Add(1))}
}

func (e *engine) askFor(run, item, arguments string) doc {
	e.t.Helper()
	return e.tell("activity.started", fmt.Sprintf(`%s, "item": %q, "arguments": %s`, about(run), item, arguments))
}

// packAndShip runs both activities for each line.
func (e *engine) packAndShip() {
	e.t.Helper()
	e.tell("case.started", `"fields": `+threeOrderLines)
	for _, item := range []string{"1", "2", "3"} {
		for _, run := range []string{"pack#" + item, "ship#" + item} {
			e.askFor(run, item, item).has(e.t, "action", "run", "deviations", "null")
			e.commit(run, `{}`)
		}
	}
	e.abort("post")
}

func TestAnImportedActivityRunsForEachRow(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.importOrders(`<task id="order">`+orderLines+`</task>`,
			linesTable+`activities: {order: {writes: [lines.po], effect: compensable}, post: {reads: [], writes: []}}`)
		path := "/cases/" + admin.ok("POST /cases", `{"definition": "orders", "fields": `+threeOrderLines+`}`).at("id").String()
		for _, item := range []string{"3", "1", "2"} {
			id := admin.ok("POST "+path+"/executions", object{"activity": "order", "item": item}).at("id").String()
			admin.ok("POST "+path+"/executions/"+id+"/commit", fmt.Sprintf(`{"outputs": {"lines[%s].po": "P%[1]s"}}`, item))
		}
		admin.ok("POST "+admin.start(path, "post")+"/abort", object{"reason": "Too many"})
		admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "correct", "fields": {"lines[2].qty": 1}}`).
			has(t, "undo.*.item", `["2"]`, "keep.*.item", `["3","1"]`)

		admin.ok("POST /cases", `{"definition": "orders", "fields": {"lines": []}}`).has(t, "ready", `["post"]`)
	})
}

func TestTheServerRunsNoInstanceInPlaceOfMany(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", `{key: payouts, activities: [{key: pay, multi_instance: true}],
			flows: [{from: start, to: pay}, {from: pay, to: end}]}`).has(t, "warnings.*.code", `["engine_only"]`)
		admin.ok("GET /definitions/payouts", nil).has(t, "warnings.*.code", `["engine_only"]`)
		refusal := admin.refused("422 engine_only", "POST /cases", object{"definition": "payouts"})
		if !strings.Contains(refusal.at("detail").String(), "for_each") {
			t.Errorf("it names no cure: %s", refusal)
		}
	})
}

func TestOneItemOfACompensatedSubprocessIsUndoneAsAWhole(t *testing.T) {
	const sets = `activities: {pack: {reads: [lines.qty], writes: []}, ship: {reads: [], writes: []}, post: {reads: [], writes: []}}`
	each(t, func(t *testing.T, admin client) {
		e := admin.importOrders(compensatedOrder, linesTable+sets)
		e.refused("422 item_required", "POST /events", e.event("activity.started", about("pack")))
		e.packAndShip()
		admin.ok("POST "+e.path+"/incidents/1/plans", `{"remedy": "correct", "fields": {"lines[2].qty": 1}}`).
			has(t, "keep.*.item", `["1","1","3","3"]`)
		admin.ok("POST "+e.path+"/plans/1/approve", nil)
		e.look("pending_compensations", "[4]")
	})
}

func TestOtherArgumentsRedoNoPartOfACompensatedSubprocess(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.importOrders(compensatedOrder, "{}")
		e.packAndShip()
		e.mend(admin, `{"remedy": "retry"}`)
		e.resume("all")
		e.askFor("pack#4", "1", "1").has(t, "action", "reuse")
		e.askFor("pack#5", "2", "20").has(t, "action", "wait")

		e.mend(admin, `{"remedy": "rollback", "point": 3}`)
		admin.ok("GET "+e.path+"/executions/4", nil).has(t, "compensation.result", "done")
	})
}

func TestWorkWithNoItemTiesAllOfACompensatedSubprocess(t *testing.T) {
	each(t, func(_ *testing.T, admin client) {
		e := admin.importOrders(compensatedOrder, `activities: {pack: {reads: [], writes: []}, ship: {reads: [], writes: []}}`)
		e.tell("case.started", `"fields": `+threeOrderLines)
		for _, item := range []string{"1", "2"} {
			e.commit("pack#"+item, `{}`)
			e.tell("activity.committed", about("ship#"+item)+`, "item": "`+item+`"`)
		}
		e.abort("post")
		admin.ok("POST "+e.path+"/incidents/1/plans", `{"remedy": "rollback", "point": 3}`)
		admin.ok("POST "+e.path+"/plans/1/approve", nil)
		e.look("pending_compensations", "[4,2]")
	})
}

// payOrWire has each line take its own branch.
const payOrWire = `<subProcess id="order">` + orderLines + `<task id="check"/><exclusiveGateway id="how"/><task id="pay"/><task id="wire"/>
	<sequenceFlow sourceRef="check" targetRef="how"/><sequenceFlow sourceRef="how" targetRef="pay"/>
	<sequenceFlow sourceRef="how" targetRef="wire"/></subProcess>`

func TestAnItemOnAnotherBranchIsNotPaidTwice(t *testing.T) {
	for effect, status := range map[string]string{"compensable": "compensating", "irreversible": "halted"} {
		t.Run(effect, func(t *testing.T) {
			each(t, func(t *testing.T, admin client) {
				e := admin.importOrders(payOrWire, linesTable+fmt.Sprintf(`activities: {check: {reads: [], writes: []}, post: {reads: [], writes: []},
					pay: {reads: [lines.po], writes: [], effect: %s}, wire: {reads: [lines.po], writes: [], effect: %[1]s}}`, effect))
				e.tell("case.started", `"if_changed": true, "fields": {"lines": [{"line": 1}, {"line": 2}]}`)
				for _, run := range []string{"check#1", "pay#1", "check#2", "pay#2"} {
					_, item, _ := strings.Cut(run, "#")
					e.askFor(run, item, item)
					e.commit(run, `{}`)
				}
				e.abort("post")
				e.mend(admin, `{"remedy": "correct", "fields": {"lines[2].po": "By wire"}, "undo": "if_changed"}`)
				e.resume("all")

				e.askFor("check#3", "2", "2").has(t, "action", "reuse")
				e.askFor("wire#3", "2", "2").has(t, "action", "wait")
				e.look("status", status)
				admin.ok("GET "+e.path+"/executions/2", nil).has(t, "state", "set_aside")
			})
		})
	}
}
