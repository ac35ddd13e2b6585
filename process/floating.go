package process

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// RecordUndoing records that an engine has itself compensated an execution.
func (r *Run) RecordUndoing(execution *Step) {
	s := r.newStep(Undoing, &node{title: "the engine"}, r.float())
	s.floats, s.Compensates = true, execution
	r.Commit(s, nil, true)
}

// StartStray begins an execution that has no place in the graph, perhaps of an
// activity that the definition lacks. Control stays where it is.
func (r *Run) StartStray(activity string) *Step {
	n := r.activityNode(activity)
	if n != r.process.byKey[activity] {
		r.unknown[activity] = n
	}
	before := r.latestExecution()
	s := r.newExecution(n, r.float())
	s.floats, s.Stray = true, true
	if n.activity.Anytime && n.activity.Compensates == "" { // whatever started it may not happen again
		s.Cause = before
	}
	return s
}

// StartCancelled records an execution that had been overtaken by a plan before
// anyone knew of it. It is in no trace.
func (r *Run) StartCancelled(activity string) *Step {
	s := &Step{ID: len(r.steps), Number: len(r.executions) + 1, Kind: Execution, State: Cancelled, Inputs: versioning.Values{}, node: r.activityNode(activity)}
	r.steps, r.executions = append(r.steps, s), append(r.executions, s)
	return s
}

// SetStart gives the case start values that became known after it began.
func (r *Run) SetStart(values versioning.Values) {
	origin := r.Origin()
	origin.Outputs = merged(origin.Outputs, values)
	r.seen.note(r.process, origin)
	for field := range values {
		if r.writers[field] == nil {
			r.values.Write(versioning.Values{field: origin.wrote(field)})
		}
	}
}

// ComesNext reports whether a kept execution that control has not reached is
// the next of its activity: no redo of an earlier one is outstanding.
func (r *Run) ComesNext(s *Step) bool {
	return !slices.ContainsFunc(r.kept.outstanding(), func(other *Step) bool { return other.node == s.node && other.rank < s.rank })
}

// Floats reports whether the step has no place in the graph, so that no token can come to it.
func (s *Step) Floats() bool { return s.floats }

func (r *Run) activityNode(key string) *node {
	if n := r.process.byKey[key]; n != nil && n.activity != nil {
		return n
	}
	if n := r.unknown[key]; n != nil {
		return n
	}
	return &node{key: key, title: key, activity: &Activity{Key: key}}
}

// float adds a token for a floating step to hold, and returns its index. It
// rests at the end, from where it can reach nothing and no join waits for it.
func (r *Run) float() int {
	r.tokens = append(r.tokens, token{at: r.process.byKey[End]})
	return len(r.tokens) - 1
}

func (r *Run) passFloating(steps []*Step) {
	for _, s := range steps {
		i := r.float()
		r.tokens[i].holder = s
		r.reach(s)
	}
}
