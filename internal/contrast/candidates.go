package contrast

import "slices"

// inStep is the correlation above which a column only tells the time.
const inStep = 0.9

// way is one way to try a column, such as by its single values.
type way struct {
	// tries counts all that it could have come up with, whichever cases had failed.
	tries int
	// candidates are those among them that may be worth judging.
	candidates []candidate
}

// candidate is a difference that holds of a column's steps from first to last.
type candidate struct {
	Difference
	first, last int
}

func (c candidate) overlaps(d candidate) bool { return c.first <= d.last && d.first <= c.last }

// step is one of a column's distinct values.
type step struct {
	cell
	// before counts the cases of all earlier steps, and through those of this one too.
	before, through Count
	turns           []int
}

// ladder is the steps of a column in order. Null is the first, and each class is in one piece.
type ladder []step

func (c column) ladder() (steps ladder) {
	var seen Count
	for _, next := range slices.SortedStableFunc(slices.Values(c.cells), cell.compare) {
		if len(steps) == 0 || steps[len(steps)-1].compare(next) != 0 {
			steps = append(steps, step{cell: next, before: seen})
		}
		seen = seen.plus(next.count())
		last := &steps[len(steps)-1]
		last.through, last.turns = seen, append(last.turns, next.turn)
	}
	return steps
}

func (l ladder) count(first, last int) Count { return l[last].through.minus(l[first].before) }

func (l ladder) candidate(kind Kind, first, last int) candidate {
	return candidate{Difference{Kind: kind, Among: l.count(first, last)}, first, last}
}

// ways returns none for a column that cannot tell the two sides apart.
func (c column) ways() []way {
	steps := c.ladder()
	if len(steps) < 2 || c.known.Failed < MinCases || c.known.Committed == 0 {
		return nil
	}
	ways := []way{steps.values(c.kind)}
	if c.kind == Value {
		ways = slices.Concat(ways, steps.ranges(number), steps.ranges(moment))
	}
	return slices.DeleteFunc(ways, func(w way) bool { return w.tries == 0 })
}

// values tries each value that enough cases have, and having any.
func (l ladder) values(kind Kind) (w way) {
	try := func(c candidate) {
		if c.Among.total() >= MinCases {
			w.tries++
			w.candidates = append(w.candidates, c)
		}
	}
	for i, s := range l {
		switch s.class {
		case null:
			try(l.candidate(Empty, i, i))
		case opaque:
		default:
			c := l.candidate(kind, i, i)
			c.Value = s.value
			try(c)
		}
	}
	if l[0].class == null {
		try(l.candidate(Present, 1, len(l)-1))
	}
	return w
}

// ranges tries the runs of two or more steps of a class: those that are open at one end, and the many more that are not.
func (l ladder) ranges(of class) []way {
	var all, withFailure []int
	for i, s := range l {
		if s.class != of {
			continue
		}
		if all = append(all, i); l.count(i, i).Failed > 0 {
			withFailure = append(withFailure, i)
		}
	}
	if len(all) < 3 {
		return nil
	}
	bottom, top, inner := all[0], all[len(all)-1], len(all)-2
	if l[bottom : top+1].risesWithTime() {
		return nil
	}

	open := way{tries: 2 * inner}
	for _, i := range withFailure { // a limit at any other step would only add commits
		if i != bottom && i != top {
			from, upTo := l.candidate(Range, i, top), l.candidate(Range, bottom, i)
			from.Min, upTo.Max = l[i].value, l[i].value
			open.candidates = append(open.candidates, from, upTo)
		}
	}
	limits := slices.DeleteFunc(withFailure, func(i int) bool { return i == bottom || i == top })
	return []way{open, {tries: inner * (inner - 1) / 2, candidates: l.closedRanges(limits)}}
}

// risesWithTime reports whether the steps follow the order in which the executions ended, as invoice
// numbers do. Any outage then has a range of its own, which says when they failed and not why.
func (l ladder) risesWithTime() bool {
	var ranks, turns []float64
	for _, s := range l {
		for _, turn := range s.turns {
			ranks = append(ranks, float64(s.before.total()+s.through.total())/2)
			turns = append(turns, float64(turn))
		}
	}
	return correlation(ranks, turns) > inStep
}

// closedRanges returns, for each number of failures, the range between two of the limits that has the fewest commits.
func (l ladder) closedRanges(limits []int) []candidate {
	best := make([]candidate, l.count(0, len(l)-1).Failed+1)
	for n, first := range limits {
		for _, last := range limits[n+1:] {
			among := l.count(first, last)
			if c := &best[among.Failed]; c.Kind == "" || among.Committed < c.Among.Committed {
				*c = l.candidate(Range, first, last)
				c.Min, c.Max = l[first].value, l[last].value
			}
		}
	}
	return slices.DeleteFunc(best, func(c candidate) bool { return c.Kind == "" })
}
