package recovery

import "slices"

// Guesswork is what rests on provisional values: all that a plan would take back if every guess were wrong.
type Guesswork struct {
	// Fields are those of the document, derived ones included, in order.
	Fields []string
	// Inputs has an entry for each such step, by its ID: those of its inputs that are provisional.
	Inputs map[int][]string
}

// Has reports whether the step with that ID is a guess, or rests on one.
func (g Guesswork) Has(id int) bool {
	_, rests := g.Inputs[id]
	return rests
}

// GuessworkIn works out what rests on the provisional steps of a trace.
func GuessworkIn(trace Trace) Guesswork {
	t := newTable(trace)
	p := t.reach(nil, t.everyGuessIsWrong())

	g := Guesswork{Inputs: map[int][]string{}}
	guessed := map[string]bool{}
	mark := func(fields []string) {
		for _, field := range fields {
			guessed[field] = true
		}
	}
	for i, r := range t.rows {
		for field := range r.Wrote {
			delete(guessed, field)
		}
		rests := r.Provisional || p.affected[i] != 0
		if rests {
			g.Inputs[r.ID] = slices.DeleteFunc(t.Schema.WithDerived(t.keys(p.differing[i])), func(field string) bool {
				return !slices.ContainsFunc(r.Reads, func(read Read) bool { return read.Field == field })
			})
			g.Inputs[r.ID] = append(g.Inputs[r.ID], t.cellsAmong(guessed, t.keys(p.differing[i]))...)
		}
		if rests && r.State == Committed {
			mark(r.Wrote.Keys())
			mark(r.MayWrite)
		}
		if p.setAgain[i] != 0 {
			mark(r.Rules.Writes)
		}
	}
	g.Fields = t.Schema.WithDerived(sortedKeys(guessed))
	slices.Sort(g.Fields)
	return g
}

// cellsAmong returns the marked cells of the columns among some fields, with those that are derived from them.
func (t *table) cellsAmong(marked map[string]bool, fields []string) (cells []string) {
	for _, field := range fields {
		if t.Schema.IsColumnOfCells(field) {
			cells = append(cells, slices.DeleteFunc(t.cellsOf(field), func(cell string) bool { return !marked[cell] })...)
		}
	}
	return t.Schema.WithDerived(cells)
}

// Endangers reports whether the started step with that ID puts something irreversible within the reach
// of a wrong guess. That may be the step itself. It may also be earlier work that the step draws
// in, by sharing a sphere or by compensating what that work read.
// Several, in the order of their IDs, count as one.
func Endangers(trace Trace, ids ...int) bool {
	without := trace
	without.Steps = slices.DeleteFunc(slices.Clone(trace.Steps), func(s Step) bool {
		_, isOneOfThem := slices.BinarySearch(ids, s.ID)
		return isOneOfThem
	})
	return endangered(trace) > endangered(without)
}

// endangered counts the irreversible executions that a wrong guess would reach once the running work has committed.
func endangered(trace Trace) (count int) {
	t := newTable(trace)
	w := t.everyGuessIsWrong()
	if len(w.corrections) == 0 {
		return 0
	}
	w.anyMemberPulls = true
	for _, pair := range t.pairs {
		if t.rows[pair.undone].State == Started { // whatever commits before it does will draw it in
			w.seeds = append(w.seeds, seed{row: pair.done}, seed{row: pair.undone})
		}
	}
	p := t.reach(nil, w)
	for i, r := range t.rows {
		if p.affected[i] != 0 && r.blocks() && !r.hasUnknownEffect() { // which would bar nearly all of an imported process
			count++
		}
	}
	return count
}

// everyGuessIsWrong corrects all that each provisional step may write.
func (t *table) everyGuessIsWrong() (w whatIf) {
	for i, r := range t.rows {
		if !r.Provisional {
			continue
		}
		for _, field := range slices.Concat(r.mayWrite, r.wrote) {
			w.corrections = append(w.corrections, correction{i, field})
		}
	}
	return w
}
