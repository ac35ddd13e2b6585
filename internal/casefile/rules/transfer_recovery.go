package rules

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// OtherCases implements [casefile.RulesPart].
func (r *Rules) OtherCases(plan *casefile.Proposal) (others []casefile.OtherCases) {
	type member struct {
		kind casefile.OtherCases
		id   string
	}
	isCounted, indexOf := map[member]bool{}, map[casefile.OtherCases]int{}
	for _, tr := range r.Transfers.inQuestion(plan) {
		for _, to := range tr.recipients {
			kind := casefile.OtherCases{Rule: tr.firing.rule.Key, Definition: to.definition, Started: to.isStarted}
			if _, isListed := indexOf[kind]; !isListed {
				indexOf[kind] = len(others)
				others = append(others, kind)
			}
			if !isCounted[member{kind, to.id}] {
				isCounted[member{kind, to.id}] = true
				others[indexOf[kind]].Count++
			}
		}
	}
	return others
}

// inQuestion returns the transfers that a plan withdraws, or after which they must be reconsidered.
func (ts *Transfers) inQuestion(plan *casefile.Proposal) (found []*transfer) {
	if len(ts.all) == 0 {
		return nil
	}
	isTakenBack, isReworked, setsAgain := map[int]bool{}, map[int]bool{}, map[int]bool{}
	for _, id := range slices.Concat(plan.Affected, plan.SetAside, plan.Cleared) {
		isTakenBack[id] = ts.r.c.Run.Step(id).State != recovery.Aborted // what has failed has still begun
		if from := ts.r.recipes[id]; from != nil && from.firing != nil {
			isReworked[from.firing.number] = true
		}
	}
	for _, id := range plan.SetAgain {
		setsAgain[id] = true
	}
	for _, tr := range ts.all {
		t, since := tr.firing, ts.r.since(tr.firing)
		var isIt bool
		switch {
		case tr.isWithdrawn:
		case plan.Remedy == recovery.Cancel: // a rule that recovers may be what asks for the cancel
			isIt = t.followsWork() && !recovers(t.rule)
		case t.rule.FollowsCompletion():
			isIt = len(t.rule.Reads()) > 0 && len(isTakenBack)+len(plan.Writers) > 0
		case tr.step != nil:
			ownSetsMayDiffer := isReworked[t.number] || (len(t.rule.Sets()) > 0 && t.Cause != nil && setsAgain[*t.Cause])
			isIt = isTakenBack[tr.step.ID] || (since != nil && isTakenBack[since.ID]) || ownSetsMayDiffer
		}
		if isIt {
			found = append(found, tr)
		}
	}
	return found
}

func recovers(rule *process.CompiledRule) bool {
	return slices.ContainsFunc(rule.Do, func(a process.Action) bool { return a.Recover != "" })
}

// onPlan withdraws what a cancel undoes. For any other plan it has control stop at each transfer in question.
func (ts *Transfers) onPlan(plan *casefile.Plan) {
	for _, tr := range ts.inQuestion(&plan.Proposal) {
		switch {
		case plan.Remedy == recovery.Cancel:
			ts.withdraw(tr)
		case tr.step != nil && !tr.step.Reached() && ts.r.owed[tr.step.ID] == noRules:
			ts.r.postpone(tr.step)
		}
	}
}

// onCompletion reconsiders the transfers of the case's earlier ends.
func (ts *Transfers) onCompletion() {
	for _, tr := range ts.all {
		if tr.firing.rule.FollowsCompletion() {
			ts.reconsider(tr, ts.r.c.Run.SeenByRules(nil))
		}
	}
}

// pass reconsiders a transfer as control stops at its empty write.
func (ts *Transfers) pass(tr *transfer) {
	c := ts.r.c
	doc := c.Run.SeenByRules(tr.step)
	ts.r.asRule(tr.firing.rule.Key, ts.r.chain, func() {
		c.Emit(&casefile.FieldsReworked{Step: tr.step.ID, By: tr.step.Title(), Transfer: true}, casefile.Payload{})
	})
	ts.reconsider(tr, doc)
}

