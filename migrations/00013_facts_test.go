package migrations_test

import (
	"database/sql"
	"testing"
)

const storedDefinition = `{
	"flows": [{"from": "split", "to": "a"}, {"from": "split", "to": "b"}, {"from": "split", "to": "a"}],
	"rules": [
		{"key": "once", "trigger": {"signal": "go"}, "do": [{"set": {"x": "1"}}]},
		{"key": "twice", "trigger": {"signal": "go"}, "do": [{"set": {"x": "1"}}, {"set": {"y": "1"}}]}]}`

// oldEvents is one log. Events with the same time were one command. An empty adds means that the fact stays as it is.
var oldEvents = []struct {
	at                              int
	typ, actor, fact, payload, adds string
}{
	{at: 1, typ: "decision.made", fact: `{"flows":[0,2,1]}`, adds: `"taken":["a","a#2","b"]`},
	{at: 1, typ: "decision.made", fact: `{"flows":null}`, adds: `"taken":null`},
	{at: 1, typ: "decision.made", fact: `{"flows":`},

	{
		at: 2, typ: "incident.opened", fact: `{"incident":1,"code":"backstitch.rule_chain"}`,
		payload: `{"note":"Rules kept triggering each other, and were stopped at \"r\" after 100 firings."}`,
		adds:    `"by_server":true`,
	},
	{at: 3, typ: "incident.opened", fact: `{"incident":2,"code":"backstitch.rule_chain"}`, payload: `{"note":"Mine."}`},

	{at: 4, typ: "fields.changed", actor: "rule:once", fact: `{"by":"r"}`, adds: `"firing":7,"in_place":true`},
	{at: 4, typ: "rule.fired", actor: "rule:once", fact: `{"firing":7}`},
	{at: 5, typ: "fields.changed", actor: "rule:once", fact: `{"by":"r","cause":0}`},
	{at: 5, typ: "rule.fired", actor: "rule:once", fact: `{"firing":8}`},
	{at: 6, typ: "fields.changed", actor: "rule:twice", fact: `{"by":"r"}`},
	{at: 6, typ: "rule.fired", actor: "rule:twice", fact: `{"firing":9}`},
	{at: 7, typ: "rule.obeyed", actor: "rule:once", fact: `{"firing":"other/1"}`},
	{at: 7, typ: "fields.changed", actor: "rule:once", fact: `{"by":"r"}`},
	{at: 7, typ: "rule.fired", actor: "rule:once", fact: `{"firing":10}`},
}

func TestStoredFactsGainWhatTheyLeftUnsaid(t *testing.T) {
	eachBefore(t, 13, func(t *testing.T, tx *sql.Tx, migrate func()) {
		exec := func(query string, args ...any) {
			t.Helper()
			_, err := tx.ExecContext(t.Context(), query, args...)
			must(t, err)
		}
		exec("INSERT INTO definitions VALUES ('k', 1, '', $1, '[]', '', 0)", storedDefinition)
		exec(`INSERT INTO cases (case_id, case_key, definition, definition_version, driver, status, started_at)
			VALUES ('c', '', 'k', 1, 'server', 'halted', 0)`)
		for i, e := range oldEvents {
			exec("INSERT INTO events VALUES ('c', $1, $2, $3, '', 0, $4, $5, $6)", i+1, e.typ, e.actor, e.at, e.fact, e.payload)
		}

		migrate()

		for i, e := range oldEvents {
			want := e.fact
			if e.adds != "" {
				want = want[:len(want)-1] + "," + e.adds + "}"
			}
			var got string
			must(t, tx.QueryRowContext(t.Context(), "SELECT fact FROM events WHERE seq = $1", i+1).Scan(&got))
			if got != want {
				t.Errorf("event %d is %s, want %s", i+1, got, want)
			}
		}
	})
}
