package casefile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// then makes a process the next version of the story's, and returns the request to move there.
func (s story) then(p *process.Process) casefile.PlanRequest {
	next, earlier := s.DefinitionVersion+1, s.Definitions.Catalog
	s.Definitions.Catalog = func(key string, version int) (*process.Process, error) {
		if version == next {
			return p, nil
		}
		return earlier(key, version)
	}
	return casefile.PlanRequest{Remedy: recovery.Migrate, DefinitionVersion: next}
}

// edited returns the story's process, with texts replaced in its source.
func edited(t testing.TB, source string, oldNew ...string) *process.Process {
	t.Helper()
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(source, oldNew[i]) {
			t.Fatalf("the source has no %q", oldNew[i])
		}
	}
	return must(process.Compile(must(process.Parse([]byte(strings.NewReplacer(oldNew...).Replace(source))))(t)))(t)
}

func tellOf(t *testing.T, source, start string) story {
	s := story{begin(t, edited(t, source), values(start)), t}
	t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
	return s
}

func rowsOf(plan *casefile.Plan) string {
	return fmt.Sprintf("undo: %s; redo: %s; keep: %s; aside: %s",
		activities(plan.Undo), activities(plan.Redo), activities(plan.Keep), activities(plan.IfChanged))
}

const invoicing = `{key: k,
	fields: [{key: amount, type: integer}, {key: kind, type: choice, options: [a, b]}, {key: posting, type: integer}, {key: memo, type: text}],
	activities: [
		{key: enter, reads: [], writes: [amount, kind, memo]},
		{key: approve, reads: [amount], writes: []},
		{key: post, reads: [amount], writes: [posting], effect: compensable},
		{key: pay, reads: [posting], writes: [], effect: irreversible}],
	gateways: [{key: large, type: exclusive}],
	flows: [{from: start, to: enter}, {from: enter, to: large}, {from: large, to: approve, when: amount > 100}, {from: large, to: post},
		{from: approve, to: post}, {from: post, to: pay}, {from: pay, to: end}], rules: []}`

func posted(t *testing.T) story {
	s := tellOf(t, invoicing, "")
	s.run("enter", `amount=70 kind="a"`)
	s.run("post", "posting=1")
	return s
}

func TestWhatStandsInAnotherVersion(t *testing.T) {
	const (
		allStands = "undo: ; redo: ; keep: enter post; aside: "
		enterGoes = "undo: enter; redo: enter; keep: ; aside: post"
		postGoes  = "undo: post; redo: post; keep: enter; aside: "
	)
	for name, tc := range map[string]struct {
		edit       []string
		rows, then string
	}{
		"a guard that chooses as before": {[]string{"> 100", "> 80"}, allStands, "active pay"},
		"a guard that does not":          {[]string{"> 100", "> 50"}, "undo: ; redo: ; keep: enter; aside: post", "active approve"},
		"one more read, with no value":   {[]string{"[amount], writes: [posting]", "[amount, memo], writes: [posting]"}, allStands, "active pay"},
		"one more read, with a value":    {[]string{"[amount], writes: [posting]", "[amount, kind], writes: [posting]"}, postGoes, "compensating"},
		"one read fewer":                 {[]string{"[amount], writes: [posting]", "[], writes: [posting]"}, postGoes, "compensating"},
		"a wider type":                   {[]string{"amount, type: integer", "amount, type: decimal"}, allStands, "active pay"},
		"a type that does not fit":       {[]string{"posting, type: integer", "posting, type: date"}, postGoes, "compensating"},
		"an option that is gone":         {[]string{"[a, b]", "[b]"}, enterGoes, "active enter"},
		"a write that is gone":           {[]string{"[amount, kind, memo]", "[amount, memo]"}, enterGoes, "active enter"},
		"a field that is now required":   {[]string{"memo, type: text", "memo, type: text, required: true"}, enterGoes, "active enter"},
		"a condition that it meets":      {[]string{"writes: [posting]", "writes: [posting], ensure: posting < amount"}, allStands, "active pay"},
		"a condition that it fails":      {[]string{"writes: [posting]", "writes: [posting], ensure: posting > amount"}, postGoes, "compensating"},
		"duties that are kept apart":     {[]string{"writes: [posting]", "writes: [posting], not_by: [enter]"}, postGoes, "compensating"},
		"a sphere that control passes":   {[]string{"writes: [posting]", "writes: [posting], spheres: [s]"}, allStands, "active pay"},
		"a sphere that would have to wait": {
			[]string{"writes: [posting]", "writes: [posting], spheres: [s]", "> 100", "> 50"}, postGoes, "compensating",
		},
		"an effect that it did not have then": {
			[]string{"memo]}", "memo], effect: irreversible}", "[a, b]", "[b]"}, enterGoes, "active enter",
		},
		"an effect that it no longer has": {
			[]string{"[amount], writes: [posting], effect: compensable", "[], writes: [posting]"}, postGoes, "compensating",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := posted(t)
			plan := s.apply(s.then(edited(t, invoicing, tc.edit...)))
			same(t, "the plan", rowsOf(plan), tc.rows)
			same(t, "whether it is feasible", plan.Feasible, true)
			s.is(tc.then)
		})
	}
}

