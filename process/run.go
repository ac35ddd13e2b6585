package process

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Run is the enactment of a process for one case.
//
// A run does nothing by itself. Its owner asks what comes next ([Run.NextKept],
// [Run.NextDecision], [Run.Offers]), records the answer, and tells the run that
// it happened. Telling a new run the same things rebuilds it, whatever the
// guards would say by then.
//
// A Run is not safe for concurrent use.
type Run struct {
	process    *Process
	steps      []*Step // by ID; the first is the origin
	executions []*Step // by Number, less one

	tokens  marking
	passed  []*Step           // the committed steps that control has reached, in order
	values  versioning.Values // the stored fields, as those steps left them
	writers map[string]*Step  // and who wrote each, if not the origin
	kept    keptSteps

	// decided counts each gateway's decisions since any activity last ran.
	decided     map[*node]int
	provisional []*Step
	misreads    []*Step // that control has passed
	seen        seenAccess
	// unknown are the activities that ran although the definition lacks them.
	unknown map[string]*node
}

// NewRun begins to enact p with the given start values.
func NewRun(p *Process, start versioning.Values) *Run {
	origin := &Step{Kind: Origin, State: Committed, Outputs: start, node: p.byKey[Start], reached: true}
	r := &Run{process: p, steps: []*Step{origin}, decided: map[*node]int{}, unknown: map[string]*node{}}
	r.seen.note(p, origin)
	r.enact(nil)
	return r
}

// enact puts control back at the start, with the steps that it is to pass through.
func (r *Run) enact(kept []*Step) {
	r.passed, r.values, r.writers = nil, versioning.Values{}, map[string]*Step{}
	r.values.Write(r.Origin().Writes())
	r.kept = newKeptSteps(kept)
	r.tokens = marking{{at: r.Origin().node}}
	r.tokens.settle(r.process)
	clear(r.decided)
}

// Process returns the process that r enacts.
func (r *Run) Process() *Process { return r.process }

// Origin returns the step that wrote the start values.
func (r *Run) Origin() *Step { return r.steps[0] }

// Step returns the step with that ID, or nil.
func (r *Run) Step(id int) *Step {
	if id < 0 || id >= len(r.steps) {
		return nil
	}
	return r.steps[id]
}

// Start begins an execution of an activity that control has reached. The
// decisions in chose are those that were made by starting it.
func (r *Run) Start(activity string, chose []*Step) (*Step, error) {
	n := r.process.byKey[activity]
	i := r.tokens.free(n)
	if i < 0 || n.activity == nil {
		return nil, fmt.Errorf("control is not at the activity %q", activity)
	}
	s := r.newExecution(n, i)
	for _, decision := range chose {
		if decision.chosenBy = s; decision.Cause == nil || !decision.node.followsOutcome() {
			decision.Cause = s
		}
	}
	return s, nil
}

func (r *Run) newExecution(n *node, i int) *Step {
	s := r.newStep(Execution, n, i)
	s.Compensates = r.lastUncompensated(n.activity.Compensates)
	r.executions = append(r.executions, s)
	s.Number = len(r.executions)
	return s
}

// RestsAt reports whether control is at the activity, so that it can start.
func (r *Run) RestsAt(activity string) bool { return r.tokens.free(r.process.byKey[activity]) >= 0 }

// LapAt returns the lap that an execution of the activity would be in if it started now.
func (r *Run) LapAt(activity string) Lap {
	if i := r.tokens.free(r.process.byKey[activity]); i >= 0 && r.tokens[i].under != nil {
		return r.tokens[i].under.lap
	}
	return 0
}

// newStep adds a started step at n that holds token i, and reads its inputs.
func (r *Run) newStep(kind StepKind, n *node, i int) *Step {
	s := &Step{ID: len(r.steps), Kind: kind, State: Started, node: n, live: true, reached: true}
	s.placeUnder(r.tokens[i].under)
	r.tokens[i].holder, r.steps = s, append(r.steps, s)
	s.fills = r.kept.hole(n, s.Under)
	r.passFloating(r.kept.floatingBefore(n, s.Under))
	if s.sources = r.sourcesNow(s); kind != Decision {
		s.Inputs = r.inputs(n, r.values)
	}
	return s
}

func (r *Run) lastUncompensated(activity string) *Step {
	if activity == "" {
		return nil
	}
	for _, s := range slices.Backward(r.passed) {
		if s.node.key == activity && !s.Compensated {
			return s
		}
	}
	return nil
}

// Commit ends a started or aborted execution with its outputs. acted says
// whether its effect took place, which it need not have if it is skipped.
func (r *Run) Commit(s *Step, outputs versioning.Values, acted bool) {
	s.State, s.Outputs, s.Acted, s.endedAt = Committed, outputs, acted, len(r.steps)
	if acted {
		r.MarkActed(s)
	}
	r.seen.note(r.process, s)
	if s.reached {
		r.moveOn(s)
	}
}

// moveOn takes control past a committed step that holds a token.
func (r *Run) moveOn(s *Step) {
	r.passed = append(r.passed, s)
	writes := s.Writes()
	r.values.Write(writes)
	for field := range writes {
		r.writers[field] = s
	}
	if s.fills != nil {
		s.fills.reached, s.fills = true, nil
	}
	switch i := r.tokens.heldBy(s); {
	case s.floats, s.Kind == Gap:
		r.tokens.leave(i, s.flows, s.Under)
	case s.Kind == Decision:
		r.decided[s.node]++
		r.tokens.leave(i, s.flows, s)
	default:
		clear(r.decided)
		r.tokens[i].before = s
		r.tokens.leave(i, s.node.out, s.Under)
	}
	r.tokens.settle(r.process)
}

// MarkActed says that an execution's effect took place, or may have, perhaps in an earlier attempt.
func (r *Run) MarkActed(s *Step) {
	if s.Acted = true; s.Compensates != nil && s.State == Committed {
		s.Compensates.Compensated = true
	}
}

// Abort ends a started execution without outputs. It keeps its token until a
// plan deals with it. acted says that its effect may have taken place anyway.
func (r *Run) Abort(s *Step, acted bool) { s.State, s.Acted = Aborted, s.Acted || acted }

// Release takes a started or aborted execution out of the trace and offers its
// activity again. It also takes back decisions, which [Run.Reopens] lists.
func (r *Run) Release(s *Step, decisions []*Step) {
	if len(decisions) > 0 || !s.reached || s.floats {
		r.Rewind(append([]*Step{s}, decisions...))
		return
	}
	s.drop()
	r.tokens[r.tokens.heldBy(s)].holder = nil
}

// Ended reports whether control has left the process.
func (r *Run) Ended() bool { return len(r.tokens) == 0 }

// Deadlock returns the key of a join that waits for a token that cannot come,
// if nothing else is left to do. Only a graph that fails [Process.Check] has one.
func (r *Run) Deadlock() (join string, found bool) {
	if r.Ended() || slices.ContainsFunc(r.tokens, func(t token) bool {
		return t.via == nil && (t.at.activity != nil || t.at.decides())
	}) {
		return "", false
	}
	return r.tokens[0].at.key, true
}
