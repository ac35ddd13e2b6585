package process

import "slices"

// findRuleAccess works out, for the start and for each activity, what its rules read and set.
func (p *Process) findRuleAccess() {
	if !slices.ContainsFunc(p.def.Rules, func(r Rule) bool { return len(r.Sets()) > 0 }) {
		return
	}
	var everyField []string
	for _, f := range p.def.Fields {
		everyField = append(everyField, f.Key)
	}
	p.byKey[Start].Rules = p.RuleAccess(nil, Trigger{Case: "started"})
	for _, n := range p.nodes {
		if n.Activity == nil {
			continue
		}
		written := n.Writes
		if n.Activity.Writes == nil {
			written = everyField
		}
		n.Rules = p.RuleAccess(written, Trigger{Started: n.Key}, Trigger{Committed: n.Key})
	}
}

// RuleAccess returns what is read and set by the rules that writing some fields, and
// some other happenings, can trigger at once: directly, or through each other.
func (p *Process) RuleAccess(written []string, happenings ...Trigger) Access {
	modify := func(fields []string) {
		for _, field := range p.schema.WithDerived(fields) {
			happenings = append(happenings, Trigger{Modified: field})
		}
	}
	modify(written)

	var reads, writes []string
	met := map[*CompiledRule]bool{}
	for ; len(happenings) > 0; happenings = happenings[1:] {
		for _, r := range p.RulesOn(happenings[0]) {
			sets := r.Sets()
			if met[r] || len(sets) == 0 || r.Trigger.After != "" {
				continue
			}
			met[r] = true
			reads = append(reads, r.Reads()...)
			writes = append(writes, sets...)
			modify(sets)
		}
	}
	return Access{Reads: p.schema.Stored(p.schema.WithInputs(reads)), Writes: withoutRepeats(writes)}
}