func TestAFieldThatIsGoneLeavesOnlyTheDocument(t *testing.T) {
	s := posted(t)
	plan := s.apply(s.then(edited(t, invoicing, "{key: kind, type: choice, options: [a, b]}, ", "", "kind, memo", "memo")))
	same(t, "the changes", fmt.Sprint(plan.Changes), `[{kind "a" }]`)
	s.holds("amount=70 posting=1")
	same(t, "what enter wrote", fmt.Sprint(s.Definitions.RecordOf(s.Executions[0]).Results), "map[amount:70 kind:a]")
	_, err := s.propose(correct(`kind="b"`))
	refusedAs(t, problem.NotWritable, err)
}

func TestAnActivityThatIsGoneIsCompensatedAsItRan(t *testing.T) {
	s := posted(t)
	renamed := edited(t, invoicing, "post,", "book,", "post}", "book}", "posting", "entry")
	plan := must(s.propose(s.then(renamed)))(t)
	same(t, "with no renames", rowsOf(plan), "undo: post; redo: ; keep: enter; aside: ")
	same(t, "whether it is compensated", plan.Undo[0].Compensate, true)

	req := s.then(renamed)
	req.Rename = map[string]string{"post": "book", "posting": "entry"}
	same(t, "with them", rowsOf(s.apply(req)), "undo: ; redo: ; keep: enter book; aside: ")
	s.holds("amount=70 entry=1 kind=a")
	s.apply(correct("amount=71"))
	ran := s.Definitions.RecordOf(s.Queue[0])
	same(t, "what is compensated", fmt.Sprint(ran.Version, " ", ran.Activity, ran.Results), "1 postmap[posting:1]")
}

func TestAPaymentThatWouldDifferBlocksAMigrationUnlessItIsPinned(t *testing.T) {
	s := posted(t)
	pay := s.run("pay", "")
	req := s.then(edited(t, invoicing, "reads: [posting]", "reads: [posting, kind]"))
	plan := must(s.propose(req))(t)
	_, err := s.Approve(plan.Number, casefile.Approval{})
	refusedAs(t, problem.PlanBlocked, err)

	req.Keep = []int{pay.Number}
	same(t, "whether it is feasible with a pin", s.apply(req).Feasible, true)
	s.is("completed")

	req = s.then(edited(t, invoicing, "{from: post, to: pay}", "{from: post, to: paid}, {from: paid, to: pay, when: amount > 500}, {from: paid, to: end}",
		"gateways: [", "gateways: [{key: paid, type: exclusive}, "))
	req.Keep = []int{pay.Number}
	_, err = s.propose(req)
	refusedAs(t, problem.CannotKeep, err)
}

func TestARetryInAnotherVersionKeepsItsEffectKey(t *testing.T) {
	s := posted(t)
	failed := s.fail("pay", false)
	req := s.then(edited(t, invoicing, "pay", "remit"))
	req.Rename = map[string]string{"pay": "remit"}
	s.apply(req)
	s.is("active remit")
	same(t, "the effect key", s.EffectKey(s.start("remit")), s.EffectKey(failed))
}

func TestAnInterruptedTaskStillCommitsWithItsOldFields(t *testing.T) {
	s := tellOf(t, invoicing, "")
	s.run("enter", "amount=70")
	post := s.start("post")
	plan := s.apply(s.then(edited(t, invoicing, "> 100", "> 50", "posting, type: integer", "posting, type: date")))
	same(t, "whether it is interrupted", plan.Redo[0].Interrupted, true)
	ok(t, s.Commit(post.Number, values("posting=1")))
	same(t, "what is compensated", fmt.Sprint(s.Definitions.RecordOf(s.Queue[0]).Results), "map[posting:1]")
}

