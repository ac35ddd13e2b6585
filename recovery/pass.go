package recovery

import "github.com/backstitch-bpm/backstitch/process"

// lanes is a set of what-ifs, one per bit. Each rule of the pass is the same
// few bit operations for one as for 64, which is what makes it affordable to
// cost every candidate of a long case with the very code that makes plans.
type lanes uint64

const laneCount = 64

// pass is the forward pass: it finds the steps that some what-ifs affect.
type pass struct {
	*table
	pinned             map[int]bool
	rollbacks, retries lanes
	corrected          map[int][]correctedField // by row

	affected, conditional []lanes // by row
	refired               []lanes // by row: what its rules set is worked out again
	grew                  bool

	// What one sweep carries along the trace.
	dirty     []lanes // by field: its value may differ next time
	dirtiedBy []int   // by field: the row that last made it so
	decided   lanes   // an affected decision lies behind
	begun     lanes   // an affected or corrected step lies behind

	// These explain the outcome. They mean something for a single what-if only.
	reasons  []reason
	accepted map[int][]int // by pinned row: the fields it read that may differ
}

type correctedField struct {
	field int
	in    lanes
}

// play runs the pass for up to 64 what-ifs, over and over until it adds nothing.
func (t *table) play(whatIfs []whatIf, pinned map[int]bool) *pass {
	n := len(t.rows)
	p := &pass{
		table: t, pinned: pinned, corrected: map[int][]correctedField{}, accepted: map[int][]int{},
		affected: make([]lanes, n), conditional: make([]lanes, n), refired: make([]lanes, n), reasons: make([]reason, n),
		dirty: make([]lanes, len(t.fields)), dirtiedBy: make([]int, len(t.fields)),
	}
	for i, w := range whatIfs {
		p.sow(w, 1<<i)
	}
	for p.grew = true; p.grew; {
		p.grew = false
		p.sweep()
		p.spreadThroughSpheres()
		p.spreadToSettledEffects()
	}
	return p
}

func (p *pass) sow(w whatIf, lane lanes) {
	if w.remedy == Rollback {
		p.rollbacks |= lane
	}
	if w.remedy == Retry {
		p.retries |= lane
	}
	for _, s := range w.seeds {
		p.affect(s.row, lane, reason{ground: s.why})
	}
	for _, c := range w.corrections {
		p.corrected[c.row] = append(p.corrected[c.row], correctedField{c.field, lane})
	}
}

// affect marks a row as affected. A pinned one never is.
func (p *pass) affect(row int, in lanes, why reason) {
	if in&^p.affected[row] == 0 || (len(p.pinned) > 0 && p.pinned[row]) {
		return
	}
	if p.affected[row] == 0 {
		p.reasons[row] = why
	}
	p.affected[row] |= in
	p.grew = true
}

func (p *pass) sweep() {
	clear(p.dirty)
	clear(p.accepted)
	p.begun, p.decided = 0, 0
	for i := range p.rows {
		p.arrive(i)
		p.followRules(i) // they may compare with the old values, which the step is about to clean
		p.depart(i)
		p.followRules(i)
	}
}

// arrive decides whether a step is affected: by a decision that it is under, by
// the execution that made it, or by something that it read.
func (p *pass) arrive(i int) {
	r := &p.rows[i]
	for _, rd := range r.reads {
		if in, why := p.differs(rd); in != 0 {
			p.affect(i, in, why)
			if len(p.pinned) > 0 && p.pinned[i] {
				p.accepted[i] = append(p.accepted[i], rd.field)
			}
		}
	}
	p.conditional[i] = p.affected[r.under]
	p.affect(i, p.conditional[i], reason{ground: isUnder, row: r.under})
	if r.step.Stray {
		p.conditional[i] |= p.decided
		for _, abort := range r.after {
			p.conditional[i] |= p.affected[abort]
		}
		p.affect(i, p.conditional[i], reason{ground: isStray})
	}
	p.affect(i, p.affected[r.cause], reason{ground: wasChosenBy, row: r.cause})
}

// differs returns the lanes in which a value that was read may differ next time.
func (p *pass) differs(rd read) (in lanes, why reason) {
	note := func(more lanes, ground ground, row int) {
		if more != 0 {
			in, why = in|more, reason{ground: ground, row: row, field: rd.field}
		}
	}
	if rd.conflicted { // dirty for good once anything has changed, because the race is run again
		note(p.begun&^p.retries, readConflicted, 0)
	}
	note(p.dirty[rd.field], readDirty, p.dirtiedBy[rd.field])
	note(p.affected[rd.source], readFromAffected, rd.source)
	if len(p.corrected) > 0 {
		for _, c := range p.corrected[rd.source] {
			if c.field == rd.field {
				note(c.in, readCorrected, rd.source)
			}
		}
	}
	return in, why
}

// depart carries the dirty fields past a step. A kept step cleans what it
// really wrote; an affected one dirties all that it may write.
func (p *pass) depart(i int) {
	r, affected := &p.rows[i], p.affected[i]
	for _, field := range r.wrote {
		p.dirty[field] &= affected
	}
	if affected != 0 {
		for _, field := range r.mayWrite {
			p.dirty[field], p.dirtiedBy[field] = p.dirty[field]|affected, i
		}
		for _, field := range r.wrote { // a correction may have added one
			p.dirty[field], p.dirtiedBy[field] = p.dirty[field]|affected, i
		}
	}
	p.begun |= affected
	if r.step.Kind == process.Decision {
		p.decided |= affected
	}
	if len(p.corrected) > 0 {
		for _, c := range p.corrected[i] {
			p.dirty[c.field], p.dirtiedBy[c.field] = p.dirty[c.field]|c.in, i
			p.begun |= c.in
		}
	}
}

// spreadThroughSpheres affects all the members of a sphere once a committed one
// is affected. In a rollback any member will do.
func (p *pass) spreadThroughSpheres() {
	for n, s := range p.spheres {
		var in lanes
		first := 0
		for _, member := range s.members {
			pull := p.affected[member]
			if p.rows[member].step.State != process.Committed {
				pull &= p.rollbacks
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

// spreadToSettledEffects affects an execution that the process itself has
// compensated, and that compensation, once any step up to it is affected: the
// new run may not come to compensate it, and a released seat cannot be kept.
func (p *pass) spreadToSettledEffects() {
	var behind lanes
	next := 0
	for _, pair := range p.settled {
		for ; next <= pair[1]; next++ {
			if p.rows[next].step.State == process.Committed { // what has not ended cannot have led there
				behind |= p.affected[next]
			}
		}
		p.affect(pair[0], behind, reason{ground: wasCompensatedBy, row: pair[1]})
		p.affect(pair[1], behind, reason{ground: compensated, row: pair[0]})
	}
}
