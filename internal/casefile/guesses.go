package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Guesses names the provisional fields in each part of an event's [Payload].
type Guesses struct {
	Values []string `json:"values,omitempty"`
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
}

// IsZero reports whether nothing is provisional.
func (g Guesses) IsZero() bool { return len(g.Values)+len(g.Before)+len(g.After) == 0 }

// GuessesIn returns what is provisional in the event that was folded last. For a proposal, see [Case.TryLastPlan].
func (c *Case) GuessesIn(e Event) (g Guesses) {
	switch f := e.Fact.(type) {
	case *ActivityCommitted, *FieldsChanged, *FieldsReworked:
		g.Values = withValues(c.Run.Guesses().Guesswork().Fields, e.Payload.Values)
	case *ActivityEndedLate:
		_, g.Values = c.ProvisionalIn(c.Executions[f.Execution-1])
	case *StepsUndone, *IncidentOpened:
		g.After = withValues(c.Run.Guesses().Guesswork().Fields, e.Payload.After)
	case *Proposal:
	default: // what a rule sees as old
		if n := len(c.Versions.All); n > 1 {
			g.Before = withValues(c.Versions.All[n-2].Provisional, e.Payload.Before)
		}
	}
	return g
}

// TryLastPlan applies the plan that has just been proposed, to see what is provisional
// on each side of it. It is for a copy of a case, which is of no use afterwards.
func (c *Case) TryLastPlan() (Guesses, error) {
	plan := c.Plans.All[len(c.Plans.All)-1]
	before := c.Run.Guesses().Guesswork().Fields
	stamp := Stamp{OccurredAt: plan.ProposedAt}
	err := c.Fold(Event{Seq: c.Log.seq + 1, Stamp: stamp, Fact: &PlanApplied{Plan: plan.Number}})
	after, changes := c.Run.Guesses().Guesswork().Fields, payloadOf(plan.Changes)
	return Guesses{withValues(after, plan.Fields), withValues(before, changes.Before), withValues(after, changes.After)}, err
}

// marks say whether an execution rests on a guess, and which of its inputs do.
type marks struct {
	onGuess bool
	inputs  []string
}

func (e *Execution) marksIn(g recovery.Guesswork) marks {
	return marks{g.Has(e.ID), withValues(g.Inputs[e.ID], e.Inputs)}
}

// ProvisionalIn returns those of an execution's inputs and results that rest on a guess.
// One that has left the trace keeps those that it had then.
func (c *Case) ProvisionalIn(e *Execution) (inputs, results []string) {
	m := e.lastMarks
	if e.InTrace() {
		m = e.marksIn(c.Run.Guesses().Guesswork())
	}
	if hasRealResult := e.Provisional && e.Confirmed != nil; m.onGuess && !hasRealResult {
		results = e.Results().Keys()
	}
	return m.inputs, results
}

// ProvisionalAsRead names the provisional fields of a document in which a step's inputs take the place of later values.
func ProvisionalAsRead(ofDocument []string, inputs versioning.Values, ofInputs []string) []string {
	wasRead := func(field string) bool { return !inputs[field].IsNull() }
	return append(slices.DeleteFunc(slices.Clone(ofDocument), wasRead), ofInputs...)
}

// withValues returns those of the fields that have a value.
func withValues(fields []string, values versioning.Values) []string {
	return slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return values[field].IsNull() })
}
