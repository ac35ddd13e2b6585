package casefile

import "slices"

// Outcome says how things went after an incident was resolved.
type Outcome string

// The outcomes.
const (
	OutcomePending   Outcome = "pending"
	OutcomeCommitted Outcome = "committed" // its activity committed afterwards
	OutcomeAborted   Outcome = "aborted"   // its activity failed again
	OutcomeCompleted Outcome = "completed" // the case ended without that activity running again
	OutcomeCancelled Outcome = "cancelled"
)

// watch follows a resolved incident until its outcome is known.
func (c *Case) watch(in *Incident) {
	in.Outcome = OutcomePending
	switch plan := in.ResolvedBy; {
	case plan != nil && plan.Remedy.Commits() && c.Incidents[plan.Incident-1] == in:
		in.Outcome = OutcomeCommitted
	case c.completed:
		in.Outcome = OutcomeCompleted
	case c.cancelled:
		in.Outcome = OutcomeCancelled
	default:
		c.Watched = append(c.Watched, in)
	}
}

// settleOutcomes gives an outcome to the watched incidents of an activity, or to all of them.
func (c *Case) settleOutcomes(activity string, outcome Outcome) {
	c.Watched = slices.DeleteFunc(c.Watched, func(in *Incident) bool {
		if activity == "" || in.Problem.Activity == activity {
			in.Outcome = outcome
		}
		return in.Outcome != OutcomePending
	})
}
