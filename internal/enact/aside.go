package enact

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
)

// Aside is the steps of a run that are set aside. Each waits at its place like a kept one, but its outputs are out of
// the document until control has come to it and found that it stands. Take a rollback to enter:
//
//	1  enter     writes day, person                      dropped
//	2  reserve   reads day, writes seat    compensable   set aside
//	3  ticket    reads seat                compensable   set aside
//	4  insure    reads person              compensable   set aside
//
// The redo of enter changes the day alone. Control comes to reserve, whose input differs, and so it is undone. That
// takes ticket along, which was built on it. Both leave vacancies, just as if the plan had dropped them. Once they are
// redone, control comes to insure. It finds the same person, and passes through.
//
// A decision that does not stand leaves by itself. The steps under it wait until it is made again,
// and then only those are undone that are on none of the flows which it takes once more.
type Aside struct {
	run   *Run
	count int
	// reopened are the decisions that have left the trace with steps still under them.
	reopened map[recovery.Place]*Step
	// ties is nil until it is needed.
	ties *recovery.Ties
	// migrated are those that came from another version. hasTurned says that control may have left the way to one.
	migrated  []*Step
	hasTurned bool
}

func newAside(r *Run) Aside {
	a := Aside{run: r}
	for _, s := range r.kept.order {
		if s.aside {
			a.count++
		}
		if s.aside && s.migrated {
			a.migrated, a.hasTurned = append(a.migrated, s), true
		}
	}
	for _, s := range a.former() {
		if s.Kind == recovery.Decision {
			a.reopen(s)
		}
	}
	return a
}

// Aside returns the part of the run that is set aside.
func (r *Run) Aside() *Aside { return &r.aside }

// IsSetAside reports whether control is yet to judge the step.
func (s *Step) IsSetAside() bool { return s.aside }

func (s *Step) setAside() {
	s.aside = true
	if s.State == recovery.Committed {
		s.State = recovery.SetAside
	}
}

// IsEmpty reports whether no step is set aside.
func (a *Aside) IsEmpty() bool { return a.count == 0 }

// Steps returns those that are set aside, in their old order.
func (a *Aside) Steps() (steps []*Step) {
	if a.IsEmpty() {
		return nil
	}
	for _, s := range a.run.kept.order {
		if s.aside {
			steps = append(steps, s)
		}
	}
	return steps
}

// Withholds reports whether an execution that is set aside, or its rules, may give a value to any of some fields.
func (a *Aside) Withholds(fields []string) bool {
	if a.IsEmpty() || len(fields) == 0 {
		return false
	}
	stored := a.run.process.Schema().WithInputs(fields)
	return slices.ContainsFunc(a.run.kept.order, func(s *Step) bool {
		return s.aside && (overlap(a.run.access.writesAt(s.node), stored) || overlap(s.node.Rules.Writes, stored))
	})
}

// Restore makes kept steps of those among some that are set aside.
func (a *Aside) Restore(steps []*Step) {
	for _, s := range steps {
		a.stand(s)
		a.run.kept.index = nil // its outputs are back in the document, ahead of control
	}
}

// letStand is for a step that control is passing. A pinned one stands with what it finds there, for later plans too.
func (a *Aside) letStand(s *Step) {
	if s.pin != nil && (len(s.pin.accepted) > 0 || s.migrated) {
		s.accepted = a.inputsOnArrival(s, nil)
	}
	a.stand(s)
}

// Add sets aside a kept execution that no plan has put in question. If control has passed it, control starts again.
func (a *Aside) Add(s *Step) {
	r := a.run
	steps := r.Steps()
	listings := slices.DeleteFunc(steps[slices.Index(steps, s):], func(later *Step) bool { return later.Kind != recovery.Listing })
	if s.reached || len(listings) > 0 {
		r.Rewind(listings, []*Step{s})
		return
	}
	r.revision++
	a.count++
	s.setAside()
}

func (a *Aside) stand(s *Step) {
	if !s.aside {
		return
	}
	a.run.revision++
	a.count--
	s.aside = false
	if s.State == recovery.SetAside {
		s.State = recovery.Committed
	}
}

// Undo takes steps that are set aside out of the trace. Control stays where it is, since it has passed none of them.
func (a *Aside) Undo(steps []*Step) error {
	for _, s := range steps {
		if !s.aside {
			return fmt.Errorf("step %d is not set aside", s.ID)
		}
		a.run.revision++
		a.count--
		a.run.drop(s)
		a.run.kept.vacate(s)
	}
	return nil
}

// Reopen is [Aside.Undo] for a decision that is to be made again, and whose steps wait for that.
func (a *Aside) Reopen(decision *Step) error {
	if decision.Kind != recovery.Decision {
		return fmt.Errorf("step %d is no decision", decision.ID)
	}
	a.reopen(decision)
	return a.Undo([]*Step{decision})
}

func (a *Aside) reopen(decision *Step) {
	if a.reopened == nil {
		a.reopened = map[recovery.Place]*Step{}
	}
	a.reopened[decision.Place()] = decision
}

// noteDecision puts the steps of a reopened decision under the one that has been made in its place.
func (a *Aside) noteDecision(s *Step) {
	if old := a.reopened[s.Place()]; old != nil && !a.IsEmpty() {
		a.knownTies() // which must have the steps under the old one
		old.branch.remadeAs = s
	}
}

// decisionOver returns the innermost decision that a step is under, or the one that has since taken its place.
func (s *Step) decisionOver() *Step {
	if s.migrated {
		return nil
	}
	decision := s.under
	if s.event != nil {
		decision = s.event.Under
	}
	for decision != nil && decision.branch.remadeAs != nil {
		decision = decision.branch.remadeAs
	}
	return decision
}

// former returns the steps that have left the trace, and that those ahead of control read from or are under.
func (a *Aside) former() (former []*Step) {
	if a.IsEmpty() {
		return nil
	}
	met, columnsMet := map[*Step]bool{nil: true}, map[*column]bool{}
	for todo := a.run.kept.unreached(); len(todo) > 0; todo = todo[1:] {
		linked := []*Step{todo[0].decisionOver()}
		for _, source := range todo[0].sources {
			linked = append(linked, source.writer)
			if source.column != nil && !columnsMet[source.column] {
				columnsMet[source.column] = true
				linked = append(linked, source.column.writers...)
			}
		}
		for _, s := range linked {
			if s = s.latest(); !met[s] && !s.live {
				met[s] = true
				former = append(former, s)
				todo = append(todo, s)
			}
		}
	}
	return former
}

// Follow returns some departures and all that their ties bring with them, last first. The caller must undo
// those that are set aside, or else restore them. Any other is pinned, under a decision that goes.
func (a *Aside) Follow(first []recovery.Departure) []recovery.Departure {
	steps := a.run.steps
	all := a.knownTies().Follow(first, func(id int) recovery.Standing {
		switch s := steps[id]; {
		case s.aside:
			return recovery.InQuestion
		case s.live:
			return recovery.Kept
		default:
			return recovery.Gone
		}
	})
	slices.SortFunc(all, func(d, e recovery.Departure) int { return steps[e.Step].old.rank - steps[d.Step].old.rank })
	return all
}

// knownTies hold until the next rewind, because nothing is built on a step or put under it while it is set aside.
func (a *Aside) knownTies() *recovery.Ties {
	if a.ties == nil {
		a.ties = recovery.TiesIn(a.run.Trace())
	}
	return a.ties
}
