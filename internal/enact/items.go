package enact

import (
	"errors"
	"fmt"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Items is the part of a run that does one activity many times: once for each row of a table or, under an engine,
// once for each instance that the engine names. Take an order for each line, and a redo of capture with if_changed:
//
//	1  capture    lines 1, 2, 3     dropped; its redo writes lines 4, 3, 1
//	2  listing    1, 2, 3           dropped, and made again: 4, 3, 1
//	3  order 3                      set aside, and stands
//	4  order 2                      set aside, and undone: the new listing lacks it
//	5  order 1                      set aside, and stands
//	6  post                         waits until line 4 is ordered too
//
// A row is a place of its own, so it is kept, set aside and redone like any other step. One token waits at the
// activity for them all, and the rows that are under way need none. So an event costs one row's work.
//
// An engine runs its instances in an order of its own, and may be further on with one item than with
// another. So they float, and control only keeps track of the activities that it has come to: see [visit].
type Items struct {
	run    *Run
	visits map[*process.Node]*visit
}

// items is what a step has if it is for one item, or lists them.
type items struct {
	item, row string
	// isGone says that it is kept, and that the listing which control has made since lacks it.
	isGone bool
	// ownSources are the instances of its own item that wrote what it read, where a sibling has overwritten that.
	ownSources sources

	// listed are the rows that get an execution, and leftOut those of which the condition does not hold.
	listed, leftOut []string
}

func itemsOf(w Work) *items {
	if w.Item == "" {
		return nil
	}
	return &items{item: w.Item, row: w.Row}
}

// Items returns the part of the run that does an activity many times.
func (r *Run) Items() *Items { return &r.items }

// Item returns the row or instance that an execution is for, or "".
func (s *Step) Item() string {
	if s.items == nil {
		return ""
	}
	return s.items.item
}

// Row returns the row whose cells an execution reads and writes in place of its table's columns, or "".
func (s *Step) Row() string {
	if s.items == nil {
		return ""
	}
	return s.items.row
}

// Work returns what an execution does.
func (s *Step) Work() Work { return Work{s.node.Key, s.Item(), s.Row()} }

// InRowOf turns the columns of the table that an execution is for, among some fields, into the cells of its row.
func (r *Run) InRowOf(s *Step, fields []string) []string {
	return r.access.inRow(fields, s.node, s.Row())
}

// Listing is the rows that an activity is to be done for.
type Listing struct {
	Activity string   `json:"activity"`
	Items    []string `json:"items,omitempty"`
	LeftOut  []string `json:"left_out,omitempty"`
}

// isUnlisted reports whether a token has come to an activity for each row, whose rows the server is yet to list.
func (it *Items) isUnlisted(t token) bool {
	return t.At.Rows != nil && t.isFree() && !it.run.followsEngine
}

// NextListing returns the rows of an activity that control has just come to, and those of them whose condition has no answer.
// Ask only when [Run.NextKept] has nothing: kept steps go first.
func (it *Items) NextListing() (l Listing, unsure []string, found bool) {
	r := it.run
	for _, t := range r.tokens {
		if it.isUnlisted(t) && !r.Stops().holdUp(t) {
			stored, _ := r.written.lookup(r.kept.dueAt(t))
			split := t.At.Rows.Split(r.process.Schema(), stored)
			return Listing{t.At.Key, split.Items, split.LeftOut}, split.Unsure, true
		}
	}
	return Listing{}, nil, false
}

// List takes control into an activity for each row or, under an engine, out of one whose instances have all started.
// It returns the executions ahead of control that will not be come to any more.
func (it *Items) List(l Listing) (gone []*Step, err error) {
	r := it.run
	n := r.process.Node(l.Activity)
	i := r.tokens.free(n)
	if i < 0 || n.Activity == nil || (n.Rows == nil && !r.followsEngine) {
		return nil, fmt.Errorf("control is not at an activity %q with rows", l.Activity)
	}
	s := r.add(&Step{Kind: recovery.Listing, node: n, items: &items{listed: l.Items, leftOut: l.LeftOut}}, i)
	s.State = recovery.Committed
	if !r.followsEngine {
		gone = it.findGone(s)
	}
	r.moveOn(s)
	return gone, nil
}

// keptRows returns the kept steps and the vacancies at the rows of a listing's place, in their old order.
func (it *Items) keptRows(listing *Step) []*Step {
	if len(it.run.kept.order) == 0 {
		return nil
	}
	return it.run.kept.indexed().rows[listing.Place()]
}

// findGone also closes the vacancies of the rows that are gone, so that nothing waits for their redo.
func (it *Items) findGone(listing *Step) (gone []*Step) {
	isListed := setOf(listing.items.listed)
	for _, s := range it.keptRows(listing) {
		s.items.isGone = !isListed[s.Item()]
		if s.items.isGone && s.isVacancy() {
			s.reached = true
		} else if s.items.isGone && s.isAhead() {
			gone = append(gone, s)
		}
	}
	return gone
}

// IsRowGone reports whether the last listing at an execution's place was without its row.
func (s *Step) IsRowGone() bool { return s.items != nil && s.items.isGone }

// passListing takes the listing's token.
func (it *Items) passListing(s *Step, i int) {
	r := it.run
	if r.followsEngine {
		it.visit(r.tokens[i]).isOver = true
	}
	if len(s.items.listed) == 0 {
		r.tokens.leave(i, s.node.Out, s.under)
		return
	}
	r.tokens[i].holder = nil
	r.tokens[i].rows = newRowSet(s, it.keptRows(s))
}

// StartRow begins the execution of a row that is ready.
func (it *Items) StartRow(w Work) (*Step, error) {
	r := it.run
	n := r.process.Node(w.Activity)
	set := r.tokens.listedAt(n)
	if set < 0 || !r.tokens[set].rows.isReady[w.Item] {
		return nil, fmt.Errorf("control is not at the row %q of %q", w.Item, w.Activity)
	}
	return r.numbered(r.begin(&Step{Kind: recovery.Execution, node: n, items: itemsOf(w)}, r.tokens[set].takeRow(w.Item))), nil
}

// finishRow counts a row as done. Control goes on with the last.
func (it *Items) finishRow(s *Step) {
	r := it.run
	r.unfinished.alight(s)
	set := r.tokens.waitingFor(s)
	if r.tokens[set].rows.finish() {
		r.tokens[set].before = s
		r.tokens.leave(set, s.node.Out, r.tokens[set].under)
	}
}

// release offers the item of an execution that has been dropped again.
func (it *Items) release(s *Step) {
	r := it.run
	r.unfinished.alight(s)
	if !s.isInstance() {
		r.tokens[r.tokens.waitingFor(s)].rows.setReady(s.Item(), true)
	} else if v := it.visits[s.node]; v != nil {
		delete(v.items, s.Item())
	}
}

// Running returns the started executions for an item or, if that is empty, those for none. They are in the order of [Run.Running].
func (it *Items) Running(item string) []*Step {
	return it.run.unfinished.forItem(recovery.Started, item)
}

// Failed is [Items.Running] for the aborted steps.
func (it *Items) Failed(item string) []*Step {
	return it.run.unfinished.forItem(recovery.Aborted, item)
}

// Stir notes that a step is about to end or to change hands, if it is a running execution with an item.
func (it *Items) Stir(s *Step) {
	if s.Kind == recovery.Execution && s.Item() != "" && s.State == recovery.Started {
		it.run.stirs = append(it.run.stirs, s)
	}
}

// Stirs returns all those, oldest first, so that anyone can catch up without looking at every execution.
// The caller must not change it.
func (it *Items) Stirs() []*Step { return it.run.stirs }

func (it *Items) validate() error {
	var faults []error
	for _, t := range it.run.tokens {
		if t.rows == nil {
			continue
		}
		isItsRow := func(s *Step) bool { return s.Item() != "" && s.node == t.At && s.under == t.under }
		underWay := len(only(it.run.unfinished.reached(), isItsRow))
		if underWay+t.rows.readyCount != t.rows.due() {
			faults = append(faults, fmt.Errorf("a row of %s is neither ready, under way nor done", t.At.Title))
		}
	}
	return errors.Join(faults...)
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
