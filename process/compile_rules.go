package process

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const maxRules = 500

func (c *compiler) compileRules() {
	c.rules = map[string]*CompiledRule{}
	c.rulesOn = map[Trigger][]*CompiledRule{}
	if len(c.def.Rules) > maxRules {
		c.fail(codeLimit, "rules", "the definition is over the limit of 500 rules")
		return
	}
	for i := range c.def.Rules {
		r := &CompiledRule{
			Rule: c.def.Rules[i], path: itemPath("rules", i),
			expressions: map[string]Expression{}, types: map[string]versioning.Type{},
		}
		if !c.checkKey(r.path+".key", "a rule", r.Key) {
			continue
		}
		if c.rules[r.Key] != nil {
			c.fail("duplicate_key", r.path+".key", "there is already a rule %q", r.Key)
		}
		c.rules[r.Key] = r
		c.compileTrigger(r)
		c.ruleExpression(r, r.path+".when", r.When, versioning.Boolean, false)
		c.ruleExpression(r, r.path+".unless", r.Unless, versioning.Boolean, false)
		if r.For != nil && c.checkKey(r.path+".for.definition", "the definition in a rule's for", r.For.Definition) {
			c.ruleExpression(r, r.path+".for.where", r.For.Where, versioning.Boolean, true)
		}
		if len(r.Do) == 0 {
			c.fail("missing", r.path, "the rule %q needs something to do", r.Key)
		}
		for j, action := range r.Do {
			c.compileAction(r, itemPath(r.path+".do", j), action)
		}
		for _, x := range r.expressions {
			r.names = append(r.names, x.Fields()...)
		}
		slices.Sort(r.names)
		r.names = slices.Compact(r.names)
	}
	c.checkSimilarity()
}

func (c *compiler) compileTrigger(r *CompiledRule) {
	t, path := r.Trigger, r.path+".trigger"
	var err error
	switch kind := c.checkTrigger(path, t); kind {
	case "":
		return
	case "at":
		if _, notATime := time.Parse(time.RFC3339, t.At); notATime != nil {
			subject := fmt.Sprintf("the time of the rule %q", r.Key)
			if x := c.compileExpression(path+".at", subject, t.At, versioning.DateTime); x != nil {
				r.expressions[t.At] = x
			}
		}
	case "every":
		r.schedule, err = parseSchedule(t.Every, t.TimeZone)
	case "after":
		r.delay, err = ParseDelay(t.After)
		if t.Since == nil {
			err = errors.New("needs since, to say what its delay is counted from")
		} else if slices.Contains([]string{"at", "every", "after"}, c.checkTrigger(path+".since", *t.Since)) {
			err = errors.New("cannot count its delay from another clock")
		}
	}
	if err != nil {
		c.fail("invalid_trigger", path, "the trigger of the rule %q %v", r.Key, err)
	}
	happening := t.happening()
	happening.Code = ""
	c.rulesOn[happening] = append(c.rulesOn[happening], r)
}

// checkTrigger returns the one key that t has, or "".
func (c *compiler) checkTrigger(path string, t Trigger) string {
	kind := c.oneOf(path, "a trigger", map[string]bool{
		"modified":  t.Modified != "",
		"started":   t.Started != "",
		"committed": t.Committed != "",
		"aborted":   t.Aborted != "",
		"case":      t.Case != "",
		"signal":    t.Signal != "",
		"at":        t.At != "",
		"every":     t.Every != "",
		"after":     t.After != "",
	})
	c.onlyWith(path, kind, map[string]bool{
		"code aborted":    t.Code != "",
		"time_zone every": t.TimeZone != "",
		"since after":     t.Since != nil,
	})
	switch kind {
	case "modified":
		if p, _ := c.schema.Path(t.Modified); c.needField(path+".modified", t.Modified) && p.HasRow {
			c.fail("invalid_value", path+".modified", "a rule is on a table or a column, and not on one row")
		}
	case "started", "committed", "aborted":
		c.needActivity(path+"."+kind, t.Started+t.Committed+t.Aborted)
	case "case":
		if t.Case != "started" && t.Case != "completed" {
			c.fail("invalid_trigger", path+".case", "a case trigger is started or completed, not %s", quoted(t.Case))
		}
	}
	return kind
}

