package recovery

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Plan is what a remedy would do to a case. It holds only for the trace that it was made from,
// and names steps by their IDs.
type Plan struct {
	// Affected are the steps that leave the trace, decisions included.
	Affected []int
	// SetAside are those that wait for control to judge them, including any that an earlier plan set aside.
	SetAside []int
	// Undo is last first, which is the order of the compensations. Redo and Keep are in trace order.
	Undo, Redo, Keep []Row
	// IfChanged are the executions that are still set aside after the approval, in trace order.
	IfChanged []Row
	// Interrupt are the running executions that a cancel stops. Any other remedy has them in Redo.
	Interrupt []Row
	// Reworked are the writes whose values leave the document, to be worked out again in their places.
	Reworked []int
	// Dropped are those among Affected that are writes which nothing makes again.
	Dropped []int
	// SetAgain are the steps that stay, the origin among them, whose rules set their fields again.
	SetAgain []int
	// Writers gives, for each field that a correction changes, the step whose value is replaced.
	Writers map[string]int
	Changes []versioning.Change
	// Doubted are the bad fields that the point of a rollback may write.
	Doubted []string
	// Feasible is false if the plan undoes or interrupts something irreversible.
	Feasible bool
	Saving   Saving
}

// Row is what a plan does with one execution, and why.
type Row struct {
	Execution *Step
	Reason    string

	// Compensate marks an execution whose effect is compensated if it is undone.
	Compensate bool
	// Irreversible marks an execution that makes the plan infeasible or, if it is only set aside, is at stake.
	Irreversible bool
	// EffectUnknown marks an execution of which nobody has said whether it is safe to repeat.
	EffectUnknown bool
	// Conditional marks a redo that comes only if its branch is taken again.
	Conditional bool
	// Interrupted marks an execution that is cancelled while it runs.
	Interrupted bool
	// Pinned marks one that is kept although the fields in Accepted may differ.
	Pinned   bool
	Accepted []string
}

// planner makes one plan from the outcome of the pass.
type planner struct {
	*pass
	inquiry     *inquiry
	request     Request
	onlyRetries bool
	// departures has the reason of each row that leaves at the approval.
	departures map[int]string
	plan       Plan
}

// Propose makes the plan for a remedy. Its only error is a [*Refusal].
func Propose(trace Trace, in Incident, req Request) (*Plan, error) {
	q := inquire(trace, in)
	if refusal := q.checkRequest(req); refusal != nil {
		return nil, refusal
	}
	pinned := map[int]bool{}
	for _, id := range req.Keep {
		pinned[q.rowOf[id]] = true
	}
	w := q.whatIf(req)
	p := &planner{pass: q.reach(pinned, w), inquiry: q, request: req, onlyRetries: w.onlyRetries()}
	if w.migrates {
		p.findDeparturesOfMigration()
	} else {
		p.findDepartures(w)
	}
	if refusal := p.checkOutcome(w); refusal != nil {
		return nil, refusal
	}

	p.plan = Plan{Feasible: true, Writers: map[string]int{}, Saving: p.saving()}
	for _, c := range w.corrections {
		p.plan.Writers[p.fields[c.field]] = p.rows[c.row].ID
	}
	for i, r := range p.rows {
		switch {
		case !p.isInQuestion(i):
			p.keep(i)
		case !p.leaves(i):
			p.setAside(i)
		case r.Kind == Execution:
			p.takeBackExecution(i)
		default:
			p.takeBackOther(r.Step)
		}
	}
	slices.Reverse(p.plan.Undo)
	p.plan.Changes = versioning.Diff(trace.document(), p.documentAfter())
	if req.Remedy == Rollback {
		p.plan.Doubted = q.badFieldsOf(q.step(req.Point))
	}
	return &p.plan, nil
}

func (p *planner) keep(i int) {
	s := p.rows[i].Step
	p.setRulesAgain(i)
	if s.Kind == Execution && s.State != Aborted {
		row := Row{Execution: s, Reason: p.whyKept(i), Pinned: p.pinned[i] || s.Pinned, Accepted: p.accepted(i)}
		p.plan.Keep = append(p.plan.Keep, row)
	}
}

func (p *planner) setRulesAgain(i int) {
	if p.setAgain[i] != 0 && p.request.Remedy != Cancel {
		p.plan.SetAgain = append(p.plan.SetAgain, p.rows[i].ID)
	}
}

func (p *planner) takeBackExecution(i int) {
	s := p.rows[i].Step
	p.plan.Affected = append(p.plan.Affected, s.ID)
	row := Row{Execution: s, Reason: p.departures[i], Interrupted: s.State == Started}
	row.EffectUnknown = s.hasUnknownEffect() || (s.mayHaveUnknownEffect() && !p.onlyRetries)
	isOnlyListed := row.EffectUnknown && p.request.Remedy == Cancel // which repeats nothing
	row.Irreversible = (s.blocks() || row.EffectUnknown) && !isOnlyListed
	if row.Irreversible {
		p.plan.Feasible = false
	}
	if s.needsUndo() {
		undo := row
		undo.Compensate = s.standingEffect() == process.Compensable
		undo.Reason += p.undoNote(s)
		p.plan.Undo = append(p.plan.Undo, undo)
	}
	switch {
	case p.request.Remedy != Cancel:
		row.Conditional = p.isConditional(i)
		p.plan.Redo = append(p.plan.Redo, row)
	case row.Interrupted:
		p.plan.Interrupt = append(p.plan.Interrupt, row)
	}
}

func (p *planner) takeBackOther(s *Step) {
	goesOn := p.request.Remedy != Cancel
	if goesOn && s.Remade == InPlace && !p.isMisfit(s) {
		p.plan.Reworked = append(p.plan.Reworked, s.ID)
		return
	}
	p.plan.Affected = append(p.plan.Affected, s.ID)
	if goesOn && s.Kind == Write && (s.Remade == Never || s.Remade == InPlace) {
		p.plan.Dropped = append(p.plan.Dropped, s.ID)
	}
}

// documentAfter is the document once the plan is applied. Undoing is leaving a step
// out: writing its before-image back would wipe out a later write that is kept.
func (p *planner) documentAfter() versioning.Values {
	given := p.request.Fields
	stored := versioning.Values{}
	for i, r := range p.rows {
		if p.isInQuestion(i) {
			continue
		}
		earlier := stored.Only(p.request.Unwritten)
		writes := r.result()
		if len(p.corrected[i]) > 0 { // all at once, since a row goes with its cells
			writes = maps.Collect(maps.All(writes))
		}
		for _, c := range p.corrected[i] {
			field := p.fields[c.field]
			writes[field] = given[field]
			if slices.Contains(p.request.Unwritten, field) {
				writes[field] = earlier[field]
			}
		}
		stored.Write(writes)
		if p.request.Remedy.Commits() && r.Step == p.inquiry.aborted {
			stored.Write(given)
		}
	}
	return p.Schema.Derive(stored)
}
