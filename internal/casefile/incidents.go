package casefile

import (
	"maps"
	"slices"
)

// Incidents are the incidents of a case.
type Incidents struct {
	All []*Incident
	// Open are those that halt the case.
	Open []*Incident
	// Stirs and Settled only grow, so that anyone can catch up without looking at every incident. An incident is added
	// to Stirs when it opens, when it is resolved, and whenever in between one of its plans is proposed or changes status.
	// It is added to Settled when its pending outcome becomes known.
	Stirs, Settled []*Incident

	// watched are the resolved ones whose outcome is not yet known, by their steps' items.
	watched map[string][]*Incident
	// undecided has the plans that may yet go stale, and the stale ones with room left in their Overtaken.
	undecided []*Plan
}

// Get returns the incident with that number.
func (ins *Incidents) Get(n int) (*Incident, error) { return numbered(ins.All, n, "incident") }

// wasFound reports whether an incident on the same step and with the same code is open.
func (ins *Incidents) wasFound(f Finding) bool {
	return slices.ContainsFunc(ins.Open, func(in *Incident) bool { return in.Step == f.Step && in.Is(f.Code) })
}

// failedSiblings returns the steps of those among some open incidents in which the same activity failed for another item.
func (ins *Incidents) failedSiblings(in *Incident, among []int) (steps []int) {
	isOfAnItem := func(in *Incident) bool { return in.IsOpen() && in.IsAbort() && in.Step.Item() != "" && !in.EndedRun }
	if !isOfAnItem(in) {
		return nil
	}
	for _, n := range among {
		if other, err := ins.Get(n); err == nil && isOfAnItem(other) && other.Step.Node() == in.Step.Node() {
			steps = append(steps, other.Step.ID)
		}
	}
	return steps
}

// addPlan takes a plan that has just been proposed.
func (ins *Incidents) addPlan(plan *Plan) {
	in := ins.All[plan.Incident-1]
	in.Plans = append(in.Plans, plan)
	ins.undecided = append(ins.undecided, plan)
	ins.notePlan(plan)
}

// notePlan is told of a plan whose status has changed.
func (ins *Incidents) notePlan(plan *Plan) {
	if in := ins.All[plan.Incident-1]; in.IsOpen() {
		ins.Stirs = append(ins.Stirs, in)
	}
}

// undecidedPlans returns the plans for open incidents that the next event may concern.
func (ins *Incidents) undecidedPlans() []*Plan {
	ins.undecided = slices.DeleteFunc(ins.undecided, func(plan *Plan) bool {
		return !plan.IsUndecided() || len(plan.Overtaken) == maxOvertaken || !ins.All[plan.Incident-1].IsOpen()
	})
	return ins.undecided
}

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
func (ins *Incidents) watch(in *Incident, ending Ending) {
	switch plan := in.ResolvedBy; {
	case plan != nil && plan.Remedy.Commits() && plan.Incident == in.Number:
		in.Outcome = OutcomeCommitted
	case ending.Completed:
		in.Outcome = OutcomeCompleted
	case ending.Cancelled:
		in.Outcome = OutcomeCancelled
	default:
		in.Outcome = OutcomePending
		if ins.watched == nil {
			ins.watched = map[string][]*Incident{}
		}
		ins.watched[in.item()] = append(ins.watched[in.item()], in)
	}
}

// settleOutcomes gives an outcome to the watched incidents of an execution's activity and item or, if that is nil, to all of them.
func (ins *Incidents) settleOutcomes(e *Execution, outcome Outcome) {
	if e != nil {
		ins.settle(e.Item(), outcome, func(in *Incident) bool { return in.Step != nil && in.Step.Node() == e.Node() })
		return
	}
	for _, item := range slices.Sorted(maps.Keys(ins.watched)) {
		ins.settle(item, outcome, func(*Incident) bool { return true })
	}
}

func (ins *Incidents) settle(item string, outcome Outcome, matches func(*Incident) bool) {
	var pending []*Incident
	for _, in := range ins.watched[item] {
		if matches(in) {
			in.Outcome = outcome
			ins.Settled = append(ins.Settled, in)
		} else {
			pending = append(pending, in)
		}
	}
	if len(pending) == 0 {
		delete(ins.watched, item)
	} else {
		ins.watched[item] = pending
	}
}

func (in *Incident) item() string {
	if in.Step == nil {
		return ""
	}
	return in.Step.Item()
}