func (c *compiler) compileAction(r *CompiledRule, path string, a Action) {
	kind := c.oneOf(path, "an action", map[string]bool{
		"notify":     a.Notify != "",
		"set":        len(a.Set) > 0,
		"start_case": a.StartCase != "",
		"reassign":   a.Reassign != "",
		"abort":      a.Abort != "",
		"report":     a.Report != nil,
		"recover":    a.Recover != "",
	})
	c.onlyWith(path, kind, map[string]bool{
		"message notify":              a.Message != "",
		"key start_case":              a.Key != "",
		"to reassign":                 a.To != "",
		"fields start_case recover":   len(a.Fields) > 0,
		"reason abort report recover": a.Reason != "",
		"code abort report recover":   a.Code != "",
		"point recover":               a.Point != "",
		"undo recover":                a.Undo != "",
		"apply recover":               a.Apply,
	})
	c.ruleExpression(r, path+".message", a.Message, versioning.Text, true)
	c.ruleExpression(r, path+".key", a.Key, versioning.Text, true)
	c.ruleExpression(r, path+".to", a.To, versioning.Text, true)
	// Another definition's names can be checked only when the rule fires.
	ours := r.For == nil || r.For.Definition == c.def.Key
	c.compileWrites(r, path+".set", a.Set, ours)
	c.compileWrites(r, path+".fields", a.Fields, a.StartCase == c.def.Key || (ours && a.StartCase == ""))
	if activity := a.Reassign + a.Abort + a.Point; ours && activity != "" {
		c.needActivity(path, activity)
	}
	for i, field := range a.Report {
		if ours {
			c.needField(itemPath(path+".report", i), field)
		}
	}
	switch {
	case kind == "notify":
		c.checkKey(path+".notify", "a role or group", a.Notify)
	case kind == "reassign" && a.To == "":
		c.fail("missing", path, "reassign needs to: an expression that gives a person's name")
	case kind == "recover" && !slices.Contains(ruleRemedies, a.Recover):
		c.fail("unknown_name", path+".recover",
			"there is no remedy %s%s", quoted(a.Recover), c.hintOrList(a.Recover, ruleRemedies))
	case a.Undo != "" && !slices.Contains(ruleTimings, a.Undo):
		c.fail("unknown_name", path+".undo",
			"there is no way to undo called %s%s", quoted(a.Undo), c.hintOrList(a.Undo, ruleTimings))
	case (a.Recover == "rollback") != (a.Point != ""):
		c.fail("invalid_action", path, "a rollback needs a point, and nothing else takes one")
	case kind == "recover" && len(a.Fields) > 0 && !slices.Contains([]string{"correct", "skip", "defer"}, a.Recover):
		c.fail("invalid_action", path+".fields", "only correct, skip and defer take fields")
	case a.Within != "" && a.Recover != "defer":
		c.fail("invalid_action", path+".within", "only a deferral takes within")
	case a.Within != "":
		if _, err := ParseDelay(a.Within); err != nil {
			c.fail("invalid_value", path+".within", "within %v", err)
		}
	case a.Recover == "correct" && len(a.Fields) == 0:
		c.fail("missing", path, "a correction needs fields")
	}
}

var (
	ruleRemedies = []string{"best", "rollback", "retry", "correct", "skip", "defer", "cancel"}
	ruleTimings  = []string{"now", "if_changed"}
)

