package enact

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Work names what an execution is to do.
type Work struct {
	Activity string
	// Item is empty unless the activity runs many times. Row is the row of its table that the item stands for, if any.
	Item, Row string
}

// Start begins an execution of an activity that control has reached. The
// decisions in chose are those that were made by starting it.
func (r *Run) Start(activity string, chose []*Step) (*Step, error) {
	n := r.process.Node(activity)
	i := r.tokens.free(n)
	if i < 0 || n.Activity == nil || (n.Rows != nil && !r.followsEngine) {
		return nil, fmt.Errorf("control is not at the activity %q", activity)
	}
	if slices.ContainsFunc(chose, func(s *Step) bool { return s.Kind != recovery.Decision }) {
		return nil, fmt.Errorf("starting %q can have made only decisions", activity)
	}
	s := r.numbered(r.add(&Step{Kind: recovery.Execution, node: n}, i))
	for _, decision := range chose {
		decision.branch.chosenBy = s
		if decision.Cause == nil || !decision.node.FollowsOutcome() {
			decision.Cause = s
		}
	}
	return s, nil
}

// StartStray begins an execution that has no place in the graph, perhaps of an
// activity that the definition lacks. Control stays where it is.
func (r *Run) StartStray(activity string) *Step {
	n := r.access.nodeOf(activity)
	r.access.remember(n)
	s := &Step{Kind: recovery.Execution, node: n, stray: true, float: r.tokens.floatHere()}
	if n.Activity.Anytime && n.Activity.Compensates == "" { // whatever started it may not happen again
		s.Cause = r.latestExecution(nil)
	}
	return r.numbered(r.begin(s, r.floatingToken()))
}

// StartCancelled records an execution that had been overtaken by a plan before
// anyone knew of it. It is in no trace.
func (r *Run) StartCancelled(w Work) *Step {
	s := &Step{
		ID: len(r.steps), Number: len(r.executions) + 1, Kind: recovery.Execution, State: recovery.Cancelled,
		Inputs: versioning.Values{}, node: r.access.nodeOf(w.Activity), items: itemsOf(w),
	}
	r.steps = append(r.steps, s)
	r.executions = append(r.executions, s)
	return s
}

// numbered counts a step that has just begun among the executions.
func (r *Run) numbered(s *Step) *Step {
	s.Compensates = r.items.uncompensated(s.node.Activity, s.Item(), s.node.Activity.CompensatesAll && s.Item() == "")
	r.executions = append(r.executions, s)
	s.Number = len(r.executions)
	return s
}

// latestExecution returns the last execution that control has reached: of n, or of any activity if n is nil.
func (r *Run) latestExecution(n *process.Node) *Step {
	for _, s := range slices.Backward(r.executions) {
		if s.live && s.reached && (n == nil || s.node == n) {
			return s
		}
	}
	return nil
}

// ReportReads records what a started execution really read, beside what its activity declares.
func (r *Run) ReportReads(s *Step, fields []string) {
	r.revision++
	schema := r.process.Schema()
	fields = r.access.inRow(schema.Expand(fields), s.node, s.Row())
	names := slices.Concat(r.access.namesAt(s.node, s.Row()), fields)
	known := r.access.readsOf(s)
	s.reportedNames = names
	s.reportedReads = append([]string{}, schema.WithInputs(names)...)
	for _, field := range s.reportedReads {
		if !slices.Contains(known, field) {
			s.sources.set(r.written.sourceOf(field))
		}
	}
	if s.readsAnything() {
		s.Inputs = schema.Pick(s.Inputs, names)
	} else {
		s.Inputs = merged(r.written.part(nil, fields), s.Inputs)
	}
	r.access.noteReads(s)
}

// Commit ends a started or aborted execution with its outputs. acted says
// whether its effect took place, which it need not have if it is skipped.
func (r *Run) Commit(s *Step, outputs versioning.Values, acted bool) {
	r.revision++
	r.items.Stir(s)
	s.State = recovery.Committed
	s.Outputs = outputs
	s.stepsAtCommit = len(r.steps)
	s.Acted = false
	if acted {
		r.MarkActed(s)
	}
	r.access.noteCommit(s)
	if s.reached {
		r.moveOn(s)
	} else {
		r.kept.index = nil
	}
}

// MarkActed says that an execution's effect took place, or may have, perhaps in an earlier attempt.
func (r *Run) MarkActed(s *Step) {
	r.revision++
	s.Acted = true
	if s.State == recovery.Committed && !s.Failed {
		for _, done := range s.Compensates {
			done.Compensated = true
		}
		r.items.cover(s)
	}
}

// Abort ends a started execution without outputs. It keeps its token, or stays a rider,
// until a plan deals with it. acted says that its effect may have taken place anyway.
func (r *Run) Abort(s *Step, acted bool) {
	r.revision++
	r.items.Stir(s)
	s.State = recovery.Aborted
	s.Acted = s.Acted || acted
	r.unfinished.noteState(s)
}

// Release takes a started or aborted execution out of the trace and offers its
// activity again. It also takes back decisions, which [Run.Reopens] lists.
func (r *Run) Release(s *Step, decisions []*Step) {
	if len(decisions) > 0 || !s.reached || (s.Floats() && !s.isInstance()) {
		r.Rewind(append([]*Step{s}, decisions...), nil)
		return
	}
	r.revision++
	r.drop(s)
	if s.Item() != "" {
		r.items.release(s)
		return
	}
	r.tokens[r.tokens.heldBy(s)].holder = nil
}
