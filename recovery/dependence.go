package recovery

// whatIf is a change, as the forward pass sees it.
type whatIf struct {
	// seeds are the rows that are affected from the outset.
	seeds []seed
	// corrections are the fields that are dirty from their writers on.
	corrections []correction
	// anyMemberPulls lets a member that has not committed affect the rest of its sphere.
	anyMemberPulls bool
	// keepsRaces says that parallel work is not run again, so a conflicted field stays as it came out.
	keepsRaces bool
	// migrates says that the process is another, so that any rule may set something else.
	migrates bool
}

type seed struct {
	row int
	why ground
}

type correction struct{ row, field int }

// whatIfSet has one bit for each what-if of a pass. Each rule is the same few bit
// operations for one as for 64, which is what makes it affordable to cost
// every candidate of a long case with the very code that makes plans.
type whatIfSet uint64

const whatIfsPerPass = 64

// pass is the forward pass: it finds the steps that some what-ifs affect.
type pass struct {
	*table
	pinned                     map[int]bool
	migrates                   bool
	anyMemberPulls, keepsRaces whatIfSet
	corrected                  map[int][]correctedField // by row
	correctedIn                map[correction]whatIfSet // which has the column of a corrected cell too

	affected    []whatIfSet // by row
	conditional []whatIfSet // by row: it comes again only if its branch does
	setAgain    []whatIfSet // by row: what its rules set is worked out again
	grew        bool

	// What one sweep carries along the trace.
	dirt
	columnSources map[*Column]taint
	afterDecision whatIfSet // an affected decision lies behind
	afterChange   whatIfSet // an affected or corrected step lies behind

	// These explain the outcome. They mean something for a single what-if only.
	reasons   []reason // by row
	differing [][]int  // by row: the fields that it read and that may differ
}

type correctedField struct {
	field int
	in    whatIfSet
}

// reach is the one rule of dependence: it finds what each of up to 64 changes reaches.
// A pinned row is never affected. Spheres and compensations reach backward, so the
// pass is repeated until it adds nothing.
func (t *table) reach(pinned map[int]bool, whatIfs ...whatIf) *pass {
	rows := len(t.rows)
	p := &pass{
		table: t, pinned: pinned, corrected: map[int][]correctedField{}, correctedIn: map[correction]whatIfSet{},
		affected: make([]whatIfSet, rows), conditional: make([]whatIfSet, rows), setAgain: make([]whatIfSet, rows),
		dirt: newDirt(t), columnSources: map[*Column]taint{}, reasons: make([]reason, rows),
	}
	if len(whatIfs) == 1 {
		p.differing = make([][]int, rows)
	}
	for i, w := range whatIfs {
		p.begin(w, 1<<i)
	}
	for p.grew = true; p.grew; {
		p.grew = false
		p.sweep()
		p.spreadThroughSpheres()
		p.spreadToPairs()
	}
	return p
}

func (p *pass) begin(w whatIf, bit whatIfSet) {
	if w.anyMemberPulls {
		p.anyMemberPulls |= bit
	}
	if w.keepsRaces {
		p.keepsRaces |= bit
	}
	p.migrates = w.migrates
	for i := 0; w.migrates && i < len(p.rows); i++ {
		if len(p.rows[i].ruleWrites) > 0 {
			p.setAgain[i] |= bit
		}
	}
	for _, s := range w.seeds {
		p.affect(s.row, bit, reason{ground: s.why})
	}
	for _, c := range w.corrections {
		p.corrected[c.row] = append(p.corrected[c.row], correctedField{c.field, bit})
		p.correctedIn[c] |= bit
		if column, isCell := p.columnOf[c.field]; isCell {
			p.correctedIn[correction{c.row, column}] |= bit
		}
	}
}

func (p *pass) affect(row int, in whatIfSet, why reason) {
	if in&^p.affected[row] == 0 || p.pinned[row] {
		return
	}
	if p.affected[row] == 0 {
		p.reasons[row] = why
	}
	p.affected[row] |= in
	p.grew = true
}

func (p *pass) sweep() {
	p.cleanAll()
	clear(p.columnSources)
	clear(p.differing)
	p.afterChange = 0
	p.afterDecision = 0
	for i := range p.rows {
		p.arrive(i)
		p.followRules(i) // they may compare with the old values, which the step is about to clean
		p.depart(i)
		p.followRules(i)
	}
}

