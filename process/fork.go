package process

import "slices"

// fork is a node that can send several tokens at once. An arm is what one of
// its flows reaches before the arms all meet or the fork recurs.
type fork struct {
	at     *Node
	groups []armGroup
}

// armGroup is the activities and deciding gateways that lie in the same arms of a fork.
type armGroup struct {
	arms  string // one bit for each arm
	nodes []*Node
}

// beside reports whether the nodes of g and other can run at the same time: each
// lies in an arm that the other does not. Otherwise one follows the other.
func (g armGroup) beside(other armGroup) bool {
	var onlyHere, onlyThere byte
	for i := range len(g.arms) {
		onlyHere |= g.arms[i] &^ other.arms[i]
		onlyThere |= other.arms[i] &^ g.arms[i]
	}
	return onlyHere != 0 && onlyThere != 0
}

// MayRunBeside reports whether two activities lie in different arms of a fork.
func (p *Process) MayRunBeside(a, b *Node) bool {
	return slices.ContainsFunc(p.forks, func(f *fork) bool {
		i, j := f.groupOf(a), f.groupOf(b)
		return i >= 0 && j >= 0 && f.groups[i].beside(f.groups[j])
	})
}

func (f *fork) groupOf(n *Node) int {
	return slices.IndexFunc(f.groups, func(g armGroup) bool { return slices.Contains(g.nodes, n) })
}

func (p *Process) findForks() {
	for _, n := range p.nodes {
		// A fallback is only ever taken alone.
		flows := slices.DeleteFunc(slices.Clone(n.Out), func(e *Edge) bool { return e.Fallback })
		if n.Gateway != Exclusive && len(flows) > 1 {
			p.forks = append(p.forks, &fork{n, p.groupByArms(n, flows)})
		}
	}
}

func (p *Process) groupByArms(at *Node, flows []*Edge) []armGroup {
	var members []*Node
	armsOf := make([][]byte, len(p.nodes))
	for i, e := range flows {
		arm, _ := p.reach(downstream, func(n *Node) bool { return n == at || n == at.Meet }, e.To)
		for _, n := range arm {
			if armsOf[n.Index] == nil {
				armsOf[n.Index] = make([]byte, (len(flows)+7)/8)
				members = append(members, n)
			}
			armsOf[n.Index][i/8] |= 1 << (i % 8)
		}
	}
	var groups []armGroup
	places := map[string]int{}
	for _, n := range members {
		if n.Activity == nil && !n.Decides() {
			continue
		}
		arms := string(armsOf[n.Index])
		place, known := places[arms]
		if !known {
			place = len(groups)
			places[arms] = place
			groups = append(groups, armGroup{arms: arms})
		}
		groups[place].nodes = append(groups[place].nodes, n)
	}
	return groups
}

// conflict is a stored field that writer writes in one arm of fork, and that
// other reads or writes in another.
type conflict struct {
	field               string
	writer, other, fork *Node
}

// Conflicted returns the stored fields that one arm of a parallel split writes and another
// reads or writes. access gives the stored fields that an activity or a deciding gateway uses.
func (p *Process) Conflicted(access func(*Node) (reads, writes []string)) []string {
	fields := []string{}
	for _, c := range p.conflicts(access) {
		fields = append(fields, c.field)
	}
	for _, n := range p.nodes {
		if n.Rows != nil && !n.Rows.Sequential { // its rows are arms too
			_, writes := access(n)
			fields = append(fields, slices.DeleteFunc(slices.Clone(writes), func(key string) bool {
				return p.isOwnColumn(n, key) && !slices.Contains(n.Rules.Writes, key)
			})...)
		}
	}
	return fields
}

// conflicts lists one conflict for each conflicted field, by field. access
// gives the stored fields that an activity or a deciding gateway reads and
// writes, and is asked at most once about each.
func (p *Process) conflicts(access func(*Node) (reads, writes []string)) []conflict {
	if p.def.HasNoFlows() {
		return p.unorderedUsers(access)
	}
	if len(p.forks) == 0 {
		return nil
	}
	sets := make([]*accessSets, len(p.nodes))
	setsOf := func(n *Node) *accessSets {
		if sets[n.Index] == nil {
			reads, writes := access(n)
			sets[n.Index] = &accessSets{reads, writes}
		}
		return sets[n.Index]
	}
	found := map[string]conflict{}
	for _, f := range p.forks {
		f.addConflicts(found, setsOf)
	}
	var all []conflict
	for _, field := range sortedKeys(found) {
		all = append(all, found[field])
	}
	return all
}

type accessSets struct{ reads, writes []string }

// fieldUse is the first node of a group to use a field.
type fieldUse struct {
	group *armGroup
	by    *Node
}

// addConflicts adds f's conflicts on the fields that have none in found yet.
func (f *fork) addConflicts(found map[string]conflict, setsOf func(*Node) *accessSets) {
	writers, users := map[string][]fieldUse{}, map[string][]fieldUse{}
	note := func(uses map[string][]fieldUse, fields []string, use fieldUse) {
		for _, field := range fields {
			earlier := uses[field]
			isFirst := len(earlier) == 0 || earlier[len(earlier)-1].group != use.group
			if isFirst && found[field].fork == nil {
				uses[field] = append(earlier, use)
			}
		}
	}
	for i := range f.groups {
		for _, n := range f.groups[i].nodes {
			sets := setsOf(n)
			use := fieldUse{&f.groups[i], n}
			note(writers, sets.writes, use)
			note(users, sets.writes, use)
			note(users, sets.reads, use)
		}
	}
	for field, uses := range writers {
		for _, writer := range uses {
			i := slices.IndexFunc(users[field], func(other fieldUse) bool {
				return writer.group.beside(*other.group)
			})
			if i >= 0 {
				found[field] = conflict{field, writer.by, users[field][i].by, f.at}
				break
			}
		}
	}
}