func (c *compiler) compileWrites(r *CompiledRule, path string, writes map[string]string, ours bool) {
	for _, key := range sortedKeys(writes) {
		t := versioning.JSON
		if ours && c.needField(path+"."+key, key) {
			field, _ := c.schema.Field(key)
			t = field.Type
			if p, isOfTable := c.schema.Path(key); isOfTable && (p.HasRow || p.Column != nil) && (!p.IsCell() || p.IsRowKey()) {
				c.fail("not_writable", path+"."+key, "a rule writes a whole table or one cell, and not %q", key)
			} else if field.IsDerived() {
				c.fail("not_writable", path+"."+key, "%q is derived, so a rule cannot write it", key)
			}
		}
		if writes[key] == "" {
			c.fail("missing", path+"."+key, `%s needs an expression; write "null" in quotes to clear it`, quoted(key))
		}
		c.ruleExpression(r, path+"."+key, writes[key], t, true)
	}
}

// ruleExpression compiles source, if there is any, with the names that the rule binds.
func (c *compiler) ruleExpression(r *CompiledRule, path, source string, t versioning.Type, seesOther bool) {
	if source == "" {
		return
	}
	on := r.Trigger.happening()
	typeOf := func(name string) (versioning.Type, bool) {
		scope, field, _ := strings.Cut(name, ".")
		switch {
		case name == "incident", name == "signal":
			return versioning.JSON, (name == "incident" && on.Aborted != "") || (name == "signal" && on.Signal != "")
		case scope == "other" && (r.For == nil || !seesOther):
			return "", false
		case scope == "other" && r.For.Definition != c.def.Key:
			return versioning.JSON, field != ""
		case scope == "other", scope == "old":
			t, declared := c.fieldTypes[field]
			return t, declared && t != versioning.Table // name a formula over it instead
		}
		t, declared := c.fieldTypes[name]
		return t, declared
	}
	x := c.compileScoped(path, fmt.Sprintf("an expression of the rule %q", r.Key), source, t,
		expr.Names{TypeOf: typeOf, Table: c.schema.Table})
	if x == nil {
		return
	}
	r.expressions[source] = x
	for _, name := range x.Fields() {
		r.types[name], _ = typeOf(name)
	}
}

func (c *compiler) oneOf(path, what string, given map[string]bool) string {
	keys := slices.DeleteFunc(sortedKeys(given), func(key string) bool { return !given[key] })
	if len(keys) != 1 {
		c.fail("wrong_shape", path, "%s needs exactly one of %s", what, strings.Join(sortedKeys(given), ", "))
		return ""
	}
	return keys[0]
}

// onlyWith refuses a key beside a kind that does not take it. Each entry of given is a key followed by its kinds.
func (c *compiler) onlyWith(path, kind string, given map[string]bool) {
	for _, entry := range sortedKeys(given) {
		if words := strings.Fields(entry); given[entry] && kind != "" && !slices.Contains(words[1:], kind) {
			c.fail("wrong_shape", path+"."+words[0],
				"%s goes with %s, not with %s", words[0], strings.Join(words[1:], " or "), kind)
		}
	}
}

func (c *compiler) needField(path, key string) bool {
	_, declared := c.schema.Field(key)
	if !declared {
		c.fail("unknown_name", path, "%s is not a field%s", quoted(key), c.hint(key, c.fieldKeys))
	}
	return declared
}

func (c *compiler) needActivity(path, key string) bool {
	if c.Activity(key) == nil {
		c.fail("unknown_name", path, "%s is not an activity%s", quoted(key), c.hint(key, c.nodeKeys))
	}
	return c.Activity(key) != nil
}

func (c *compiler) checkSimilarity() {
	for _, key := range sortedKeys(c.def.Similarity) {
		if key != "activity" && key != "code" {
			c.needField("similarity."+key, key)
		}
		if weight, ok := new(big.Rat).SetString(string(c.def.Similarity[key])); !ok || weight.Sign() < 0 {
			c.fail("invalid_value", "similarity."+key, "the weight of %s must be a number from 0 up", quoted(key))
		}
	}
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