// arrive decides whether a step is affected: by something that it read, by a
// decision that it is under, or by the step that caused it.
func (p *pass) arrive(i int) {
	r := &p.rows[i]
	for _, read := range r.reads {
		in, why := p.differs(read)
		if in == 0 {
			continue
		}
		p.affect(i, in, why)
		if p.differing != nil {
			p.differing[i] = append(p.differing[i], read.field)
		}
	}
	p.conditional[i] = p.affected[r.under]
	p.affect(i, p.conditional[i], reason{ground: isUnder, row: r.under})
	if r.Stray {
		p.conditional[i] |= p.afterDecision
		for _, abort := range r.abortsBefore {
			p.conditional[i] |= p.affected[abort]
		}
		p.affect(i, p.conditional[i], reason{ground: isStray})
	}
	if r.Kind == Listing { // it costs nothing to make again, and its rows do not hang on it
		p.affect(i, p.afterChange, reason{ground: wasCausedBy})
	}
	p.affect(i, p.affected[r.cause], reason{ground: wasCausedBy, row: r.cause})
	// A timer's write outlasts a redo of what started its clock, but that may not come again.
	p.affect(i, p.conditional[r.since], reason{ground: wasCausedBy, row: r.since})
	if r.Kind == Decision && r.AtBoundary && p.rows[r.cause].Failed { // reusing the failure would force the old way
		p.affect(r.cause, p.affected[i], reason{ground: wasCutShort, row: i})
	}
}

// differs returns the what-ifs in which a value that was read may differ next time.
func (p *pass) differs(read fieldRead) (in whatIfSet, why reason) {
	note := func(more whatIfSet, ground ground, row int) {
		if more != 0 {
			in |= more
			why = reason{ground: ground, row: row, field: read.field}
		}
	}
	if read.conflicted {
		note(p.racedAgain(), readConflicted, 0)
	}
	dirty := p.dirtOn(read.field)
	note(dirty.in, readDirty, dirty.row)
	note(p.affected[read.source], readFromAffected, read.source)
	note(p.correctedIn[correction{read.source, read.field}], readCorrected, read.source)
	if read.column != nil {
		sources := p.changedSources(read)
		note(sources.in&^in, readDirty, sources.row)
	}
	return in, why
}

// changedSources returns the what-ifs in which any writer of a column that was read is affected or corrected.
func (p *pass) changedSources(read fieldRead) taint {
	changed, known := p.columnSources[read.column]
	if known {
		return changed
	}
	for _, id := range read.column.Sources {
		row := p.rowOf[id]
		changed.add(p.affected[row]|p.correctedIn[correction{row, read.field}], row)
	}
	p.columnSources[read.column] = changed
	return changed
}

// mayDiffer returns the what-ifs in which any of some fields may be otherwise from here on.
func (p *pass) mayDiffer(fields []int) (in whatIfSet) {
	for _, field := range fields {
		in |= p.dirtOn(field).in
		if p.conflicted[field] {
			in |= p.racedAgain()
		}
	}
	return in
}

// racedAgain returns the what-ifs in which a conflicted field is dirty by now. It is
// so for good once anything has changed, because the race is run again.
func (p *pass) racedAgain() whatIfSet { return p.afterChange &^ p.keepsRaces }

// depart carries the dirty fields past a step. A kept step cleans what it
// really wrote; an affected one dirties all that it may write.
func (p *pass) depart(i int) {
	r, affected := &p.rows[i], p.affected[i]
	for _, field := range r.wrote {
		p.clean(field, ^affected)
	}
	// What a step's start sets is in the trace before that step, which cannot have read it. It is dirty from there on.
	if r.Remade != WithCause || r.cause < i {
		p.makeDirty(i, affected, r.mayWrite...)
		p.makeDirty(i, affected, r.wrote...) // a correction may have added one
	}
	for _, o := range r.openings {
		p.makeDirty(i, p.mayDiffer(o.reads), o.writes...)
	}
	p.afterChange |= affected
	if r.Kind == Decision {
		p.afterDecision |= affected
	}
	for _, c := range p.corrected[i] {
		p.makeOneDirty(i, c.in, c.field)
		p.afterChange |= c.in
	}
}

// spreadThroughSpheres affects all the members of a sphere once a committed one is affected.
func (p *pass) spreadThroughSpheres() {
	for n, s := range p.spheres {
		var in whatIfSet
		first := 0
		for _, member := range s.members {
			pull := p.affected[member]
			if p.rows[member].State != Committed {
				pull &= p.anyMemberPulls
			}
			if in == 0 {
				first = member
			}
			in |= pull
		}
		for _, member := range s.members {
			p.affect(member, in, reason{ground: sharesSphere, row: first, sphere: n})
		}
	}
}

// spreadToPairs affects an execution that the process itself has compensated, and
// that compensation, once any step up to it is affected: the new run may not
// come to compensate it, and a released seat cannot be kept.
func (p *pass) spreadToPairs() {
	var behind whatIfSet
	next := 0
	for _, pair := range p.pairs {
		for ; next <= pair.undone; next++ {
			if p.rows[next].State == Committed { // what has not ended cannot have led there
				behind |= p.affected[next]
			}
		}
		p.affect(pair.done, behind, reason{ground: wasCompensatedBy, row: pair.undone})
		p.affect(pair.undone, behind, reason{ground: compensated, row: pair.done})
	}
}