func TestAMigrationIsRefusedWithItsCause(t *testing.T) {
	table := "memo, type: table, row_key: n, columns: [{key: n, type: integer}]"
	for cause, tc := range map[string]struct {
		edit   []string
		change func(*casefile.PlanRequest)
	}{
		"needs the definition_version":        {nil, func(r *casefile.PlanRequest) { r.DefinitionVersion = 0 }},
		"is on version 1 already":             {nil, func(r *casefile.PlanRequest) { r.DefinitionVersion = 1 }},
		"undo must be if_changed":             {nil, func(r *casefile.PlanRequest) { r.Undo = recovery.Now }},
		"Only a rollback takes a point":       {nil, func(r *casefile.PlanRequest) { r.Point = 1 }},
		"Only migrate takes":                  {nil, func(r *casefile.PlanRequest) { r.Remedy = recovery.Retry }},
		`no activity "typo" to redo`:          {nil, func(r *casefile.PlanRequest) { r.Redo = []string{"typo"} }},
		`or field "typo" to rename`:           {nil, func(r *casefile.PlanRequest) { r.Rename = map[string]string{"typo": "post"} }},
		`no "amount" that is of the same`:     {nil, func(r *casefile.PlanRequest) { r.Rename = map[string]string{"post": "amount"} }},
		`both "pay" and "post" would become`:  {nil, func(r *casefile.PlanRequest) { r.Rename = map[string]string{"post": "pay"} }},
		`There is no field "typo"`:            {nil, func(r *casefile.PlanRequest) { r.Fields = values("typo=1") }},
		"start value of “memo” is not valid":  {[]string{"memo, type: text", "memo, type: date"}, nil},
		"“memo” is a table in only one":       {[]string{"memo, type: text", table}, nil},
		"Only an engine can drive":            {[]string{"{key: k,", "{key: k, imported: true, engine_only: [it has a signal],"}, nil},
		"“memo” cannot be set by an operator": {[]string{"type: text", "type: text, correctable: false"}, func(r *casefile.PlanRequest) { r.Fields = values(`memo="x"`) }},
	} {
		t.Run(cause, func(t *testing.T) {
			s := tellOf(t, invoicing, `memo="hello"`)
			s.run("enter", "amount=70")
			req := s.then(edited(t, invoicing, tc.edit...))
			if tc.change != nil {
				tc.change(&req)
			}
			if _, err := s.propose(req); problem.From(err) == nil || !strings.Contains(err.Error(), cause) {
				t.Fatalf("got %v", err)
			}
			same(t, "the plans", len(s.Plans.All), 0)
		})
	}
}

const ordering = `{key: k,
	fields: [{key: lines, type: table, row_key: line, columns: [{key: line, type: integer}, {key: qty, type: integer}, {key: po, type: integer}]}],
	activities: [
		{key: capture, reads: [], writes: [lines.line, lines.qty]},
		{key: order, for_each: lines, reads: [lines.qty], writes: [lines.po], effect: compensable},
		{key: close, reads: [lines.po], writes: []}],
	flows: [{from: start, to: capture}, {from: capture, to: order}, {from: order, to: close}, {from: close, to: end}]}`

func TestRowsMoveOneByOne(t *testing.T) {
	s := tellOf(t, ordering, "")
	s.run("capture", `lines=[{"line":1,"qty":1},{"line":2,"qty":5},{"line":3,"qty":9}]`)
	for _, line := range []string{"1", "2"} {
		ok(t, s.Commit(must(s.StartFor("order", line))(t).Number, values("lines["+line+"].po=7")))
	}
	running := must(s.StartFor("order", "3"))(t)
	req := s.then(edited(t, ordering, "for_each: lines,", "for_each: items, where: row.count > 2,", "lines", "items", "qty", "count"))
	req.Rename = map[string]string{"lines": "items", "lines.qty": "items.count"}
	plan := s.apply(req)
	same(t, "the plan", rowsOf(plan), "undo: order; redo: order; keep: capture order; aside: ")
	same(t, "the row that is left out", plan.Undo[0].Item, "1")
	ok(t, s.Compensate(plan.Undo[0].Execution, casefile.Done, ""))
	same(t, "the one whose worker knows the old keys", plan.Redo[0].Execution, running.Number)
	ok(t, s.Commit(must(s.StartFor("order", "3"))(t).Number, values("items[3].po=8")))
	s.is("active close")
	same(t, "what a correction of one cell redoes", s.apply(correct("items[2].count=6")).Redo[0].Item, "2")
}

