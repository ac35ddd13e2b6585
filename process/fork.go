package process

import (
	"slices"
)

// fork is a node that can send several tokens at once. An arm is what one of
// its flows reaches before the arms all meet or the fork recurs.
type fork struct {
	at    *node
	lanes []lane
}

// lane is the activities and deciding gateways that lie in the same arms of a fork.
type lane struct {
	arms  string // one bit for each arm
	nodes []*node
}

// beside reports whether the nodes of l and m can run at the same time: each
// lies in an arm that the other does not. Otherwise one follows the other.
func (l lane) beside(m lane) bool {
	var onlyL, onlyM byte
	for i := range len(l.arms) {
		onlyL |= l.arms[i] &^ m.arms[i]
		onlyM |= m.arms[i] &^ l.arms[i]
	}
	return onlyL != 0 && onlyM != 0
}

func (p *Process) findForks() {
	for _, n := range p.nodes {
		// A fallback is only ever taken alone.
		flows := slices.DeleteFunc(slices.Clone(n.out), func(e *edge) bool { return e.fallback })
		if n.gateway != Exclusive && len(flows) > 1 {
			p.forks = append(p.forks, &fork{n, p.lanes(n, flows)})
		}
	}
}

func (p *Process) lanes(at *node, flows []*edge) []lane {
	var members []*node
	armsOf := make([][]byte, len(p.nodes))
	for i, e := range flows {
		arm, _ := p.reach(downstream, func(n *node) bool { return n == at || n == at.meet }, e.to)
		for _, n := range arm {
			if armsOf[n.index] == nil {
				armsOf[n.index], members = make([]byte, (len(flows)+7)/8), append(members, n)
			}
			armsOf[n.index][i/8] |= 1 << (i % 8)
		}
	}
	var lanes []lane
	places := map[string]int{}
	for _, n := range members {
		if n.activity == nil && !n.decides() {
			continue
		}
		arms := string(armsOf[n.index])
		place, known := places[arms]
		if !known {
			place, places[arms], lanes = len(lanes), len(lanes), append(lanes, lane{arms: arms})
		}
		lanes[place].nodes = append(lanes[place].nodes, n)
	}
	return lanes
}

// conflict is a stored field that writer writes in one arm of fork, and that
// other reads or writes in another.
type conflict struct {
	field               string
	writer, other, fork *node
}

// conflicts lists one conflict for each conflicted field, by field. access
// gives the stored fields that an activity or a deciding gateway reads and
// writes, and is asked at most once about each.
func (p *Process) conflicts(access func(*node) (reads, writes []string)) []conflict {
	if p.def.HasNoFlows() {
		return p.unorderedUsers(access)
	}
	if len(p.forks) == 0 {
		return nil
	}
	sets := make([]*accessSets, len(p.nodes))
	setsOf := func(n *node) *accessSets {
		if sets[n.index] == nil {
			reads, writes := access(n)
			sets[n.index] = &accessSets{reads, writes}
		}
		return sets[n.index]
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

// fieldUse is the first node of a lane to use a field.
type fieldUse struct {
	lane *lane
	by   *node
}

// addConflicts adds f's conflicts on the fields that have none in found yet.
func (f *fork) addConflicts(found map[string]conflict, setsOf func(*node) *accessSets) {
	writers, users := map[string][]fieldUse{}, map[string][]fieldUse{}
	note := func(uses map[string][]fieldUse, fields []string, use fieldUse) {
		for _, field := range fields {
			if so := uses[field]; found[field].fork == nil && (len(so) == 0 || so[len(so)-1].lane != use.lane) {
				uses[field] = append(so, use)
			}
		}
	}
	for i := range f.lanes {
		for _, n := range f.lanes[i].nodes {
			sets, use := setsOf(n), fieldUse{&f.lanes[i], n}
			note(writers, sets.writes, use)
			note(users, sets.writes, use)
			note(users, sets.reads, use)
		}
	}
	for field, uses := range writers {
		for _, writer := range uses {
			i := slices.IndexFunc(users[field], func(other fieldUse) bool { return writer.lane.beside(*other.lane) })
			if i >= 0 {
				found[field] = conflict{field, writer.by, users[field][i].by, f.at}
				break
			}
		}
	}
}
