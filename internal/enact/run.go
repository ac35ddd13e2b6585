package enact

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Run is the enactment of a process for one case. It is not safe for concurrent use.
type Run struct {
	process *process.Process
	// followsEngine says that control goes where an engine has gone, and so cannot be made to wait.
	followsEngine bool

	steps      []*Step // by ID; the first is the origin
	executions []*Step // by Number, less one
	revision   int

	// stirs are the rows and instances that have ended or changed hands while they ran: see [Items.Stir].
	stirs []*Step

	tokens     marking
	unfinished unfinished
	passed     []*Step // the committed steps that control has reached, in order
	written    written
	kept       keptSteps
	aside      Aside
	items      Items
	scopes     scopes
	// unseated are out of the trace for the length of one command: see [Seats].
	unseated []*Step

	// decided counts each gateway's decisions since any activity last ran.
	decided  map[*process.Node]int
	misreads []*Step // that control has passed
	access   access
	guesses  Guesses
}

// usualSteps is room enough for a short case, so that folding one seldom copies its lists.
const usualSteps = 16

// NewRun begins to enact p with the given start values, on its own or by following an engine.
func NewRun(p *process.Process, start versioning.Values, followsEngine bool) *Run {
	origin := &Step{
		Kind: recovery.Origin, State: recovery.Committed, Outputs: start, node: p.Node(process.Start), reached: true,
	}
	r := &Run{
		process: p, followsEngine: followsEngine, steps: append(make([]*Step, 0, usualSteps), origin), access: newAccess(p),
		scopes: scopes{}, decided: map[*process.Node]int{},
	}
	r.guesses.run = r
	r.access.noteCommit(origin)
	r.restart(nil)
	return r
}

// restart puts control at the start, with the steps that it is to pass through.
func (r *Run) restart(kept []*Step) {
	r.revision++
	r.passed = make([]*Step, 0, usualSteps)
	r.written = writtenBy(r.Origin(), r.process.Schema())
	r.kept = newKeptSteps(kept)
	r.items = Items{run: r}
	r.kept.items = &r.items
	r.aside = newAside(r)
	r.unfinished = unfinished{run: r}
	r.tokens = marking{tokenAt(r.Origin().node)}
	r.tokens.settle(r)
	clear(r.decided)
}

// Revision is raised by every change to the trace. Whatever was worked out from an earlier one may no longer hold.
func (r *Run) Revision() int { return r.revision }

// Revise raises the revision for something that bears on plans although it changes no step of the trace.
func (r *Run) Revise() { r.revision++ }

// Origin returns the step that wrote the start values.
func (r *Run) Origin() *Step { return r.steps[0] }

// Step returns the step with that ID, or nil.
func (r *Run) Step(id int) *Step {
	if id < 0 || id >= len(r.steps) {
		return nil
	}
	return r.steps[id]
}

// StepsWith returns the steps with those IDs.
func (r *Run) StepsWith(ids []int) ([]*Step, error) {
	steps := make([]*Step, len(ids))
	for i, id := range ids {
		steps[i] = r.Step(id)
		if steps[i] == nil {
			return nil, fmt.Errorf("there is no step %d", id)
		}
	}
	return steps, nil
}

// Steps returns the steps of the trace, in the order of [recovery.Trace] but without the origin.
func (r *Run) Steps() []*Step {
	return slices.Concat(r.passed, r.unfinished.reached(), r.kept.unreached())
}

// Running returns the executions that are started.
func (r *Run) Running() []*Step { return r.unfinished.in(recovery.Started) }

// RunningOf returns the oldest started execution of an activity for an item, which may be empty, or nil.
func (r *Run) RunningOf(activity, item string) *Step {
	for _, s := range r.items.Running(item) {
		if s.node.Key == activity {
			return s
		}
	}
	return nil
}

// Failed returns the aborted steps of the trace.
func (r *Run) Failed() []*Step { return r.unfinished.in(recovery.Aborted) }

// add adds a started step that holds token i.
func (r *Run) add(s *Step, i int) *Step {
	t := r.tokens[i]
	r.tokens[i].holder = s
	return r.begin(s, t)
}

// begin adds a started step at the place of a token, and reads its inputs. Only a rider comes here without holding that.
func (r *Run) begin(s *Step, t token) *Step {
	r.revision++
	r.Stops().noteOvertaking(s, t)
	s.ID = len(r.steps)
	s.State = recovery.Started
	s.live, s.reached = true, true
	r.steps = append(r.steps, s)
	r.scopes.placeUnder(s, t.under)
	if s.needsNoToken() {
		r.unfinished.board(s)
	}

	r.kept.takeVacancy(s)
	r.passFloating(r.kept.dueBefore(s))
	s.sources = r.written.sourcesOf(r.access.readsOf(s))
	if s.Kind != recovery.Decision && s.Kind != recovery.Listing {
		s.Inputs = r.inputsAfter(nil, s.node, s.Row())
	}
	return s
}

// moveOn takes control past a committed step that it has reached.
func (r *Run) moveOn(s *Step) {
	r.passed = append(r.passed, s)
	r.written.add(s)
	s.old.closeVacancy()

	switch i := r.tokens.heldBy(s); {
	case s.Floats():
		r.unfinished.alight(s)
	case s.Kind == recovery.Listing:
		r.items.passListing(s, i)
	case s.Item() != "":
		clear(r.decided)
		r.items.finishRow(s)
	case s.Kind == recovery.Gap:
		r.tokens.leave(i, s.branch.flows, s.under)
	case s.Kind == recovery.Decision:
		r.decided[s.node]++
		r.aside.hasTurned = len(r.aside.migrated) > 0
		r.tokens.leave(i, s.branch.flows, s)
	default:
		clear(r.decided)
		r.items.leaveVisits()
		r.tokens[i].before = s
		r.tokens.leave(i, s.node.Out, s.under)
	}
	r.tokens.settle(r)
}

// Ended reports whether control has left the process.
func (r *Run) Ended() bool { return len(r.tokens)+len(r.unfinished.riders) == 0 }

// Deadlock returns the key of a join that waits for a token that cannot come,
// if nothing else is left to do. Only a graph that fails [process.Process.Check] has one.
func (r *Run) Deadlock() (join string, found bool) {
	canMove := func(t token) bool { return t.Via == nil && (t.At.Activity != nil || t.At.Decides()) }
	if len(r.tokens) == 0 || slices.ContainsFunc(r.tokens, canMove) {
		return "", false
	}
	return r.tokens[0].At.Key, true
}

// Stop takes control out of the process for good.
// What is running is cancelled, and what has committed stays in the document, or returns to it.
func (r *Run) Stop() {
	r.revision++
	r.aside.Restore(r.aside.Steps())
	for _, s := range append(r.Running(), r.Failed()...) {
		r.drop(s)
	}
	r.tokens, r.unfinished = nil, unfinished{run: r}
}

// drop takes a step out of the trace.
func (r *Run) drop(s *Step) {
	r.items.Stir(s)
	s.live = false
	s.aside = false
	switch s.State {
	case recovery.Committed, recovery.SetAside:
		s.State = recovery.Undone
	case recovery.Started:
		s.State = recovery.Cancelled
	default:
	}
}
