package api_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// private is in every value and note that is to be erased.
const private = "zebedee"

// gossip has rules that copy a case's values into every table that they can.
const gossip = `
	{key: tell, trigger: {modified: receipt}, do: [{notify: operator, message: secret}]},
	{key: bad, trigger: {committed: assess}, do: [{set: {kind: secret}}]},
	{key: hear, trigger: {signal: news}, do: [{set: {extra: signal.data}}]},
	{key: later, trigger: {after: 24h, since: {case: completed}}, do: [{notify: operator, message: secret}]}`

// tablesWith names the tables in which any column has the text.
func (c client) tablesWith(text string) (names []string) {
	for name, rows := range storetest.OpenRaw(c.t, c.storage).Tables() {
		if slices.ContainsFunc(rows, func(row string) bool { return strings.Contains(row, text) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (c client) isNowhere(text string) {
	c.t.Helper()
	if tables := c.tablesWith(text); len(tables) > 0 {
		c.t.Errorf("%q is still in %v", text, tables)
	}
	if c.storage.DataDir == "" {
		return
	}
	files, _ := filepath.Glob(filepath.Join(c.storage.DataDir, "*"))
	// Another process reads them, because closing a file here would drop SQLite's locks on it.
	stored, err := exec.CommandContext(c.t.Context(), "cat", files...).Output()
	if err != nil || len(stored) == 0 || bytes.Contains(stored, []byte(text)) {
		c.t.Errorf("%q is %d times in the %d bytes of %v: %v", text, bytes.Count(stored, []byte(text)), len(stored), files, err)
	}
}

func (c client) saveDraft(path, text string) {
	c.t.Helper()
	user, err := c.Accounts.CreateUser(c.t.Context(), accounts.NewUser{Name: fmt.Sprint("clerk", tokens.Add(1)), Role: accounts.Worker, Passwordless: true})
	if err == nil {
		key := accounts.DraftKey{Case: strings.TrimPrefix(path, "/cases/"), Execution: 1}
		err = c.Accounts.ChangeDraft(c.t.Context(), accounts.Actor{Name: user.Name}, key, func(url.Values) (url.Values, error) {
			return url.Values{"receipt": {text}}, nil
		})
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

func TestErasureLeavesOnlyTheOutline(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.subscribe()
		admin.ok("POST /definitions", ruled(t, gossip))
		start := fmt.Sprintf(`{"definition": "claim", "fields": {"amount": 5, "secret": %q}}`, private)
		path := "/cases/" + admin.ok("POST /cases", start, "Idempotency-Key", "start").at("id").String()
		admin.signal("news", fmt.Sprintf("%q", strings.Repeat(private+" ", 2000)))
		other := admin.begin(ruled(t, gossip), `{"amount": 6, "secret": "bystander"}`)
		admin.run(path, "assess", `{"approved": true}`)
		admin.saveDraft(path, private)
		admin.ok("POST "+admin.start(path, "pay")+"/abort", object{"reason": private + " has no account", "suspects": []string{"secret"}})
		admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "retry"}`)
		admin.ok("POST "+path+"/plans/1/reject", object{"note": private})
		admin.settle()
		batch := "/batches/" + admin.ok("POST /batches", object{"incidents": object{}, "remedy": "correct", "fields": object{"secret": private + " II"}},
			"Idempotency-Key", "batch").at("id").String()
		admin.ok("POST "+batch+"/approve", object{"note": private})
		admin.working().finished(batch)
		admin.ok("POST "+path+"/incidents/1/annotation", object{"annotation": private})
		admin.refused("409 not_finished", "POST "+path+"/erase", nil)
		admin.run(path, "pay", fmt.Sprintf(`{"receipt": %q}`, private)).has(t, "status", "completed")
		admin.settle()

		replica := admin.replica()
		replica.ok("GET "+path, nil).has(t, "fields.receipt", private)
		outline := func() string {
			history, executions := replica.ok("GET "+path+"/history", nil), replica.ok("GET "+path+"/executions", nil)
			versions := replica.ok("GET "+path+"/versions", nil)
			return fmt.Sprint(
				versions.at("items.*.parents"), versions.at("items.*.plan"), versions.at("items.*.execution"), versions.at("items.*.time"),
				history.at("items.0.actor"), executions.at("items.*.activity"), executions.at("items.*.state"), executions.at("items.*.assignee"),
				executions.at("items.*.ended_at"), replica.ok("GET "+path+"/incidents", nil).at("items.*.resolved_at"),
				replica.ok("GET "+path+"/plans", nil).at("items.*.redo"), replica.ok("GET /firings?status=failed", nil).at("items.*.rule"))
		}
		before, events := outline(), len(admin.every(path+"/history?limit=100"))
		for table := range strings.FieldsSeq("batches deliveries documents drafts events firings incidents notifications precedents receipts") {
			if !slices.Contains(admin.tablesWith(private), table) {
				t.Errorf("the test puts nothing into %s", table)
			}
		}

		erased := admin.ok("POST "+path+"/erase", nil, "Idempotency-Key", "erase").has(t, "status", "completed", "fields", "{}")
		admin.isNowhere(private)
		if after := outline(); after != before || erased.at("erased_at").v == nil {
			t.Errorf("the outline was %s\nand is %s\nof %v", before, after, erased)
		}
		for part := range strings.FieldsSeq(`? /history /executions /executions/1 /incidents/1 /incidents/1/precedents /plans /versions /provenance
			/diff?from=1&to=2 /export?format=json`) {
			if shown := replica.ok("GET "+path+part, nil).String(); strings.Contains(shown, private) {
				t.Errorf("%s: %.300s", part, shown)
			}
		}
		admin.ok("GET /incidents?q="+private, nil).has(t, "items", "[]")
		admin.ok("GET "+other, nil).has(t, "fields.secret", "bystander")

		replica.ok("POST "+path+"/erase", nil).has(t, "erased_at", erased.at("erased_at").String())
		admin.ok("POST "+path+"/erase", nil, "Idempotency-Key", "erase")
		admin.refused("409 case_erased", "POST /cases", start, "Idempotency-Key", "start")
		admin.refused("409 case_erased", "POST "+path+"/incidents", object{"reason": private})
		admin.refused("404 not_found", "POST "+path+"/incidents/1/annotation", object{"annotation": private})
		admin.refused("404 not_found", "POST /cases/none/erase", nil)
		admin.setClock("2100-01-01T00:00:00Z")
		admin.settle()
		history := admin.every(path + "/history?limit=100")
		if history[len(history)-1].has(t, "type", "case.erased", "actor", admin.name); len(history) != events+1 {
			t.Errorf("%d events became %d", events, len(history))
		}
		admin.isNowhere(private)
	})
}

func TestAnErasedCaseTakesNothingMoreFromItsEngine(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(shop)
		e.tell("case.started", fmt.Sprintf(`"fields": {"item": %q, "undeclared": [%[1]q]}`, private))
		asked := e.event("activity.started", about("quote"))
		e.deliver(asked).has(t, "inputs.item", private)
		e.commit("quote", `{"price": 1}`)
		e.ask("pack") // which never ends
		e.ok("POST /events", []any{e.event("activity.started", about("pack"))}, "Idempotency-Key", "again").has(t, "items.0.inputs.item", private)
		held := e.event("fields.changed", fmt.Sprintf(`"fields": {"label": %q}`, private))
		held["caseseq"] = 9
		e.deliver(held)
		e.tell("case.completed", "")

		admin.replica().ok("POST "+e.path+"/erase", nil)
		e.refused("409 case_erased", "POST /events", e.event("activity.started", about("pack")))
		e.refused("409 case_erased", "POST /events", held)
		e.deliver(asked).has(t, "action", "run", "execution", "1", "inputs", "{}")
		admin.ok("GET /tasks", nil).has(t, "items", "[]")
		admin.isNowhere(private)
	})
}

func TestABatchKeepsItsValuesUntilItsLastCaseIsErased(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		first, second := admin.packed(shop), admin.packed(shop)
		cancel := "{" + strings.Replace(committedLately("quote"), "wrong list", private, 1) + `, "remedy": "cancel"}`
		batch, _ := admin.proposeBatch(cancel)
		admin.ok("POST "+batch+"/approve", nil)
		admin.working().finished(batch)

		admin.ok("POST "+first+"/erase", nil).has(t, "status", "cancelled")
		admin.ok("GET "+batch, nil).has(t, "committed.reason", private)
		admin.ok("POST "+second+"/erase", nil)
		admin.ok("GET "+batch, nil).has(t, "committed.reason", "", "counts.applied", "2")
		admin.isNowhere(private)

		_, again := admin.proposeBatch(cancel)
		again.has(t, "counts.refused", "2")
	})
}

func TestABatchLosesItsSearchWithItsLastCase(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.packed(shop)
		admin.ok("POST "+path+"/incidents", `{"reason": "Mrs Quixley rang."}`)
		admin.ok("GET /incidents/groups?q=Mrs+Quix", nil).has(t, "words", `["mrs"]`, "prefixes", `["quix"]`)
		batch, _ := admin.proposeBatch(`{"incidents": {"words": ["Mrs"], "prefixes": ["Quix"]}, "remedy": "cancel"}`)
		admin.ok("POST "+batch+"/approve", nil)
		admin.working().finished(batch)
		admin.ok("POST "+path+"/erase", nil)
		admin.ok("GET "+batch, nil).has(t, "incidents", "{}")
	})
}

// SQLite moves rows between pages as tables grow, and no copy may stay behind.
func TestErasureAmongManyCases(t *testing.T) {
	each(t, func(_ *testing.T, admin client) {
		var paths []string
		for i := range 40 {
			paths = append(paths, admin.begin(shop, fmt.Sprintf(`{"item": %q}`, strings.Repeat(private, 1+i*7%40))))
		}
		for i, path := range paths {
			admin.ok("POST "+path+"/incidents", object{"reason": strings.Repeat(private+" ", 1+i*11%50)}, "Idempotency-Key", path)
		}
		for _, path := range paths {
			admin.ok("POST "+path+"/incidents/1/plans", `{"remedy": "cancel"}`)
			admin.ok("POST "+path+"/plans/1/approve", object{"note": private})
		}
		for _, path := range paths {
			admin.ok("POST "+path+"/erase", nil)
		}
		admin.isNowhere(private)
	})
}

func TestACopyMadeBeforeAnErasureIsNotStoredAfterIt(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		e := admin.engine(shop)
		e.tell("case.cancelled", "")
		admin.ok("POST "+e.path+"/erase", nil)
		late := store.Document{CaseID: strings.TrimPrefix(e.path, "/cases/"), Seq: 2, Fields: private}
		if err := admin.Store.Cases.KeepDocuments(t.Context(), []store.Document{late}); err != nil {
			t.Fatal(err)
		}
		answer := caselog.Answer{Status: http.StatusOK, JSON: strconv.Quote(private)}
		if err := admin.CaseLog.Receipts().Remember(t.Context(), &caselog.Claim{Key: "slow"}, late.CaseID, answer); err != nil {
			t.Fatal(err)
		}
		admin.isNowhere(private)
	})
}

func TestAnErasureDuringAnExportSaysWhatIsLeft(t *testing.T) {
	admin := client{site: serve(t, store.Config{DataDir: t.TempDir()}, &atomic.Int64{}), t: t}.as(accounts.Admin)
	e := admin.engine(shop)
	e.tell("case.started", fmt.Sprintf(`"fields": {"item": %q}`, private))
	e.tell("case.cancelled", "")
	_, err := admin.Store.Dump(t.Context(), io.Discard, func(done, _ int64) {
		if done == 1 {
			admin.refused("503 unavailable", "POST "+e.path+"/erase", nil)
			e.look("fields", "{}")
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	admin.ok("POST "+e.path+"/erase", nil)
	admin.isNowhere(private)
}
