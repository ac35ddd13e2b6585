package process

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// StepKind says what a step is.
type StepKind int

// The kinds of step.
const (
	// Origin is the start of the case, which writes the start values. It is in
	// no trace and is never undone.
	Origin StepKind = iota
	// Execution is one run of one activity.
	Execution
	// Decision is one passage through a gateway that chose among flows.
	Decision
	// Write is a write from outside any activity. It is never redone.
	Write
	// Undoing is an engine's word that it has compensated an execution itself.
	Undoing
	// Gap is a node that an engine must have gone past, or left, without a word.
	Gap
)

// State is where a step is in its life.
type State string

// The states of a step. A decision that finds no flow to take is Aborted.
const (
	Started   State = "started"
	Committed State = "committed"
	Aborted   State = "aborted"
	Undone    State = "undone"    // was committed
	Cancelled State = "cancelled" // was started
)

// Step is one thing that happened in a run. Only its [Run] changes it.
type Step struct {
	// ID numbers all the steps of a run, and Number its executions alone.
	ID, Number int
	Kind       StepKind
	State      State

	// Under is the innermost decision that the step is under. That one's Under
	// is the next, and so on.
	Under *Step
	// Cause is, for a decision that no guard made, the execution that made it:
	// the one that was started to take the branch, or else the one before.
	Cause *Step
	// chosenBy is the execution that was started to take a decision's branch.
	chosenBy *Step

	// Stray marks an execution that did not fit the graph. It is under every earlier decision.
	Stray bool

	// Inputs and Outputs stay as they were, whatever a plan does later. A decision has inputs only if it aborted.
	Inputs, Outputs versioning.Values
	// Corrections replace outputs for as long as the step is in the trace.
	Corrections versioning.Values

	// Acted reports that the activity's effect took place, or may have.
	Acted bool
	// Compensates is the execution whose effect this one is to undo.
	Compensates *Step
	// Compensated reports that the process itself undid the step's effect.
	Compensated bool

	// Provisional marks an execution that was deferred: its outputs are a guess.
	Provisional bool

	// Closing marks a write that was made because the case had completed. It goes when a plan reopens the case.
	Closing bool

	// Pinned marks a step that an operator kept although the fields in Accepted
	// may differ. It lasts until control passes the step again.
	Pinned   bool
	Accepted []string

	// assumed are, until control comes to a write that was placed ahead, the stored fields that it read.
	assumed versioning.Values

	node    *node
	sources sources
	reads   []string // if they were reported; else the node says
	floats  bool     // it has no place in the graph, only one in the trace
	fills   *Step    // the step that left the trace at its place
	follows *Step    // the kept step that a write was put after, until the next plan
	flows   []*edge  // that a decision or a gap took
	endedAt int      // how many steps there were when it committed
	depth   int      // how many decisions it is under
	round   *Step    // the innermost decision, itself included, that went round a loop
	lap     Lap      // of the steps that are under it, or else its own
	live    bool     // in the trace
	reached bool     // by control, in the current enactment
	rank    int      // in the old order, while it is not reached
}

// Lap tells one time round the loops from another. It is equal for an
// execution and its redo, even if the decisions that went round were made anew.
type Lap uint64

// Lap returns the lap in which an execution ran.
func (s *Step) Lap() Lap { return s.lap }

// Node returns the key of the step's activity or gateway.
func (s *Step) Node() string { return s.node.key }

// Title returns what people call the step's activity or gateway.
func (s *Step) Title() string { return s.node.title }

// Activity returns what an execution runs. For any other step it is the zero Activity.
func (s *Step) Activity() Activity {
	if s.node.activity == nil {
		return Activity{}
	}
	return *s.node.activity
}

// InTrace reports whether the step is live: neither undone nor cancelled, nor
// an abort that a plan has dealt with.
func (s *Step) InTrace() bool { return s.live }

// Reached reports whether control has come to the step in the current enactment.
func (s *Step) Reached() bool { return s.reached }

// ReportedReads returns what an execution read, or nil if no engine has said.
// The caller must not change it.
func (s *Step) ReportedReads() []string { return s.reads }

// Writes returns what the step puts in the document: its outputs, as corrected.
// The caller must not change it.
func (s *Step) Writes() versioning.Values {
	if len(s.Corrections) == 0 {
		return s.Outputs
	}
	return merged(s.Outputs, s.Corrections)
}

func (s *Step) wrote(field string) versioning.Value {
	if v, ok := s.Corrections[field]; ok {
		return v
	}
	return s.Outputs[field]
}

func (s *Step) isUnder(decision *Step) bool {
	return s.Under != nil && commonDecision(s.Under, decision) == decision
}

// placeUnder puts the step under a decision, or under none.
func (s *Step) placeUnder(decision *Step) {
	s.Under, s.depth, s.round, s.lap = decision, decisionsIn(decision), nil, 0
	if decision != nil {
		s.round, s.lap = decision.round, decision.lap
	}
	if slices.ContainsFunc(s.flows, func(e *edge) bool { return e.returns }) {
		const prime = 1099511628211                         // FNV's
		s.round, s.lap = s, (s.lap+Lap(s.node.index))*prime //nolint:gosec // an index is not negative
	}
}

func lapUnder(decision *Step) Lap {
	if decision == nil {
		return 0
	}
	return decision.lap
}

// decisionsIn counts a decision, which may be nil, and those that it is under.
func decisionsIn(decision *Step) int {
	if decision == nil {
		return 0
	}
	return decision.depth + 1
}

// commonDecision returns the innermost decision that a and b both are, or are under.
func commonDecision(a, b *Step) *Step {
	for a != b && a != nil && b != nil {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.Under
	}
	if a != b {
		return nil
	}
	return a
}

// merged lays one write over another. Null entries stay, since they are writes too.
func merged(below, above versioning.Values) versioning.Values {
	both := make(versioning.Values, len(below)+len(above))
	maps.Copy(both, below)
	maps.Copy(both, above)
	return both
}
