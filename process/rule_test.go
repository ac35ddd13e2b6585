package process

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func withRules(rules string) sketch {
	return sketch{"key: k\nrules: [" + rules + "]", sketchX + ", {key: y, type: integer}, {key: sum, type: integer, formula: x + y}", "{key: a}", "", "start>a a>end"}
}

func TestRuleRefusals(t *testing.T) {
	const notify = "do: [{notify: operator}]"
	for rule, want := range map[string]string{
		"trigger: {}, " + notify:                                            "exactly one of",
		"trigger: {modified: x, started: a}, " + notify:                     "exactly one of",
		"trigger: {modified: xx}, " + notify:                                `mean "x"`,
		"trigger: {started: a, code: n}, " + notify:                         "code goes with aborted",
		"trigger: {after: 2h}, " + notify:                                   "needs since",
		"trigger: {after: soon, since: {started: a}}, " + notify:            "length of time",
		"trigger: {every: daily}, " + notify:                                "cron",
		"trigger: {every: '@every 1s'}, " + notify:                          "cron",
		"trigger: {every: 0 8 * * *, time_zone: Mars}, " + notify:           "time zone",
		"trigger: {every: 0 0 30 2 *}, " + notify:                           "never comes",
		"trigger: {started: a}, do: [{recover: retry, fields: {x: '1'}}]":   "take fields",
		"trigger: {at: x}, " + notify:                                       "must give a date",
		"trigger: {started: a}, when: incident.attempt < 3, " + notify:      "not known here",
		"trigger: {started: a}, when: other.x == 1, " + notify:              "not known here",
		"trigger: {started: a}, when: old.x, " + notify:                     "must give true or false",
		"trigger: {started: a}":                                             "something to do",
		"trigger: {started: a}, do: [{set: {sum: '1'}}]":                    "derived",
		"trigger: {started: a}, do: [{recover: rety}]":                      `mean "retry"`,
		"trigger: {started: a}, do: [{recover: rollback}]":                  "needs a point",
		"trigger: {started: a}, do: [{abort: b}]":                           "not an activity",
		"trigger: {started: a}, do: [{notify: operator, message: x}]":       "must give text",
		"trigger: {started: a}, do: [{notify: operator, fields: {x: '1'}}]": "fields goes with",
	} {
		if _, err := withRules("{key: r, " + rule + "}").compile(t); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}

func TestCheckNamesTheRulesOfEachCycle(t *testing.T) {
	p := withRules(`{key: ping, trigger: {modified: sum}, do: [{set: {x: x + 1}}]}, {key: calm, trigger: {modified: x}, do: [{notify: operator}]}, ` +
		`{key: stop, trigger: {started: a}, do: [{abort: a, code: n.t}]}, {key: pass, trigger: {aborted: a, code: n}, do: [{reassign: a, to: '"b"'}]}, ` +
		`{key: slow, trigger: {after: 1d, since: {modified: y}}, do: [{set: {y: y + 1}}]}`).process(t)
	var cycles []string
	for _, f := range p.Check() {
		if f.Code == "rule_cycle" {
			cycles = append(cycles, strings.Split(f.Message, " can ")[0])
		}
	}
	if got := fmt.Sprint(cycles); got != `[the rule "ping" the rules "stop", "pass"]` {
		t.Error(got)
	}
}

func TestASkipCanCloseACycle(t *testing.T) {
	p := withRules(`{key: pass, trigger: {aborted: a}, do: [{recover: skip, apply: true}]}, {key: stop, trigger: {committed: a}, do: [{abort: a}]}`).process(t)
	if got := fmt.Sprint(p.Check()); !strings.Contains(got, `"pass", "stop" can trigger each other`) {
		t.Error(got)
	}
}

func TestCronAcrossDaylightSavingChanges(t *testing.T) {
	for _, test := range []struct{ spec, zone, from, want string }{
		{"30 8 * * *", "Europe/Rome", "2027-03-27T00:00:00Z", "27 07:30, 28 06:30, 29 06:30"},
		{"30 2 * * *", "Europe/Rome", "2027-03-27T00:00:00Z", "27 01:30, 28 01:30, 29 00:30"}, // skipped: just after the jump
		{"30 2 * * *", "America/New_York", "2027-03-13T00:00:00Z", "13 07:30, 14 07:30, 15 06:30"},
		{"30 1 * * *", "America/New_York", "2027-11-06T00:00:00Z", "06 05:30, 07 05:30, 08 06:30"}, // repeated: once
		{"CRON_TZ=Europe/Rome 30 2 * * *", "", "2027-10-30T00:00:00Z", "30 00:30, 31 01:30, 01 01:30"},
		{"30 * * * *", "Europe/Rome", "2027-10-30T23:45:00Z", "31 00:30, 31 01:30, 31 02:30"},
	} {
		s, err := parseSchedule(test.spec, test.zone)
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse(time.RFC3339, test.from)
		var times []string
		for range 3 {
			at = s.next(at)
			times = append(times, at.UTC().Format("02 15:04"))
		}
		if got := strings.Join(times, ", "); got != test.want {
			t.Errorf("%s in %s: got %s, want %s", test.spec, test.zone, got, test.want)
		}
	}
}

func TestAFieldThatOnlyRulesUseIsNotUnused(t *testing.T) {
	p := sketch{
		"key: k\nrules: [{key: r, trigger: {started: a}, when: x > 0, do: [{set: {y: '1'}}]}]",
		sketchX + ", {key: y, type: integer}, {key: z, type: integer}", "{key: a, reads: [], writes: []}", "", "start>a a>end",
	}.process(t)
	if got := p.Check(); len(got) != 1 || !strings.Contains(got[0].Message, `"z"`) {
		t.Error(got)
	}
}
