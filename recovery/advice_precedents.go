package recovery

import (
	"cmp"
	"slices"
)

// Approach is a remedy in terms that hold from one case to the next.
type Approach struct {
	Remedy Remedy
	// Activity is the key of the activity that a rollback goes back to.
	Activity string
}

// Record is how an approach did in the precedents whose outcome is known.
type Record struct {
	Approach
	Tried, Worked int
}

// isProven reports whether the approach worked at least twice, and more often than not.
func (r Record) isProven() bool { return r.Worked >= 2 && 2*r.Worked > r.Tried }

// followPrecedents advises each proven approach that has not just failed, the one that worked most often first.
func (a *adviser) followPrecedents() {
	records := slices.Clone(a.known.Records)
	slices.SortFunc(records, func(x, y Record) int {
		return cmp.Or(cmp.Compare(y.Worked, x.Worked), cmp.Compare(x.Tried, y.Tried),
			cmp.Compare(x.Remedy, y.Remedy), cmp.Compare(x.Activity, y.Activity))
	})
	for _, record := range records {
		if !record.isProven() || slices.Contains(a.known.Failed, record.Approach) {
			continue
		}
		if advice, applies := a.adviceFrom(record.Approach); applies {
			advice.Reason += sentence(", which worked %d times out of %d for this problem.", record.Worked, record.Tried)
			a.addIfFeasible(advice)
		}
	}
}

// adviceFrom fits an approach to this incident. The advice has only the beginning of its reason.
func (a *adviser) adviceFrom(approach Approach) (advice Advice, applies bool) {
	advice.Remedy = approach.Remedy
	switch {
	case approach.Remedy == Rollback:
		if advice.Point = a.lastRunOf(approach.Activity); advice.Point != nil {
			advice.Reason = "Go back to " + advice.Point.name()
		}
	case a.aborted == nil: // a report has had its suspects corrected first, and any other remedy needs an abort
	case approach.Remedy == Correct:
		if advice.Fields = a.fieldsInDoubt(); len(advice.Fields) > 0 {
			advice.Reason = "Correct a value that " + a.aborted.name() + " was given"
		}
	case approach.Remedy == Retry:
		advice.Reason = "Try " + a.aborted.name() + " again"
	case approach.Remedy == Defer:
		advice.Fields = a.outputsToGive(Defer)
		advice.Reason = "Go on with a guess for " + a.aborted.name()
	case approach.Remedy == Skip && !a.aborted.activity().HasEffect(): // that other payments went through says nothing
		advice.Fields = a.outputsToGive(Skip)
		advice.Reason = "Skip " + a.aborted.name()
	}
	return advice, advice.Reason != ""
}

// fieldsInDoubt returns those of the suspects, or else of the aborted step's inputs, that one plan can correct.
func (a *adviser) fieldsInDoubt() []string {
	fields := a.suspects
	if len(fields) == 0 {
		fields = a.aborted.fieldsRead()
	}
	correctable, _ := a.splitByCorrectable(fields)
	together, _ := a.splitByOvertaken(correctable)
	return together
}

// lastRunOf returns the last execution of an activity that a case can go back to, or nil.
func (t *table) lastRunOf(activity string) *Step {
	for _, r := range slices.Backward(t.rows) {
		if r.isPoint() && r.Place.Node == activity {
			return r.Step
		}
	}
	return nil
}