func TestTimersBecomeTheNewVersions(t *testing.T) {
	rule := func(key, after string) string {
		return fmt.Sprintf("{key: %s, trigger: {after: %s, since: {started: post}}, do: [{notify: operator}]}", key, after)
	}
	withRules := func(all ...string) string {
		return strings.Replace(invoicing, "rules: []", "rules: ["+strings.Join(all, ", ")+"]", 1)
	}
	s := tellOf(t, withRules(rule("same", "4h"), rule("sooner", "9h"), rule("gone", "2h")), "")
	s.run("enter", "amount=70")
	s.start("post")
	s.wait(time.Hour)
	s.apply(s.then(edited(t, withRules(rule("same", "4h"), rule("sooner", "3h"), rule("new", "5h")))))
	for range 9 {
		s.wait(time.Hour)
	}
	var rang []string
	for _, n := range rules.Of(s.Case).Notifications {
		rang = append(rang, fmt.Sprint(n.Rule, " ", n.At.Sub(noon).Hours()))
	}
	same(t, "what rang, and after how many hours", rang, []string{"sooner 3", "same 4", "new 5"})
}

func TestWhatASignalSetFollowsItsRule(t *testing.T) {
	const activities, flows = "{key: a, reads: [], writes: [x]}, {key: b, reads: [y], writes: []}", "start>a>b>end"
	s := tell(t, activities, flows, "", "{key: fee, trigger: {signal: fee}, do: [{set: {y: signal.n + 1}}]}")
	s.run("a", "x=10")
	s.signal("fee", `{"n": 2}`)
	s.apply(s.then(sketch(t, activities, flows, "{key: fee, trigger: {signal: fee}, do: [{set: {y: signal.n + x}}]}")))
	s.holds("x=10 y=12")
	s.apply(correct("x=20"))
	s.holds("x=20 y=22")
	plan := s.apply(s.then(sketch(t, activities, flows)))
	same(t, "what is dropped", plan.Dropped, []casefile.OutsideWrite{{By: "the rule “fee”", Fields: []string{"y"}}})
	s.holds("x=20")
}

func TestACompletedCaseThatOnlyMovesDoesNotEndTwice(t *testing.T) {
	const (
		thanks = "{key: thanks, trigger: {case: completed}, do: [{set: {y: x + %d}}, {notify: operator}]}"
		survey = "{key: survey, trigger: {after: 2h, since: {case: completed}}, do: [{notify: operator}]}"
		a      = "{key: a, reads: [], writes: [x]}"
	)
	s := tell(t, a, "start>a>end", "", fmt.Sprintf(thanks, 1), survey)
	s.run("a", "x=10")
	s.wait(time.Hour)
	s.apply(s.then(sketch(t, a, "start>a>end", fmt.Sprintf(thanks, 2), survey)))
	s.is("completed")
	s.holds("x=10 y=12")
	s.wait(time.Hour)
	same(t, "the notifications", len(rules.Of(s.Case).Notifications), 2)

	s.apply(s.then(sketch(t, a+", {key: b, reads: [], writes: []}", "start>a>b>end", fmt.Sprintf(thanks, 2))))
	s.run("b", "")
	s.fire()
	same(t, "the notifications after new work", len(rules.Of(s.Case).Notifications), 3)
}

func TestACaseFollowsItsEngineToAnotherVersion(t *testing.T) {
	s := drivenBy(t, readerOfX, "x=1 y=2")
	next := s.then(edited(t, `{key: k, imported: true, fields: [{key: x, type: decimal}, {key: y, type: integer}, {key: z, type: decimal}],
		activities: [{key: new, reads: [], writes: []}, {key: a, reads: [y], writes: []}, {key: b, reads: [y], writes: [z]}],
		flows: [{from: start, to: new}, {from: new, to: a}, {from: a, to: b}, {from: b, to: end}]}`))
	_, err := s.propose(next)
	refusedAs(t, problem.WrongDriver, err)
	s.apply(retry)

	s.say(engine.Event{Type: engine.ActivityCommitted, Execution: "a1", Seq: 1}, "")
	s.say(engine.Event{Type: engine.ActivityCommitted, Execution: "b1", Seq: 3, DefinitionVersion: 2}, "z=3")
	s.say(engine.Event{Type: engine.CaseMigrated, Seq: 2, DefinitionVersion: 2}, "")
	same(t, "the deviations", s.deviations(), []string{"The engine moved its instance to a place after new, which has not run."})
	s.holds("x=1 y=2 z=3")
	same(t, "redone for y", activities(must(s.propose(correct("y=3")))(t).Redo), "b")
	same(t, "redone for x", activities(s.apply(correct("x=3")).Redo), "a")

	third := s.then(s.Process)
	s.say(engine.Event{Type: engine.CaseMigrated, DefinitionVersion: third.DefinitionVersion}, "")
	same(t, "the version after an event in the middle of a recovery", s.DefinitionVersion, 2)
}
