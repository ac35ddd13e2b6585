package process

import (
	"slices"
	"strings"
)

// setsOff returns the rules that a rule's actions can trigger at once, in any
// case of this process. A rule with a delay is left out: time breaks the chain.
func (p *Process) setsOff(r *CompiledRule) (next []*CompiledRule) {
	on := func(happening Trigger) { next = append(next, p.RulesOn(happening)...) }
	modify := func(writes map[string]string) {
		for _, field := range p.schema.WithDerived(sortedKeys(writes)) {
			on(Trigger{Modified: field})
		}
	}
	for _, a := range r.Do {
		switch {
		case a.StartCase == p.def.Key:
			on(Trigger{Case: "started"})
		case a.StartCase != "", r.For != nil && r.For.Definition != p.def.Key:
		case a.Reassign != "":
			on(Trigger{Started: a.Reassign})
		case a.Abort != "":
			on(Trigger{Aborted: a.Abort, Code: a.Code})
		case a.Apply && a.Recover != "best":
			modify(a.Fields)
			if a.Recover != "cancel" && a.Recover != "retry" {
				on(Trigger{Case: "completed"})
			}
			for _, activity := range p.def.Activities {
				mayBeIt := r.For != nil || slices.Contains([]string{"", activity.Key}, r.Trigger.happening().Aborted)
				if mayBeIt && (a.Recover == "skip" || a.Recover == "defer") {
					on(Trigger{Committed: activity.Key})
					modify(activity.Provisional)
				}
			}
		default:
			modify(a.Set)
		}
	}
	return slices.DeleteFunc(next, func(r *CompiledRule) bool { return r.Trigger.After != "" })
}

// checkRules warns of each group of rules that can keep triggering each other.
// Conditions are not evaluated, so a cycle may well end in practice.
func (c *checker) checkRules() {
	triggers, reaches := map[*CompiledRule][]*CompiledRule{}, map[*CompiledRule]map[*CompiledRule]bool{}
	for i := range c.def.Rules {
		triggers[c.rules[c.def.Rules[i].Key]] = c.setsOff(c.rules[c.def.Rules[i].Key])
	}
	for r := range triggers {
		reaches[r] = map[*CompiledRule]bool{}
		for queue := []*CompiledRule{r}; len(queue) > 0; queue = queue[1:] {
			for _, next := range triggers[queue[0]] {
				if !reaches[r][next] {
					reaches[r][next], queue = true, append(queue, next)
				}
			}
		}
	}
	named := map[*CompiledRule]bool{}
	for i := range c.def.Rules {
		r, path := c.rules[c.def.Rules[i].Key], itemPath("rules", i)
		var cycle []string
		for j := i; j < len(c.def.Rules) && !named[r]; j++ {
			if other := c.rules[c.def.Rules[j].Key]; reaches[r][other] && reaches[other][r] {
				named[other], cycle = other != r, append(cycle, quoted(other.Key))
			}
		}
		if len(cycle) == 1 {
			c.warn("rule_cycle", path, "the rule %s can trigger itself; a chain of 100 firings is stopped with an incident", cycle[0])
		} else if len(cycle) > 1 {
			c.warn("rule_cycle", path, "the rules %s can trigger each other in a cycle; a chain of 100 firings is stopped with an incident", strings.Join(cycle, ", "))
		}
		if slices.ContainsFunc(r.Do, func(a Action) bool { return a.Apply && (a.Recover == "best" || c.def.Approval == FourEyes) }) {
			c.warn("never_applied", path, "the rule %q only proposes its plan: a person approves the best candidate, and any plan that needs four eyes", r.Key)
		}
	}
}

// ruleAccess is what the rules that a step can set off, directly or through each other, read and set in its case.
type ruleAccess struct{ reads, writes []string }

func (p *Process) findRuleAccess() {
	p.ruleAccess = map[*node]ruleAccess{}
	if !slices.ContainsFunc(p.def.Rules, func(r Rule) bool { return len(r.Sets()) > 0 }) {
		return
	}
	p.ruleAccess[p.byKey[Start]] = p.accessOfRules([]Trigger{{Case: "started"}}, nil)
	for _, n := range p.nodes {
		if n.activity != nil {
			writes := n.writes
			if n.activity.Writes == nil {
				for _, f := range p.def.Fields {
					writes = append(writes, f.Key)
				}
			}
			p.ruleAccess[n] = p.accessOfRules([]Trigger{{Started: n.key}, {Committed: n.key}}, writes)
		}
	}
}

func (p *Process) accessOfRules(happenings []Trigger, written []string) (access ruleAccess) {
	modify := func(fields []string) {
		for _, field := range p.schema.WithDerived(fields) {
			happenings = append(happenings, Trigger{Modified: field})
		}
	}
	modify(written)
	met := map[*CompiledRule]bool{}
	for ; len(happenings) > 0; happenings = happenings[1:] {
		for _, r := range p.RulesOn(happenings[0]) {
			if sets := r.Sets(); !met[r] && len(sets) > 0 && r.Trigger.After == "" {
				met[r] = true
				access.reads, access.writes = append(access.reads, r.Reads()...), append(access.writes, sets...)
				modify(sets)
			}
		}
	}
	return ruleAccess{p.schema.Stored(p.schema.WithInputs(access.reads)), withoutRepeats(access.writes)}
}

// RuleAccess returns the stored fields that the rules which s can set off read, and those that they set.
func (r *Run) RuleAccess(s *Step) (reads, writes []string) {
	if s.Kind != Execution && s.Kind != Origin {
		return nil, nil
	}
	access := r.process.ruleAccess[s.node]
	return access.reads, access.writes
}
