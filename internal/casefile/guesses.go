package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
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
	case *activityCommitted, *fieldsChanged:
		g.Values = among(e.Payload.Values, c.Run.Guesswork().Fields)
	case *activityEndedLate:
		_, g.Values = c.ProvisionalIn(c.Executions[f.Execution-1])
	case *ruleTriggered:
		if n := len(c.Versions); n > 1 {
			g.Before = among(e.Payload.Before, c.Versions[n-2].Provisional)
		}
	}
	return g
}

// TryLastPlan applies the plan that has just been proposed, to see what is provisional
// on each side of it. It is for a copy of a case, which is of no use afterwards.
func (c *Case) TryLastPlan() (Guesses, error) {
	plan, before := c.Plans[len(c.Plans)-1], c.Run.Guesswork().Fields
	err := c.Fold(Event{Seq: c.seq + 1, Stamp: Stamp{OccurredAt: plan.ProposedAt}, Fact: &planApplied{Plan: plan.Number}})
	after := c.Run.Guesswork().Fields
	was, becomes := versioning.Values{}, versioning.Values{}
	for _, change := range plan.Changes {
		was[change.Field], becomes[change.Field] = change.Before, change.After
	}
	return Guesses{among(plan.Fields, after), among(was, before), among(becomes, after)}, err
}

// footing says whether an execution rests on a guess, and which of its inputs do.
type footing struct {
	onGuess bool
	inputs  []string
}

func footingOf(e *Execution, g process.Guesswork) footing {
	return footing{g.Has(e.Step), among(e.Inputs, g.Inputs[e.Step])}
}

// ProvisionalIn returns those of an execution's inputs and results that rest on a guess.
// One that has left the trace keeps those that it had then.
func (c *Case) ProvisionalIn(e *Execution) (inputs, results []string) {
	f := e.lastFooting
	if e.InTrace() {
		f = footingOf(e, c.Run.Guesswork())
	}
	if isRealResult := e.Provisional && e.Confirmed != nil; f.onGuess && !isRealResult {
		results = e.Results().Keys()
	}
	return f.inputs, results
}

// provisionalIn returns the fields of an incident's problem that rest on a guess, as it opens.
func (c *Case) provisionalIn(in *Incident) []string {
	g := c.Run.Guesswork()
	if in.Step == nil {
		return among(in.Problem.Values, g.Fields)
	}
	return among(in.Problem.Values, ProvisionalAsRead(g.Fields, in.Step.Inputs, g.Inputs[in.Step]))
}

// ProvisionalAsRead names the provisional fields of a document in which a step's inputs take the place of later values.
func ProvisionalAsRead(ofDocument []string, inputs versioning.Values, ofInputs []string) []string {
	wasRead := func(field string) bool { return !inputs[field].IsNull() }
	return append(slices.DeleteFunc(slices.Clone(ofDocument), wasRead), ofInputs...)
}

func (c *Case) anyProvisional(fields []string) bool {
	return slices.ContainsFunc(c.Run.Guesswork().Fields, func(field string) bool { return slices.Contains(fields, field) })
}

// among returns those of the fields that have a value.
func among(values versioning.Values, fields []string) []string {
	return slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return values[field].IsNull() })
}
