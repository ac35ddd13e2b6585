package process

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// findRuleAccess works out, for the start and for each activity, what its rules read and set.
func (p *Process) findRuleAccess() {
	if !slices.ContainsFunc(p.def.Rules, func(r Rule) bool { return len(r.Sets()) > 0 }) {
		return
	}
	p.byKey[Start].Rules = p.RuleAccess(nil, Trigger{Case: "started"})
	for _, n := range p.nodes {
		if n.Activity == nil {
			continue
		}
		written := n.Writes
		if n.Activity.Writes == nil {
			written = p.Keys()
		}
		n.Rules = p.RuleAccess(written, Trigger{Started: n.Key}, Trigger{Committed: n.Key})
	}
}

// RuleAccess returns what is read and set by the rules that writing some fields, and
// some other happenings, can trigger at once: directly, or through each other.
func (p *Process) RuleAccess(written []string, happenings ...Trigger) Access {
	modify := func(fields []string) {
		happenings = append(happenings, p.Modifications(p.schema.WithDerived(fields))...)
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
	return Access{
		Reads:  p.schema.Stored(p.schema.Columns(p.schema.WithInputs(reads))),
		Writes: p.schema.Stored(withoutRepeats(p.schema.Columns(p.schema.Expand(writes)))),
	}
}

// Modifications returns the happenings that a change to some fields or cells is.
// A table, and each of its columns, is modified once, however many of its cells are.
func (p *Process) Modifications(fields []string) (happenings []Trigger) {
	var tables []string
	for _, field := range p.schema.Columns(fields) {
		happenings = append(happenings, Trigger{Modified: field})
		if path, isOfTable := p.schema.Path(field); isOfTable && !slices.Contains(tables, path.Table.Key) {
			tables = append(tables, path.Table.Key)
			happenings = append(happenings, Trigger{Modified: path.Table.Key})
		}
	}
	return happenings
}

// NamesOfRules returns what rules may look at: every field but the tables, and those columns that a rule names.
// The caller must not change it.
func (p *Process) NamesOfRules() []string { return p.namesOfRules }

func (p *Process) findNamesOfRules() (names []string) {
	for _, f := range p.def.Fields {
		if f.Type != versioning.Table {
			names = append(names, f.Key)
		}
	}
	for _, r := range p.def.Rules {
		names = append(names, p.rules[r.Key].Reads()...)
		if since := r.Trigger.Since; since != nil && since.Modified != "" {
			names = append(names, since.Modified)
		}
	}
	return p.schema.Expand(names)
}
