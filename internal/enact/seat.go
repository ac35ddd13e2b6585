package enact

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
)

// An engine that moves an instance to another version undoes nothing, and leaves the data as it is. So its steps are not
// judged. They stand up from the old graph and sit down in the new one, each in its turn, which keeps the document and
// all that each has read as they were. One that has no seat there becomes a stray.

// readsAsNames returns what a step read, without the inputs of formulas. It is nil if that is unknown.
func (a *access) readsAsNames(s *Step) []string {
	switch {
	case s.reportedReads != nil:
		return append([]string{}, s.reportedNames...)
	case s.Kind != recovery.Execution || s.readsAnything():
		return nil
	default:
		return append([]string{}, a.namesAt(s.node, s.Row())...)
	}
}

// keepReads has an engine's execution read what it did, whatever the new version declares.
func (m Migration) keepReads(s *Step, names []string, old *access) {
	access := &m.run.access
	if s.Item() != "" {
		access.learn(s.node).hasItems = true
	}
	switch {
	case names == nil:
		s.unknownSets = true
	case s.reportedReads != nil && s.node.ReadsAnything():
		access.noteReads(s)
	case s.reportedReads == nil:
		reads := slices.Concat(old.process.Schema().WithInputs(names), m.To.Schema().WithInputs(names))
		if slices.Equal(sorted(reads), sorted(access.readsOf(s))) {
			return
		}
		s.reportedNames, s.reportedReads = names, append([]string{}, sorted(reads)...)
	}
}

func sorted(fields []string) []string { return slices.Compact(slices.Sorted(slices.Values(fields))) }

// Unseat puts control at the start, with no step in the trace until [Seats.Seat] has been told of it.
// What was only inferred of the way through the old graph is dropped. Control must have reached every step.
func (m Migration) Unseat() {
	r := m.run
	var standing []*Step
	for _, s := range r.Steps() {
		s.reached = false
		if s.Kind == recovery.Gap || s.Kind == recovery.Listing || (s.Kind == recovery.Decision && !m.HasPlace(s)) {
			r.drop(s)
		} else {
			standing = append(standing, s)
		}
	}
	r.restart(nil)
	r.unseated = standing
}

// Seats is the steps of a run that are yet to get their places in another version.
type Seats struct{ run *Run }

// SeatsOf returns a view that follows the run as it changes.
func SeatsOf(r *Run) Seats { return Seats{r} }

// Waiting returns them in their old order. The caller must not change it.
func (st Seats) Waiting() []*Step { return st.run.unseated }

// Wants reports whether a step should have a node if control can come to that.
func (st Seats) Wants(s *Step) bool {
	isWork := s.Kind == recovery.Execution && !s.isInstance() && !s.echo && !s.Activity().Anytime
	return (isWork || s.Kind == recovery.Decision) && st.run.process.Node(s.node.Key) == s.node
}

// Seat puts the next step back into the trace: at its node, where control must rest, or else with no place.
func (st Seats) Seat(id int, atNode bool) error {
	r := st.run
	if len(r.unseated) == 0 || r.unseated[0].ID != id {
		return fmt.Errorf("step %d is not the next to be seated", id)
	}
	s := r.unseated[0]
	r.unseated = r.unseated[1:]
	r.revision++
	switch i := r.tokens.free(s.node); {
	case atNode && i < 0:
		return fmt.Errorf("control is not at step %d (%s)", id, s.node.Key)
	case atNode:
		s.float, s.stray = nil, false
		r.tokens[i].holder = s
		r.scopes.placeUnder(s, r.tokens[i].under)
	case s.Kind == recovery.Decision:
		r.drop(s)
		return nil
	default:
		lostItsDecision := s.event != nil && s.event.Under != nil && !s.event.Under.live
		s.stray = s.Kind == recovery.Execution || lostItsDecision
		s.under, s.float = nil, r.tokens.floatHere()
		r.unfinished.board(s)
	}
	s.reached, s.migrated, s.old = true, false, oldOrder{}
	st.reread(s)
	if s.State == recovery.Committed {
		r.moveOn(s)
	}
	return nil
}

// reread is for what goes on in the new version: the guards of a decision, and an execution that is still running.
func (st Seats) reread(s *Step) {
	r := st.run
	switch {
	case s.Kind == recovery.Decision:
		if s.reportedReads != nil {
			s.reportedReads = r.process.Schema().WithInputs(slices.Concat(s.reportedReads, s.node.Names))
		}
		s.sources = r.written.sourcesOf(r.access.readsOf(s))
	case s.State == recovery.Started && (s.reportedReads != nil || s.unknownSets):
		r.Reports().ForgetSets(s)
	}
}
