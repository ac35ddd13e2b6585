package recovery

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Plan is what a remedy would do to a run. It holds only for the trace that it was made from.
type Plan struct {
	// Affected are the steps that leave the trace, decisions included.
	Affected []*process.Step
	// Undo is last first, which is the order of the compensations. Redo and Keep are in trace order.
	Undo, Redo, Keep []Row
	// Interrupt are the running executions that a cancel stops. Any other remedy has them in Redo.
	Interrupt []Row
	// Dropped are the writes from outside any activity that are undone, and that nothing makes again.
	Dropped []*process.Step
	// Refire are kept steps, the start of the case among them, whose rules set their fields again.
	Refire []*process.Step
	// Writers gives, for each corrected field, the step whose value is replaced.
	Writers map[string]*process.Step
	Changes []versioning.Change
	// Feasible is false if the plan undoes or interrupts something irreversible.
	Feasible bool
}

// Row is what a plan does with one execution, and why.
type Row struct {
	Execution *process.Step
	Reason    string

	// Compensate marks an undone execution whose effect must be compensated.
	Compensate bool
	// Irreversible marks an execution that makes the plan infeasible.
	Irreversible bool
	// Conditional marks a redo that comes only if its branch is taken again.
	Conditional bool
	// Interrupted marks an execution that is cancelled while it runs.
	Interrupted bool
	// Pinned marks one that is kept although the fields in Accepted may differ.
	Pinned   bool
	Accepted []string
}

// Propose makes the plan for a remedy. Its only error is a [*Refusal].
func Propose(run *process.Run, in Incident, req Request) (*Plan, error) {
	if refusal := req.validate(run, in); refusal != nil {
		return nil, refusal
	}
	t := newTable(run)
	w, pinned := t.whatIf(in, req), map[int]bool{}
	for _, s := range req.Keep {
		pinned[t.rowOf[s]] = true
	}
	p := t.play([]whatIf{w}, pinned)

	plan := &Plan{Feasible: true, Writers: map[string]*process.Step{}}
	for _, c := range w.corrections {
		field, writer := t.fields[c.field], t.rows[c.row].step
		if p.affected[c.row] != 0 {
			return nil, overtaken(run, field, writer)
		}
		plan.Writers[field] = writer
	}
	if req.Remedy.Commits() && p.affected[t.rowOf[in.Step]] != 0 {
		return nil, refuse(InvalidRemedy, "%s cannot count as done, because what it rests on has been compensated. Retry it instead.", in.Step.Title())
	}
	if refusal := p.checkPins(req); refusal != nil {
		return nil, refusal
	}
	if in.hasWrongGuess() && !p.settlesGuess(in, req) {
		return nil, wrongGuess(in)
	}
	for i := 1; i < len(t.rows); i++ {
		plan.add(p, i, req.Remedy)
	}
	for i, r := range t.rows {
		if p.refired[i] != 0 && p.affected[i] == 0 && req.Remedy != Cancel {
			plan.Refire = append(plan.Refire, r.step)
		}
	}
	slices.Reverse(plan.Undo)
	plan.Changes = versioning.Diff(run.Document(), plan.document(p, in, req))
	return plan, nil
}

// settlesGuess reports whether a plan corrects, undoes or expressly keeps outputs that are known to be wrong.
func (p *pass) settlesGuess(in Incident, req Request) bool {
	row := p.rowOf[in.Blamed]
	leftOut := func(field string) bool { _, given := req.Fields[field]; return !given }
	return p.affected[row] != 0 || p.pinned[row] || !slices.ContainsFunc(in.Actual.Keys(), leftOut)
}

// checkPins refuses a pin that the new run could not honour. A cancel has no new run.
func (p *pass) checkPins(req Request) *Refusal {
	if req.Remedy == Cancel {
		return nil
	}
	for _, s := range req.Keep {
		// Every activity of a definition with no flows is behind a gate, and a payment there must still be pinnable.
		if p.conditional[p.rowOf[s]] != 0 && (s.Under == nil || !s.Under.IsGate()) {
			return refuse(CannotKeep, "Execution %d (%s) cannot be kept: it followed from a decision that is made again.", s.Number, s.Title())
		}
	}
	for _, pair := range p.settled {
		if s := p.rows[pair[0]].step; p.pinned[pair[0]] && s.Compensated && p.affected[pair[1]] != 0 {
			return refuse(CannotKeep, "Execution %d (%s) cannot be kept: its effect was undone by %s.", s.Number, s.Title(), name(p.rows[pair[1]].step))
		}
	}
	return nil
}

func (plan *Plan) add(p *pass, i int, remedy Remedy) {
	s := p.rows[i].step
	if p.affected[i] == 0 {
		if s.Kind == process.Execution && s.State != process.Aborted {
			plan.Keep = append(plan.Keep, Row{
				Execution: s, Reason: p.whyKept(i), Pinned: p.pinned[i] || s.Pinned, Accepted: p.acceptedFields(i),
			})
		}
		return
	}
	plan.Affected = append(plan.Affected, s)
	if s.Kind == process.Write && s.Cause == nil && !s.Closing && remedy != Cancel {
		plan.Dropped = append(plan.Dropped, s)
	}
	if s.Kind != process.Execution {
		return
	}
	row := Row{Execution: s, Reason: p.whyAffected(i), Irreversible: blocks(s), Interrupted: s.State == process.Started}
	plan.Feasible = plan.Feasible && !row.Irreversible
	if needsUndo(p.run, s) {
		undo := row
		undo.Compensate = standingEffect(s) == process.Compensable
		undo.Reason += p.undoNote(s)
		plan.Undo = append(plan.Undo, undo)
	}
	if remedy != Cancel {
		row.Conditional = p.conditional[i] != 0
		plan.Redo = append(plan.Redo, row)
	} else if row.Interrupted {
		plan.Interrupt = append(plan.Interrupt, row)
	}
}

func (p *pass) undoNote(s *process.Step) (note string) {
	if s.State == process.Aborted {
		note += " It may have taken effect all the same."
	}
	if s.Compensated {
		note += " The process has compensated it already."
	}
	if len(s.Corrections) > 0 {
		note += " This drops the correction of " + p.labels(s.Corrections.Keys()) + "."
	}
	return note
}

// document is the document once the plan is applied. Undoing is leaving a step
// out: writing its before-image back would wipe out a later write that is kept.
func (plan *Plan) document(p *pass, in Incident, req Request) versioning.Values {
	stored := versioning.Values{}
	for i, r := range p.rows {
		if p.affected[i] != 0 {
			continue
		}
		stored.Write(r.step.Writes())
		if req.Remedy.Commits() && r.step == in.Step {
			stored.Write(req.Fields)
		}
		for _, c := range p.corrected[i] {
			field := p.fields[c.field]
			stored.Write(versioning.Values{field: req.Fields[field]})
		}
	}
	return p.run.Process().Schema().Derive(stored)
}
