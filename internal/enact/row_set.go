package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// rowSet is how far an activity has come with the rows of one listing.
type rowSet struct {
	items      []string
	positions  map[string]int
	sequential bool
	done       int

	// isReady has the rows that can start, or that control can pass if they are kept.
	isReady    map[string]bool
	readyCount int
	// journal has each change to that, so that anyone can catch up without looking at every row.
	journal []readiness

	// kept are the steps that may wait at its rows, in their old order.
	kept []*Step

	// barred are the ready rows that must wait for a guess to be confirmed, as of a revision.
	barred     map[string]bool
	barredAsOf int
}

// Row is a row of a listing. Position counts from 1, in the table's order.
type Row struct {
	Item     string
	Position int
}

type readiness struct {
	Row
	isReady bool
}

func newRowSet(listing *Step, kept []*Step) *rowSet {
	set := &rowSet{
		items: listing.items.listed, sequential: listing.node.Rows.Sequential, isReady: map[string]bool{}, kept: kept,
	}
	set.positions = make(map[string]int, len(set.items))
	for i, item := range set.items {
		set.positions[item] = i + 1
	}
	for _, item := range set.items[:set.due()] {
		set.setReady(item, true)
	}
	return set
}

func (set *rowSet) row(item string) Row { return Row{item, set.positions[item]} }

// due counts the rows that are ready or under way.
func (set *rowSet) due() int {
	if set.sequential {
		return 1
	}
	return len(set.items) - set.done
}

func (set *rowSet) setReady(item string, isReady bool) {
	set.journal = append(set.journal, readiness{set.row(item), isReady})
	set.isReady[item] = isReady
	if isReady {
		set.readyCount++
	} else {
		set.readyCount--
	}
}

// finish counts one more row as done, and reports whether that was the last.
func (set *rowSet) finish() bool {
	set.done++
	if set.sequential && set.done < len(set.items) {
		set.setReady(set.current(), true)
	}
	return set.done == len(set.items)
}

// current returns the row whose turn it is, or "" if they all run at once.
func (set *rowSet) current() string {
	if !set.sequential {
		return ""
	}
	return set.items[set.done]
}

// nextKept returns the ready row at which a kept step is most likely to wait, or "".
func (set *rowSet) nextKept() string {
	if item := set.current(); set.isReady[item] {
		return item
	}
	for ; !set.sequential && len(set.kept) > 0; set.kept = set.kept[1:] {
		if s := set.kept[0]; s.isAhead() && set.isReady[s.Item()] {
			return s.Item()
		}
	}
	return ""
}

// readyItems returns them in the table's order.
func (set *rowSet) readyItems() []string {
	return slices.DeleteFunc(slices.Clone(set.items), func(item string) bool { return !set.isReady[item] })
}

// forRow returns the token that one row of t would have. With no item, nothing can take it.
func (t token) forRow(item string) token {
	if item != "" {
		t.rows = nil
		t.item = item
	}
	return t
}

// listedAt returns the index of a token that waits for the rows of n, or -1.
func (m marking) listedAt(n *process.Node) int {
	if n == nil || n.Rows == nil {
		return -1
	}
	return slices.IndexFunc(m, func(t token) bool { return t.rows != nil && t.At == n })
}

// waitingFor returns the index of the token that waits for a row's step, or -1.
func (m marking) waitingFor(s *Step) int {
	if s.Item() == "" || s.Floats() {
		return -1
	}
	return slices.IndexFunc(m, func(t token) bool { return t.rows != nil && t.forRow(s.Item()).place() == s.Place() })
}

// admitting is waitingFor for a kept step that control can pass now.
func (m marking) admitting(s *Step) int {
	if i := m.waitingFor(s); i >= 0 && m[i].rows.isReady[s.Item()] {
		return i
	}
	return -1
}

// takeRow marks a ready row of t as under way, and returns its place.
func (t token) takeRow(item string) token {
	t.rows.setReady(item, false)
	return t.forRow(item)
}
