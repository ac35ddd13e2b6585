package recovery

import "github.com/backstitch-bpm/backstitch/process"

// followRules treats what a step's rules set as a part of the step that can be
// done again by itself. It is, whenever the step is affected or anything that
// the rules read is dirty, and whether or not they fired the last time.
func (p *pass) followRules(i int) {
	r := &p.rows[i]
	if s := r.step; s.Kind == process.Write && s.Cause != nil && (s.Cause.InTrace() || s.Cause.Kind == process.Origin) {
		p.affect(i, p.refired[r.cause], reason{ground: wasChosenBy, row: r.cause})
		p.refire(r.cause, p.affected[i])
	}
	if len(r.ruleWrites) == 0 {
		return
	}
	p.refire(i, p.affected[i])
	for _, field := range r.ruleReads {
		if p.refire(i, p.dirty[field]); p.conflicted[field] {
			p.refire(i, p.begun&^p.retries)
		}
	}
	for _, field := range r.ruleWrites {
		if p.refired[i] != 0 {
			p.dirty[field], p.dirtiedBy[field] = p.dirty[field]|p.refired[i], i
		}
	}
}

func (p *pass) refire(row int, in lanes) {
	p.grew = p.grew || in&^p.refired[row] != 0
	p.refired[row] |= in
}
