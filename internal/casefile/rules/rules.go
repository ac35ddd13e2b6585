// Package rules fires the rules and timers of one case.
//
// A rule that sets fields of its own case is worked out at once, in the command that triggers it, so no
// gateway, clerk or engine can get ahead of it. All other actions are left to a job: see [Rules.NextOrder].
//
// # A correction
//
// One rule doubles the amount into a limit when enter commits. Another adds a signal's surcharge to that:
//
//	1  enter                 amount = 10
//	2    the rule "double"   limit = 20      a part of step 1, and remade with it
//	3  the rule "surcharge"  total = 25      from a signal, whose data is kept; remade in place
//	4  pay                   read total
//
// An operator corrects the amount to 30. The plan keeps enter, takes back steps 2 and 4, and clears step 3.
// Control then starts again, and within the approval it stops twice. At enter, the rules of that step
// are triggered once more, for their sets alone, so nobody is notified twice: limit = 60. At step 3 the
// rule is worked out from the signal that it had and the limit that it finds: total = 65. Then pay is offered.
//
// A rule's conditions are tried again too. So "double" would be triggered even if it had
// not fired the first time, and step 3 stays in the trace, empty, if its conditions no longer hold.
//
// What a rule gives to other cases is followed there: see [Transfers].
//
// The package is pure: it has no storage, clock or randomness.
package rules

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Rules is the part of a case that fires its rules.
type Rules struct {
	c *casefile.Case
	// Firings and Notifications are each numbered from 1, in order.
	Firings       []Firing
	Notifications []Notification

	Transfers Transfers
	Sources   Sources

	missed missed
	agenda agenda
	timers timers
	starts starts
	// taken are the ids of the signals, and of other cases' firings, that the case has had.
	taken map[string]bool
	// owed says which rules of a kept step are to set their fields when control passes it, by its ID.
	owed map[int]owed
	// recipes say how the writes that are remade in place were worked out, by their IDs.
	recipes map[int]*recipe
	// openedAt is the event that gave the case its first version.
	openedAt int
	// reopening is nil unless a migration has reopened the case, and nothing has been done in it since.
	reopening *reopening

	// The rest lasts for one command, and is no part of what a log folds to.
	chain    Chain       // of the rule that is firing
	settling bool        // Settle is under way
	arrived  *enact.Step // the kept step that control is about to pass
}

// Firing is one time that a rule fired, or failed to.
type Firing struct {
	Rule string
	// Error is empty unless it failed.
	Error string
	At    time.Time
}

// New returns the part for a case that has no events yet.
func New(c *casefile.Case) *Rules {
	r := &Rules{c: c}
	r.Transfers.r, r.Sources.r, r.missed.r = r, r, r
	return r
}

// Of returns a case's part.
func Of(c *casefile.Case) *Rules { return c.Rules.(*Rules) }

// Facts returns an empty fact of each type that this package defines.
func Facts() []casefile.Fact {
	return []casefile.Fact{
		&ruleTriggered{}, &ruleEvaluated{}, &ruleFired{}, &ruleReceived{}, &ruleProgressed{}, &rulesPostponed{}, &signalReceived{},
		&notificationSent{}, &timerSet{}, &timerRang{}, &startRequested{}, &startSettled{}, &startKept{},
		&transferOpened{}, &casesPicked{}, &transferChanged{}, &newsTold{}, &newsHeard{},
	}
}

// Folded implements [casefile.RulesPart].
func (r *Rules) Folded(e casefile.Event) {
	if r.openedAt == 0 && len(r.c.Versions.All) > 0 {
		r.openedAt = e.Seq
	}
	r.followReopening(e)
	switch f := e.Fact.(type) {
	case *casefile.StepsPassed:
		for _, id := range f.Steps {
			delete(r.owed, id)
		}
	case *casefile.StepsUndone:
		var undone []int
		for _, row := range f.Steps {
			undone = append(undone, row.Step)
		}
		r.dropFiringsOf(undone)
	case *casefile.FieldsChanged:
		r.keepRecipe(f, e.Payload)
		if f.From != "" {
			put(&r.Sources.writes, f.From, f.Step())
		}
	case *casefile.FieldsReworked:
		delete(r.owed, f.Step)
		if recipe := r.recipes[f.Step]; recipe != nil {
			recipe.lastValues = e.Payload.Values
		}
	case *casefile.PlanApplied:
		r.followPlan(r.c.Plans.LastApplied)
	case *casefile.CaseErased:
		r.timers.running = nil
	}
}

// IsBusy implements [casefile.RulesPart].
func (r *Rules) IsBusy() bool {
	return len(r.agenda.pending)+len(r.starts.pending)+len(r.Transfers.untold) > 0
}

// Validate implements [casefile.RulesPart].
func (r *Rules) Validate() error {
	var faults []error
	for _, s := range r.c.Run.Stops().Ahead() {
		if s.Kind != recovery.Write && r.owed[s.ID] == noRules {
			faults = append(faults, fmt.Errorf("control is to stop at step %d, where no rule has anything to do", s.ID))
		}
	}
	for _, t := range r.agenda.pending {
		if t.Cause != nil && r.c.Run.Step(*t.Cause) == nil {
			faults = append(faults, fmt.Errorf("firing %d has a cause that is no step", t.number))
		}
		if t.isImmediate() && !slices.Contains(r.agenda.fresh, t) {
			faults = append(faults, fmt.Errorf("firing %d is not known to be due at once", t.number))
		}
	}
	if !slices.IsSortedFunc(r.timers.running, func(a, b *timer) int { return a.Due.Compare(b.Due) }) {
		faults = append(faults, errors.New("the timers are out of order"))
	}
	return errors.Join(faults...)
}

// put adds to a map that is made only once it is needed: most cases have no rules.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
