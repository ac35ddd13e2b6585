package recovery

import "slices"

// Misfit is a step that cannot stand in another version of its process, whatever its inputs come to.
type Misfit struct {
	Departure
	// IsFinal says that not even a pin can keep it.
	IsFinal bool
}

// migrating puts every step in question. The trace is in the terms of the new version already.
// Only what was simply given from outside stays as it is, unless it was worked out from something.
func (q *inquiry) migrating(req Request) whatIf {
	w := whatIf{migrates: true}
	for i, r := range q.rows {
		if r.Kind != Origin && (r.Kind != Write || r.Remade != Never) {
			w.seeds = append(w.seeds, seed{i, caseMigrates})
		}
	}
	for _, field := range req.Fields.Keys() {
		w.corrections = append(w.corrections, correction{0, q.field(field)})
	}
	return w
}

func (q *inquiry) checkMigration(req Request) *Refusal {
	if req.Undo == Now {
		return refuse(invalidRemedy, "A migration undoes only what comes out otherwise, so undo must be if_changed.").in("undo")
	}
	for _, m := range req.Misfits {
		if s := q.step(m.Step); m.IsFinal && slices.Contains(req.Keep, m.Step) {
			return refuse(cannotKeep, "Execution %d (%s) cannot be kept. %s", s.Number, s.Title, m.Reason)
		}
	}
	return nil
}

// findDeparturesOfMigration is [planner.findDepartures] for a plan that affects every step.
//
// A step that cannot wait, such as a member of a sphere, would then leave in every migration. It is set
// aside like the others instead, and leaves only if a rehearsal shows that it does not stand within the approval.
func (p *planner) findDeparturesOfMigration() {
	p.departures = map[int]string{}
	var next []Departure
	isPaired := p.pairedRows()
	for i, r := range p.rows {
		if !p.isInQuestion(i) {
			continue
		}
		note, cannotWait := p.whyItCannotWait(i, isPaired[i])
		stood, wasTried := p.request.Rehearsal.Stood[r.ID]
		switch {
		case r.State == Aborted:
			next = append(next, Departure{r.ID, "It failed."})
		case r.Step == p.inquiry.blamed:
			next = append(next, Departure{r.ID, "Its own result is in doubt."})
		case r.Kind != Execution && r.Kind != Decision:
			next = append(next, Departure{Step: r.ID})
		case cannotWait && wasTried && !stood:
			next = append(next, Departure{r.ID, "Other work comes before it in the new version." + note})
		}
	}
	next = slices.Concat(p.misfits(), p.request.Rehearsal.Undone, next)
	for ties := TiesIn(p.Trace); len(next) > 0; next = p.partnersLeftBehind() {
		for _, d := range ties.Follow(next, p.standing) {
			if row := p.rowOf[d.Step]; p.standing(d.Step) == InQuestion && !p.leaves(row) {
				p.departures[row] = d.Reason
			}
		}
	}
}

func (p *planner) misfits() (departures []Departure) {
	for _, m := range p.request.Misfits {
		if p.standing(m.Step) == InQuestion {
			departures = append(departures, m.Departure)
		}
	}
	return departures
}

// isMisfit is for a write, of which a request has few.
func (p *planner) isMisfit(s *Step) bool {
	return slices.ContainsFunc(p.request.Misfits, func(m Misfit) bool { return m.Step == s.ID })
}

// partnersLeftBehind returns the steps that are yet to follow one that leaves: in its sphere, or in a pair.
func (p *planner) partnersLeftBehind() (partners []Departure) {
	follow := func(row int, format string, args ...any) {
		if p.isInQuestion(row) && !p.leaves(row) {
			partners = append(partners, Departure{p.rows[row].ID, sentence(format, args...)})
		}
	}
	for _, s := range p.spheres {
		first := slices.IndexFunc(s.members, func(row int) bool { return p.leaves(row) && p.rows[row].State.HasCommitted() })
		if first < 0 {
			continue
		}
		for _, member := range s.members {
			follow(member, "It stands or falls with %s, in the sphere “%s”.", p.rows[s.members[first]].name(), s.name)
		}
	}
	for _, pair := range p.pairs {
		if p.leaves(pair.undone) {
			follow(pair.done, "Its effect was undone by %s, so it cannot be kept.", p.rows[pair.undone].name())
		}
		if p.leaves(pair.done) {
			follow(pair.undone, "It undid the effect of %s, which is done again.", p.rows[pair.done].name())
		}
	}
	return partners
}
