package api_test

import (
	"fmt"
	"testing"
	"time"
)

const shop = `
key: shop
fields: [{key: item, type: text}, {key: price, type: decimal}, {key: receipt, type: text}, {key: label, type: text}]
activities:
  - {key: quote, reads: [item], writes: [price]}
  - {key: pack, reads: [item], writes: [label]}
  - {key: charge, reads: [price], writes: [receipt], effect: compensable}
  - {key: send, reads: [receipt], writes: [], effect: irreversible}
flows: [{from: start, to: quote}, {from: quote, to: pack}, {from: pack, to: charge}, {from: charge, to: send}, {from: send, to: end}]`

// packed returns the path of a case that has come to its charge.
func (c client) packed(definition string) string {
	path := c.begin(definition, `{"item": "lamp"}`)
	c.run(path, "quote", `{"price": "9.99"}`)
	c.run(path, "pack", `{"label": "L"}`)
	return path
}

func (c client) halted(definition, code string) string {
	path := c.packed(definition)
	c.ok("POST "+c.start(path, "charge")+"/abort", object{"reason": "no answer", "code": code})
	return path
}

func (c client) proposeBatch(body string) (string, doc) {
	c.t.Helper()
	batch := c.ok("POST /batches", body)
	return "/batches/" + batch.at("id").String(), batch
}

func (c client) finished(batch string) doc {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if b := c.ok("GET "+batch, nil); b.at("status").String() == "done" {
			return b
		}
	}
	c.t.Fatal("the batch did not finish")
	return doc{}
}

func committedLately(activity string) string {
	return fmt.Sprintf(`"committed": {"definition": "shop", "activity": %q, "from": %q, "until": %q, "reason": "wrong list"}`,
		activity, time.Now().Add(-time.Hour).Format(time.RFC3339), time.Now().Add(time.Hour).Format(time.RFC3339))
}

func TestABatchAppliesWhatWasPreviewed(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		first, moved, other := admin.halted(shop, "net.timeout"), admin.halted(shop, "net.reset"), admin.halted(shop, "declined")
		proposer, approver := admin.as("operator"), admin.as("operator")
		history := admin.ok("GET "+first+"/history", nil).String()
		path, batch := proposer.proposeBatch(`{"incidents": {"definition": "shop", "code": "net"}, "remedy": "retry"}`)
		batch.has(t, "status", "proposed", "total", "2", "groups.0.cases", "2", "groups.0.effect.redo", `["charge"]`, "groups.0.effect.keep_count", "2")
		admin.ok("GET "+path, nil).has(t, "groups", batch.at("groups").String())
		if admin.ok("GET "+first+"/history", nil).String() != history {
			t.Error("the preview changed a case")
		}

		admin.ok("POST "+moved+"/incidents", `{"reason": "something else"}`)
		late := admin.halted(shop, "net.timeout")
		approver.ok("POST "+path+"/approve", `{"note": "It is back."}`).has(t, "status", "running")
		admin.replica().working().finished(path).has(t, "counts.applied", "1", "counts.stale", "1")
		admin.ok("GET "+path+"/cases", nil).has(t, "items.*.result", `["applied","stale"]`, "items.*.plan", "[1,null]")
		admin.ok("GET "+first+"/plans/1", nil).has(t, "status", "applied", "proposed_by", proposer.name, "decided_by", approver.name,
			"note", "Batch "+path[len(path)-8:]+". It is back.")
		for _, untouched := range []string{moved, other, late} {
			admin.ok("GET "+untouched+"/plans", nil).has(t, "items", "[]")
		}
		admin.ok("POST "+path+"/approve", nil).has(t, "status", "done", "decided_by", approver.name)
		admin.refused("409 plan_closed", "POST "+path+"/reject", nil)
	})
}

func TestABatchRecallsWrongResults(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.skew.Store(int64(-2 * time.Hour))
		early := admin.packed(shop)
		admin.skew.Store(0)
		charged, sent := admin.packed(shop), admin.packed(shop)
		admin.run(charged, "charge", `{"receipt": "R1"}`)
		admin.run(sent, "charge", `{"receipt": "R2"}`)
		admin.run(sent, "send", `{}`)

		path, _ := admin.working().proposeBatch(`{"remedy": "rollback", ` + committedLately("quote") + `}`)
		admin.ok("GET "+charged+"/incidents", nil).has(t, "items", "[]")
		admin.ok("POST "+path+"/approve", nil)
		admin.finished(path)
		admin.ok("GET "+path+"/cases", nil).has(t, "items.*.result", `["applied","blocked"]`, "items.1.effect.irreversible", `["send"]`)
		admin.ok("GET "+charged, nil).has(t, "status", "compensating", "fields", `{"item":"lamp","label":"L"}`)
		admin.ok("GET "+charged+"/incidents/1", nil).has(t, "reason", "wrong list", "suspects", `["price"]`, "status", "resolved")
		admin.ok("GET "+sent, nil).has(t, "status", "completed")
		admin.ok("GET "+early+"/incidents", nil).has(t, "items", "[]")

		again, batch := admin.proposeBatch(`{"remedy": "rollback", ` + committedLately("quote") + `}`)
		batch.has(t, "counts.ready", "0", "counts.refused", "1")
		admin.refused("409 plan_blocked", "POST "+again+"/approve", nil)

		labels, _ := admin.proposeBatch(`{"remedy": "rollback", ` + committedLately("pack") + `}`)
		admin.ok("POST "+labels+"/approve", nil)
		admin.finished(labels)
		admin.ok("GET "+sent, nil).has(t, "status", "active", "ready", `["pack"]`, "fields.receipt", "R2")
	})
}

