package enact

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// legalStates has the states that a step of each kind may be in, inside the trace and outside it.
var legalStates = map[recovery.Kind]struct{ inTrace, outside []recovery.State }{
	recovery.Origin: {outside: []recovery.State{recovery.Committed}},
	recovery.Execution: {
		inTrace: []recovery.State{recovery.Started, recovery.Committed, recovery.SetAside, recovery.Aborted},
		outside: []recovery.State{recovery.Cancelled, recovery.Undone, recovery.Aborted},
	},
	recovery.Decision: {
		inTrace: []recovery.State{recovery.Committed, recovery.SetAside, recovery.Aborted},
		outside: []recovery.State{recovery.Undone, recovery.Aborted},
	},
	recovery.Write:      {inTrace: []recovery.State{recovery.Committed}, outside: []recovery.State{recovery.Undone}},
	recovery.EngineUndo: {inTrace: []recovery.State{recovery.Committed}, outside: []recovery.State{recovery.Undone}},
	recovery.Listing:    {inTrace: []recovery.State{recovery.Committed}, outside: []recovery.State{recovery.Undone}},
	recovery.Gap:        {inTrace: []recovery.State{recovery.Committed}, outside: []recovery.State{recovery.Undone}},
}

// Validate says what is wrong with the run's state, or returns nil. It names no values.
func (r *Run) Validate() error {
	var faults []error
	position := map[*Step]int{}
	for i, s := range r.Steps() {
		if _, twice := position[s]; twice {
			faults = append(faults, fmt.Errorf("step %d is in the trace twice", s.ID))
		}
		position[s] = i
	}
	for _, s := range r.steps {
		if fault := r.faultOf(s, position); fault != "" {
			faults = append(faults, fmt.Errorf("step %d (%s, %s) %s", s.ID, s.Title(), s.State, fault))
		}
	}

	if len(r.aside.Steps()) != r.aside.count {
		faults = append(faults, errors.New("the steps that are set aside are miscounted"))
	}

	if len(r.unseated) > 0 {
		faults = append(faults, errors.New("some steps have not been seated in the case's version"))
	}
	faults = append(faults, r.items.validate())
	values := versioning.Values{}
	values.Write(r.Origin().Writes())
	for _, s := range r.passed {
		values.Write(s.Writes())
	}
	if !maps.Equal(values, r.written.values) {
		faults = append(faults, errors.New("the values at control are not what the passed steps wrote"))
	}
	return errors.Join(faults...)
}

// faultOf takes the position of each step that the trace lists.
func (r *Run) faultOf(s *Step, position map[*Step]int) string {
	at, listed := position[s]
	legal := legalStates[s.Kind].outside
	if s.live {
		legal = legalStates[s.Kind].inTrace
	}
	isPassed := listed && at < len(r.passed)
	holdsToken := r.tokens.heldBy(s) >= 0 || r.unfinished.isRider(s)
	switch {
	case !slices.Contains(legal, s.State):
		return "is in a state that its kind does not have there"
	case listed != s.live:
		return "counts and is not in the trace, or the other way round"
	case !s.live:
		return ""
	case s.aside != (s.State == recovery.SetAside) && !s.isPausedCall():
		return "is set aside while it runs, or only in part"
	case s.aside && (s.reached || (s.Floats() && !s.isInstance())):
		return "is set aside, although control cannot come to it"
	case isPassed != (s.reached && s.State == recovery.Committed):
		return "must be passed if and only if it has committed and control has reached it"
	case holdsToken != (s.reached && s.State != recovery.Committed):
		return "must hold a token or be a rider if and only if it is unfinished and control has reached it"
	case !s.reached && !s.Floats() && !slices.Contains(r.kept.waiting[s.Place()], s):
		return "is kept, but does not wait at its place"
	case s.reached && s.under != nil && !s.Floats() && (!s.under.live || !s.under.reached || position[s.under] > at):
		return "has been reached before the decision that it is under"
	case s.reached && s.isStop():
		return "has been passed in silence, although control was to stop there"
	case s.Provisional && !slices.Contains(r.guesses.deferred, s):
		return "is provisional, but is not known as deferred"
	case (s.Remade == recovery.WithCause) != (s.Kind == recovery.Write && s.Cause != nil):
		return "must be remade with its cause if and only if it is a write that has one"
	default:
		return ""
	}
}
