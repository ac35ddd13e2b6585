package incidents

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// followsRanking reports whether the preview is that of the best candidate, and so may change with β.
func (o outlook) followsRanking() bool {
	ranked := o.incident.Candidates
	return !o.isAsked && len(ranked) > 0 && o.chosen.is(rollbackTo(ranked[0].Execution))
}

// bestLabel marks the first of the ranking, which is not the best choice if the advice is another.
func (o outlook) bestLabel() string {
	if o.leadingWay().is(rollbackTo(o.incident.Candidates[0].Execution)) {
		return "Best choice"
	}
	return "Best score"
}

func (d diagnosis) rollbackLead() string {
	if d.state.IfChanged {
		return "That task is done again, and so is any later one whose inputs then change."
	}
	return "That task is done again, with all that depends on it."
}

// candidateCost also numbers the execution, if its activity is a candidate more than once.
func (o outlook) candidateCost(c cases.Candidate) string {
	redo := span{most: c.RedoCount, least: c.RedoCount}
	reverse := span{most: c.CompensationCount, least: c.CompensationCount}
	if plan, isRehearsed := o.rollbacks[c.Execution]; isRehearsed {
		redo, reverse = spansOf(plan)
	} else if o.state.IfChanged {
		redo.least = 0
		reverse.least = 0
	}
	cost := "Redoes " + redo.words("task")
	if reverse.most > 0 {
		cost += "; reverses " + reverse.words("effect")
	}
	isTwin := func(other cases.Candidate) bool {
		return other.Activity == c.Activity && other.Item == c.Item && other != c
	}
	if slices.ContainsFunc(o.incident.Candidates, isTwin) {
		cost += fmt.Sprintf(" · execution %d", c.Execution)
	}
	return cost
}

// span is how many of something a plan comes to: those that are certain, and the most that there can be.
type span struct{ least, most int }

func spansOf(plan cases.Plan) (redo, reverse span) {
	redo = span{len(plan.Redo), len(plan.Redo) + len(plan.IfChanged)}
	for _, row := range plan.Undo {
		if row.Compensate {
			reverse.least++
		}
	}
	reverse.most = reverse.least
	for _, row := range plan.IfChanged {
		if row.Compensate {
			reverse.most++
		}
	}
	return redo, reverse
}

func (s span) words(noun string) string {
	switch s.least {
	case s.most:
		return kit.Count(s.most, noun)
	case 0:
		return "at most " + kit.Count(s.most, noun)
	default:
		return fmt.Sprintf("%s for certain and at most %d", kit.Count(s.least, noun), s.most)
	}
}

// candidateRisk says what a rollback does to irreversible work. It has no label if it leaves that alone.
func (o outlook) candidateRisk(c cases.Candidate) kit.StatusWord {
	plan, isRehearsed := o.rollbacks[c.Execution]
	switch atStake := caseview.AtStakeRows(plan); {
	case isRehearsed && plan.Feasible && len(atStake) > 0:
		return kit.StatusWord{Label: "At stake: " + o.RowTitles(atStake), Tone: kit.Warning}
	case isRehearsed && plan.Feasible, !isRehearsed && c.Feasible:
		return kit.StatusWord{}
	case o.hasOnlyUnknownEffects():
		return kit.StatusWord{Label: "May repeat an unknown effect", Tone: kit.Warning}
	case !isRehearsed && o.state.IfChanged:
		return kit.StatusWord{Label: "Reaches something irreversible", Tone: kit.Warning}
	default:
		return kit.StatusWord{Label: "Undoes something irreversible", Tone: kit.Danger}
	}
}

// hasOnlyUnknownEffects reports whether some finished work may be irreversible, and none is known to be.
func (o outlook) hasOnlyUnknownEffects() bool {
	return len(caseview.IrreversibleRows(o.cancellation)) == 0 && len(caseview.UnknownEffectRows(o.cancellation)) > 0
}
