package recovery

// followRules treats what a step's rules set as a part of the step that can be
// done again by itself. It is, whenever the step is affected or anything that
// the rules read is dirty, and whether or not they fired the last time.
func (p *pass) followRules(i int) {
	r := &p.rows[i]
	if r.Remade == WithCause {
		p.affect(i, p.setAgain[r.cause], reason{ground: wasCausedBy, row: r.cause})
		p.setAgainIn(p.affected[i], r.cause)
	}
	if len(r.ruleWrites) == 0 {
		return
	}
	p.setAgainIn(p.affected[i], i)
	if r.Instance { // new siblings may come before it
		p.setAgainIn(p.afterChange, i)
	}
	p.setAgainIn(p.mayDiffer(r.ruleReads), i)
	p.makeDirty(i, p.setAgain[i], r.ruleWrites...)
}

func (p *pass) setAgainIn(in whatIfSet, row int) {
	if in&^p.setAgain[row] != 0 {
		p.setAgain[row] |= in
		p.grew = true
	}
}