func TestABatchWorksOutAgainWhatASignalSet(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		const ruled = shop + "\nrules: [{key: surcharge, trigger: {signal: surcharge}, do: [{set: {price: price + 1}}]}]"
		surcharged := admin.packed(ruled)
		admin.signal("surcharge", "null")
		admin.ok("POST "+admin.start(surcharged, "charge")+"/abort", `{"reason": "no answer"}`)
		admin.halted(ruled, "")

		path, batch := admin.proposeBatch(`{"incidents": {}, "remedy": "rollback", "to": "quote"}`)
		batch.has(t, "groups.*.cases", "[2]")
		admin.ok("GET "+path+"/cases", nil).has(t, "items.*.effect.dropped_writes", `[null,null]`)
		admin.working().ok("POST "+path+"/approve", nil)
		admin.finished(path)
		admin.run(surcharged, "quote", `{"price": 20}`)
		admin.ok("GET "+surcharged, nil).has(t, "fields.price", "21")
		admin.ok("GET "+surcharged+"/provenance", nil).has(t, "items.2.field", "price", "items.2.author", "rule:surcharge")
	})
}

func TestEachRemedyInABatch(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.working()
		for code, c := range map[string]struct{ remedy, at, want string }{
			"a": {`"rollback", "to": "quote"`, "ready", `["quote"]`},
			"b": {`"correct", "fields": {"price": 12345678901234567890.10}`, "fields.price", "12345678901234567890.10"},
			"c": {`"skip", "fields": {"receipt": "cash"}`, "ready", `["send"]`},
			"d": {`"cancel"`, "status", "cancelled"},
		} {
			halted := admin.halted(shop, code)
			path, _ := admin.proposeBatch(fmt.Sprintf(`{"incidents": {"code": %q}, "remedy": %s}`, code, c.remedy))
			admin.ok("POST "+path+"/approve", nil)
			admin.finished(path)
			admin.ok("GET "+halted, nil).has(t, c.at, c.want)
		}
		if n := len(admin.every("/batches?limit=3")); n != 4 {
			t.Errorf("%d batches are listed", n)
		}
	})
}

func TestRefusalsFourEyesAndKeysOfABatch(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		const retry = `{"incidents": {}, "remedy": "retry"}`
		admin.ok("GET /batches", nil).has(t, "items", "[]")
		admin.refused("422 invalid_request", "POST /batches", retry)
		halted := admin.halted(shop+"\napproval: four_eyes", "x")
		admin.refused("422 invalid_request", "POST /batches", `{"remedy": "retry"}`)
		admin.refused("422 invalid_remedy", "POST /batches", `{"incidents": {}, "remedy": "rollback"}`)
		admin.refused("422 invalid_remedy", "POST /batches", `{"remedy": "skip", `+committedLately("quote")+`}`)
		admin.refused("404 not_found", "GET /batches/none", nil)

		id := admin.ok("POST /batches", retry, "Idempotency-Key", "k").at("id").String()
		admin.ok("POST /batches", retry, "Idempotency-Key", "k").has(t, "id", id, "four_eyes", "true")
		admin.refused("422 invalid_request", "GET /batches/"+id+"/cases?after=x", nil)
		admin.refused("403 own_plan", "POST /batches/"+id+"/approve", nil)
		admin.as("operator").ok("POST /batches/"+id+"/approve", nil)
		admin.working().finished("/batches/" + id)
		admin.ok("GET "+halted, nil).has(t, "status", "active")
		admin.ok("GET /batches", nil).has(t, "items.*.id", `["`+id+`"]`)
	})
}

func TestABatchCorrectsTheActivityThatItNames(t *testing.T) {
	const haggling = `
key: shop
fields: [{key: price, type: decimal}, {key: tax, type: decimal}, {key: label, type: text}]
activities:
  - {key: quote, reads: [], writes: [price, tax]}
  - {key: pack, reads: [price], writes: [label]}
  - {key: agree, reads: [], writes: [price, tax]}
flows: [{from: start, to: quote}, {from: quote, to: pack}, {from: pack, to: agree}, {from: agree, to: end}]`
	each(t, func(t *testing.T, admin client) {
		path := admin.begin(haggling, `{}`)
		admin.run(path, "quote", `{"price": "100"}`)
		admin.run(path, "pack", `{"label": "L"}`)
		admin.run(path, "agree", `{"price": "80", "tax": "8"}`)

		batch, _ := admin.working().proposeBatch(`{"remedy": "correct", "fields": {"price": "10", "tax": "1"}, ` + committedLately("quote") + `}`)
		admin.ok("POST "+batch+"/approve", nil)
		admin.finished(batch).has(t, "counts.applied", "1")
		admin.ok("GET "+path+"/plans/1", nil).has(t, "redo.*.activity", `["pack"]`, "changes.*.field", `["label"]`)
		admin.ok("GET "+admin.start(path, "pack"), nil).has(t, "inputs.price", "10")
	})
}