// reconsider compares a transfer with what its rule would do in a document.
func (ts *Transfers) reconsider(tr *transfer, doc versioning.Values) {
	r, t := ts.r, tr.firing
	if tr.isWithdrawn {
		return
	}
	if write := ts.ownWrite(tr); write != nil { // the rule saw the document as it was before that
		doc = write.Inputs
	}
	given, stillFires := r.ringsAgain(t, doc)
	e := evaluation{t.rule, r.scope(t.rule, doc, t.occasion, given)}
	changes := versioning.Diff(tr.scope, e.scope)
	holds, doubt := e.allows()
	switch {
	case !stillFires:
		ts.withdraw(tr)
	case !holds:
		ts.withdraw(tr)
		r.noteFailure(t.rule.Key, doubt)
	case len(changes) > 0:
		changed := &transferChanged{Transfer: tr.number, Rule: t.rule.Key}
		r.asRule(t.rule.Key, r.chain, func() {
			r.c.Emit(changed, casefile.Payload{Scope: typed(e.scope)})
			if mayPickOthers(r.c.Process.Schema(), t.rule, changes) {
				r.queue(t.rule, occasion{Transfer: tr.number}, casefile.Payload{})
			}
		})
	}
}

func (ts *Transfers) withdraw(tr *transfer) {
	key := tr.firing.rule.Key
	ts.r.asRule(key, ts.r.chain, func() {
		ts.r.c.Emit(&transferChanged{Transfer: tr.number, Rule: key, Withdrawn: true}, casefile.Payload{})
	})
}

// ownWrite returns what a transfer's rule has set in this case on the same occasion, or nil.
func (ts *Transfers) ownWrite(tr *transfer) *enact.Step {
	r, t := ts.r, tr.firing
	if len(t.rule.Sets()) == 0 {
		return nil
	}
	if write := r.counted(t.rung); t.Part == noSets && write != nil {
		return write
	}
	for _, s := range slices.Backward(r.c.Run.Steps()) {
		if s.Kind != recovery.Write || s.Title() != nameOf(t.rule.Key) {
			continue
		}
		from := r.recipes[s.ID]
		isOfFiring := from != nil && from.firing != nil && from.firing.number == t.number
		isOfCause := s.Cause != nil && t.Cause != nil && r.takesPlaceOf(s.Cause, r.c.Run.Step(*t.Cause))
		if isOfFiring || isOfCause || s.Remade == recovery.OnCompletion {
			return s
		}
	}
	return nil
}

// mayPickOthers reports whether a rule for other cases picks them by any of the values that have changed.
func mayPickOthers(schema *versioning.Schema, rule *process.CompiledRule, changes []versioning.Change) bool {
	if rule.For == nil || rule.For.Where == "" {
		return false
	}
	names := rule.Expression(rule.For.Where).Fields()
	return slices.ContainsFunc(changes, func(change versioning.Change) bool {
		return slices.Contains(names, change.Field) || slices.Contains(names, schema.Column(change.Field))
	})
}

// transferChanged records that a rule would now give other values, or none. The payload has what its expressions would see.
type transferChanged struct {
	Transfer  int    `json:"transfer"`
	Rule      string `json:"rule"`
	Withdrawn bool   `json:"withdrawn,omitempty"`
}

func (*transferChanged) Type() string { return "transfer.changed" }

func (f *transferChanged) Apply(c *casefile.Case, e casefile.Event) error {
	r := Of(c)
	tr, err := r.Transfers.get(f.Transfer)
	if err != nil {
		return err
	}
	tr.changes++
	tr.told = 0
	if !slices.Contains(r.Transfers.untold, tr) {
		r.Transfers.untold = append(r.Transfers.untold, tr)
	}
	if f.Withdrawn {
		tr.isWithdrawn = true
		return nil
	}
	tr.scope, err = untyped(e.Payload.Scope)
	return err
}
