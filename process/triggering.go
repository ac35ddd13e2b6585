package process

import (
	"slices"
	"strings"
)

// triggeredBy returns the rules that a rule's actions can trigger at once, in any
// case of this process. A rule with a delay is left out: time breaks the chain.
func (p *Process) triggeredBy(r *CompiledRule) (next []*CompiledRule) {
	on := func(happening Trigger) { next = append(next, p.RulesOn(happening)...) }
	modify := func(writes map[string]string) {
		for _, happening := range p.Modifications(p.schema.WithDerived(sortedKeys(writes))) {
			on(happening)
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
	triggers := map[*CompiledRule][]*CompiledRule{}
	for _, declared := range c.def.Rules {
		r := c.rules[declared.Key]
		triggers[r] = c.triggeredBy(r)
	}
	reaches := map[*CompiledRule]map[*CompiledRule]bool{}
	for r := range triggers {
		reaches[r] = map[*CompiledRule]bool{}
		for queue := []*CompiledRule{r}; len(queue) > 0; queue = queue[1:] {
			for _, next := range triggers[queue[0]] {
				if !reaches[r][next] {
					reaches[r][next] = true
					queue = append(queue, next)
				}
			}
		}
	}
	named := map[*CompiledRule]bool{}
	for i := range c.def.Rules {
		r := c.rules[c.def.Rules[i].Key]
		path := itemPath("rules", i)
		var cycle []string
		for j := i; j < len(c.def.Rules) && !named[r]; j++ {
			if other := c.rules[c.def.Rules[j].Key]; reaches[r][other] && reaches[other][r] {
				named[other] = other != r
				cycle = append(cycle, quoted(other.Key))
			}
		}
		if len(cycle) == 1 {
			c.warn("rule_cycle", path,
				"the rule %s can trigger itself; a chain of 100 firings is stopped with an incident", cycle[0])
		} else if len(cycle) > 1 {
			c.warn("rule_cycle", path,
				"the rules %s can trigger each other in a cycle; a chain of 100 firings is stopped with an incident",
				strings.Join(cycle, ", "))
		}
		needsPerson := func(a Action) bool { return a.Apply && (a.Recover == "best" || c.def.Approval == FourEyes) }
		if slices.ContainsFunc(r.Do, needsPerson) {
			c.warn("never_applied", path,
				"the rule %q only proposes its plan: "+
					"a person approves the best candidate, and any plan that needs four eyes", r.Key)
		}
	}
}
