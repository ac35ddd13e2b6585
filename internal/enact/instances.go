package enact

import (
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// ArgumentsKey stands for an execution's arguments in a list of changes.
const ArgumentsKey = "(arguments)"

// visit is the last time that control came to an activity whose instances an engine runs.
//
// In a multi-instance subprocess of pack and ship, the engine may ship item 1 before it packs item 2. Control goes
// on to ship with the first, and the second joins the visit that it has left. Only an item that
// comes a second time, or work with no item in between, means that control has gone round a loop.
type visit struct {
	under *Step
	items map[string]bool
	// isOver says that control has gone on, and isLeft that it has since passed an execution with no item.
	isOver, isLeft bool
}

func (s *Step) isInstance() bool { return s.Floats() && s.Item() != "" }

// holdsBack reports whether a kept step is an instance that control may not pass in silence, on its way to work for
// an item or for none. Its engine may yet ask for something else in its place, so it waits until control leaves its
// activity. Only later work for the same item needs it sooner, and any sibling if it has rules: what those have set
// only holds in the old order.
func (it *Items) holdsBack(s *Step, item string) bool {
	if !s.isInstance() {
		return false
	}
	isAtIt := func(t token) bool { return t.At == s.node }
	v, i := it.visits[s.node], slices.IndexFunc(it.run.tokens, isAtIt)
	switch {
	case s.isSiblingOf(item) && !s.RulesSet():
		return true
	case s.stray:
		return false
	case !s.IsInReach():
		return true
	case i >= 0:
		return item == "" && it.run.tokens[i].holder == nil
	default:
		return v == nil
	}
}

// isSiblingOf reports whether s, which may be nil, is an instance for another item, and neither is nested in the other.
func (s *Step) isSiblingOf(item string) bool {
	if s == nil || item == "" || !s.isInstance() {
		return false
	}
	outer, inner := min(item, s.Item()), max(item, s.Item())
	rest, isNested := strings.CutPrefix(inner, outer)
	return !isNested || (rest != "" && rest[0] != '/')
}

// isOnlyReordered reports whether an instance finds another writer of a field than it did
// only because its siblings have come in another order. Either writer is nil for the origin.
// One that is known to read the field may be adding to a running total, and so does hang on that order.
func (s *Step) isOnlyReordered(was, now *Step) bool {
	isStanding := was == nil || (was.live && !was.aside)
	mayNotReadIt := s.isInstance() && s.readsAnything() && s.reportedReads == nil
	return mayNotReadIt && isStanding && (was.isSiblingOf(s.Item()) || now.isSiblingOf(s.Item()))
}

// TakesArguments reports whether an execution stands for one with those arguments.
func (s *Step) TakesArguments(arguments versioning.Value) bool {
	return s.Arguments.Equal(arguments) || (s.acceptedArguments != nil && s.acceptedArguments.Equal(arguments))
}

// visit returns the one that a token is on, and begins it if need be.
func (it *Items) visit(t token) *visit {
	if !it.isVisiting(t.At) {
		if it.visits == nil {
			it.visits = map[*process.Node]*visit{}
		}
		it.visits[t.At] = &visit{under: t.under, items: map[string]bool{}}
	}
	return it.visits[t.At]
}

func (it *Items) isVisiting(n *process.Node) bool { return it.visits[n] != nil && !it.visits[n].isOver }

// IsVisiting reports whether an engine has begun to run the instances of an activity, and control is still there.
func (it *Items) IsVisiting(activity string) bool {
	return it.isVisiting(it.run.process.Node(activity))
}

func (it *Items) leaveVisits() {
	for _, v := range it.visits {
		v.isLeft = v.isOver
	}
}

// HasInstances reports whether an engine names the instances of an activity, or should.
func (it *Items) HasInstances(activity string) bool {
	n := it.run.access.nodeOf(activity)
	return n.HasInstances() || it.run.access.seenAt(n).hasItems
}

// mayList reports whether an engine can be past n with no execution having taken the token there.
func (it *Items) mayList(n *process.Node) bool {
	return it.run.followsEngine && n.Activity != nil && it.HasInstances(n.Key) && !it.run.unfinished.hasFailedAt(n)
}

// Route is [Run.Route] for an instance. There are no moves if it belongs to a visit that has begun.
func (it *Items) Route(w Work) (moves []Move, found bool) {
	r := it.run
	n := r.access.nodeOf(w.Activity)
	v, i := it.visits[n], r.tokens.free(n)
	switch {
	case i >= 0 && it.isVisiting(n) && v.items[w.Item] && it.mayList(n):
		s := r.newSearch(false)
		s.list(i)
		moves, _ = s.to(n)
		return moves, true
	case i >= 0, v != nil && !v.isLeft && !v.items[w.Item]:
		return nil, true
	default:
		moves, found = r.Route(w.Activity, false)
		return moves, found || v != nil
	}
}

// Closing returns the listing by which control leaves an activity whose instances have all started.
func (it *Items) Closing(activity string) Listing {
	r, listing := it.run, Listing{Activity: activity}
	if rows := r.access.nodeOf(activity).Rows; rows != nil && len(rows.Condition) > 0 {
		listing.LeftOut = rows.Split(r.process.Schema(), r.written.values.Get).LeftOut
	}
	return listing
}

// HasComeTo reports whether control is at an activity, or has been since the last rewind.
func (it *Items) HasComeTo(activity string) bool {
	return it.visits[it.run.access.nodeOf(activity)] != nil || it.run.RestsAt(activity)
}

// Join counts an instance, new or kept, toward the visit of its activity.
func (it *Items) Join(s *Step) {
	if i := it.run.tokens.free(s.node); i >= 0 {
		it.visit(it.run.tokens[i])
	}
	if v := it.visits[s.node]; v != nil && s.isInstance() {
		v.items[s.Item()] = true
	}
}

// StartInstance begins an execution that an engine runs for one item. It is a stray if control has not come to its activity.
func (it *Items) StartInstance(w Work) *Step {
	r := it.run
	n := r.access.nodeOf(w.Activity)
	r.access.remember(n)
	if !r.access.seenAt(n).hasItems {
		r.access.learn(n).hasItems = true
	}
	s := &Step{Kind: recovery.Execution, node: n, items: itemsOf(w), float: &floating{}}
	it.Join(s)
	r.numbered(r.begin(s, r.floatingToken()))
	s.items.ownSources = r.written.ownSources(s)
	if v := it.visits[n]; v != nil {
		s.under = v.under
	} else {
		s.stray = true
	}
	if s.under != nil {
		s.float.within = []*Step{s.under}
	}
	return s
}

// IsInReach reports whether control has passed the decisions that a kept instance is under.
func (s *Step) IsInReach() bool { return s.decisionOver() == nil || s.decisionOver().isPassed() }

func (s *Step) isPassed() bool { return s.live && s.reached }

// IsOfEarlierRound reports whether control has gone round a loop since it passed a kept instance.
func (it *Items) IsOfEarlierRound(s *Step) bool {
	under := s.under
	if i := it.run.tokens.free(s.node); i >= 0 {
		under = it.run.tokens[i].under
	} else if v := it.visits[s.node]; v != nil {
		under = v.under
	}
	return s.reached && roundsUnder(under) > roundsUnder(s.under)
}

// LeftBehind returns the instances that are set aside at activities which control has gone past.
func (it *Items) LeftBehind() []*Step {
	return slices.DeleteFunc(it.run.aside.Steps(), func(s *Step) bool {
		v := it.visits[s.node]
		return !s.isInstance() || v == nil || !v.isOver || !s.IsInReach()
	})
}

// PassedBy returns the instances with an effect that are set aside, and to which their item will not come once it is at w.
// Within a multi-instance subprocess each item takes its own branches, so no decision of the case says so.
func (it *Items) PassedBy(w Work) []*Step {
	p, n := it.run.process, it.run.access.nodeOf(w.Activity)
	ahead := n.InSameRound()
	return slices.DeleteFunc(it.run.aside.Steps(), func(s *Step) bool {
		isOfItem := s.isInstance() && !s.isSiblingOf(w.Item)
		return !isOfItem || !s.Activity().HasEffect() || ahead[s.node] || s.isOfLaterRound() || p.MayRunBeside(n, s.node)
	})
}

// isOfLaterRound reports whether control has yet to go round a loop to come to a kept step.
func (s *Step) isOfLaterRound() bool {
	passed := s.decisionOver()
	for passed != nil && !passed.isPassed() {
		passed = passed.decisionOver()
	}
	return roundsUnder(s.under) > roundsUnder(passed)
}

func (w *written) noteInstance(s *Step) {
	for field := range s.Writes() {
		if w.schema.Column(field) != field {
			continue
		}
		if w.byItem == nil {
			w.byItem = map[string]map[string]*Step{}
		}
		if w.byItem[s.Item()] == nil {
			w.byItem[s.Item()] = map[string]*Step{}
		}
		w.byItem[s.Item()][field] = s
	}
}

// ownSources returns the writers for an instance's own item, or for one that it is nested in, of those fields that
// it got from a sibling. Its engine may well keep a variable for each item, and nobody has said which one it saw.
func (w *written) ownSources(s *Step) (own sources) {
	for _, read := range s.sources {
		if read.writer == nil || read.writer.Kind != recovery.Execution || !read.writer.isInstance() {
			continue
		}
		for item := s.Item(); item != ""; item = item[:max(0, strings.LastIndex(item, "/"))] {
			if writer := w.byItem[item][read.field]; writer != nil && writer != read.writer {
				own = append(own, source{field: read.field, writer: writer})
			}
		}
	}
	return own
}
