package incidents

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// lead is the words at the head of the incident page's first card.
type lead struct{ eyebrow, title, sentence string }

// leadingWay is the first advice. With none it is the question which value is wrong, unless no value can be.
func (d diagnosis) leadingWay() wayOut {
	switch {
	case len(d.incident.Advice) > 0:
		return wayOf(d.incident.Advice[0])
	case d.beforeDismissing() != "":
		return wayOut{remedy: recovery.Retry}
	default:
		return wayOut{remedy: recovery.Correct}
	}
}

// beforeDismissing says what a person must do about an incident that no plan mends. It is empty for any other.
func (d diagnosis) beforeDismissing() string {
	switch {
	case d.isCancelled():
		return "The case is cancelled, so put right by hand whatever this left, and then dismiss the incident."
	case d.is(casefile.RuleChain):
		return "Mend the rules that trigger each other, and then dismiss the incident."
	case d.is(casefile.EventRefused):
		return "Have the engine send that event again, in a form that can be taken. The incident then resolves itself."
	case d.is(casefile.Repeated):
		return "Undo one of the two effects by hand, and then dismiss the incident."
	case d.is(casefile.SourceChanged) && len(d.incident.Suspects) == 0:
		return "Compare this case with the other one, which its history leads to. Put right whatever differs, and then dismiss the incident."
	case d.is(casefile.Overdue):
		return "Confirm the real result if it has come, or else dismiss the incident to go on waiting."
	case d.failed != nil && d.failed.Run.State == recovery.Cancelled:
		return "Dismiss the incident, and if " + d.failed.Activity.Title() +
			" went through, report its next attempt as a problem and skip it, so that it is not done twice."
	case d.is(casefile.InputsChanged) && d.failed != nil && d.failed.Run.State == recovery.Aborted:
		return "Find out whether the first attempt went through. Once the incident is dismissed, the next runs under a new effect key."
	case d.is(casefile.LateCommit):
		return "Make sure that it is not done a second time, and then dismiss the incident."
	default:
		return ""
	}
}

// adviceFor returns the advice that a way out follows, or nil.
func (d diagnosis) adviceFor(w wayOut) *cases.Advice {
	if i := slices.IndexFunc(d.incident.Advice, func(a cases.Advice) bool { return wayOf(a).is(w) }); i >= 0 {
		return &d.incident.Advice[i]
	}
	return nil
}

func (o outlook) isLeading() bool { return o.chosen.is(o.leadingWay()) }

// asksWhetherItWentThrough reports whether the page leads with that question, as it does for an irreversible task.
func (o outlook) asksWhetherItWentThrough() bool {
	return o.isLeading() && o.chosen.remedy == recovery.Skip && o.failed.Activity.Effect == process.Irreversible
}

// mayHaveActed reports whether the doubt is about the failed attempt itself, and not
// about an earlier one, which may have had another effect key. Only then is a retry not feasible.
func (d diagnosis) mayHaveActed() bool {
	return slices.ContainsFunc(d.incident.Alternatives, func(a recovery.Alternative) bool {
		return a.Remedy == recovery.Retry && !a.Feasible
	})
}

// readyPlan returns the plan that came with a wrong guess or from a related case, while that can be approved and the page leads with it.
func (o outlook) readyPlan() *cases.Plan {
	withPlans := []casefile.ServerCode{
		casefile.GuessedWrong, casefile.ChildChanged, casefile.ChildCompensates, casefile.ParentChanged, casefile.ParentCancelled,
		casefile.SourceChanged,
	}
	if !slices.ContainsFunc(withPlans, o.is) || !o.isLeading() {
		return nil
	}
	for _, plan := range o.plans {
		if plan.Status == casefile.Proposed && plan.Remedy == o.chosen.remedy {
			return &plan
		}
	}
	return nil
}

func (o outlook) lead() lead {
	advice := o.adviceFor(o.chosen)
	switch {
	case o.refused != "":
		return lead{"Preview", "That remedy is not possible", ""}
	case o.chosen.lacksFields():
		return lead{"To go on", "Which value is wrong?", "Type the right one in its place, or choose a remedy below."}
	case o.asksWhetherItWentThrough():
		return lead{"Advice", "Did " + o.failed.Activity.Title() + " go through?", advice.Reason}
	case advice != nil && o.isLeading():
		return lead{"Advice", o.titleOf(o.chosen), advice.Reason}
	case advice != nil:
		return lead{"Preview", o.titleOf(o.chosen), advice.Reason}
	case o.isLeading():
		return lead{"To go on", "No plan can mend this", o.beforeDismissing()}
	default:
		return lead{"Preview", o.titleOf(o.chosen), ""}
	}
}
