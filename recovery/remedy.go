package recovery

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Remedy is a way to deal with an incident.
type Remedy string

// The remedies.
const (
	// Rollback redoes an execution and all that depends on it.
	Rollback Remedy = "rollback"
	// Retry runs the aborted execution again. With none, it dismisses the incident.
	Retry Remedy = "retry"
	// Correct replaces values at their writers and redoes what read them.
	Correct Remedy = "correct"
	// Skip counts the aborted execution as committed.
	Skip Remedy = "skip"
	// Defer is Skip with outputs that are a guess, to be confirmed later.
	Defer Remedy = "defer"
	// Cancel undoes everything and ends the case.
	Cancel Remedy = "cancel"
)

// Commits reports whether the remedy counts the aborted execution as committed.
func (r Remedy) Commits() bool { return r == Skip || r == Defer }

// Request is a remedy as an operator asks for it.
type Request struct {
	Remedy Remedy
	// Point is the execution that a rollback goes back to.
	Point *process.Step
	// Fields are the corrected values, or the outputs of a skipped execution.
	Fields versioning.Values
	// Keep are committed executions to pin: they stand, whatever they read.
	Keep []*process.Step
}

// whatIf is a remedy as the forward pass sees it.
type whatIf struct {
	remedy      Remedy
	seeds       []seed
	corrections []correction
}

type seed struct {
	row int
	why ground
}

// correction is a field that is dirty from its writer on.
type correction struct{ row, field int }

func (t *table) whatIf(in Incident, req Request) whatIf {
	w := whatIf{remedy: req.Remedy}
	sow := func(s *process.Step, why ground) {
		if s != nil {
			w.seeds = append(w.seeds, seed{t.rowOf[s], why})
		}
	}
	switch req.Remedy {
	case Rollback:
		sow(req.Point, isThePoint)
		sow(in.subject(), isTheSubject)
	case Retry:
		sow(in.aborted(), isTheSubject)
	case Correct:
		sow(in.subject(), isTheSubject)
		for _, field := range req.Fields.Keys() {
			w.corrections = append(w.corrections, correction{t.rowOf[in.writer(t.run, field)], t.field(field)})
		}
	case Cancel:
		for _, r := range t.rows[1:] {
			sow(r.step, caseIsCancelled)
		}
	case Skip, Defer:
	}
	if failed := in.aborted(); failed != nil { // what an engine undid because of the failure cannot be kept
		for _, pair := range t.settled {
			if undoing := t.rows[pair[1]].step; undoing.Kind == process.Undoing && undoing.ID > failed.ID {
				sow(undoing, isTheSubject)
			}
		}
	}
	if len(w.seeds) > 0 || len(w.corrections) > 0 || req.Remedy.Commits() { // it will complete again
		for _, s := range t.closing {
			sow(s, caseIsReopened)
		}
	}
	return w
}

// validate refuses a request that makes no sense whatever the trace holds.
func (req Request) validate(run *process.Run, in Incident) *Refusal {
	switch {
	case !slices.Contains([]Remedy{Rollback, Retry, Correct, Skip, Defer, Cancel}, req.Remedy):
		return refuse(InvalidRemedy, "There is no remedy %q. Choose rollback, retry, correct, skip, defer or cancel.", req.Remedy)
	case req.Remedy == Rollback && req.Point == nil:
		return refuse(InvalidRemedy, "A rollback needs a point: the execution to go back to.")
	case req.Remedy == Rollback && !isPoint(req.Point):
		return refuse(InvalidRemedy, "Execution %d (%s) is %s. The point must be a committed execution.",
			req.Point.Number, req.Point.Title(), req.Point.State)
	case req.Remedy != Rollback && req.Point != nil:
		return refuse(InvalidRemedy, "Only a rollback takes a point.")
	case req.Remedy == Correct && len(req.Fields) == 0:
		return refuse(InvalidRemedy, "A correction needs at least one field with its new value.")
	case req.Remedy != Correct && !req.Remedy.Commits() && len(req.Fields) > 0:
		return refuse(InvalidRemedy, "Only correct, skip and defer take fields.")
	case req.Remedy.Commits() && (in.aborted() == nil || in.aborted().Kind != process.Execution):
		return refuse(InvalidRemedy, "This incident has no aborted execution to %s.", req.Remedy)
	case req.Remedy == Defer && len(req.Fields) == 0 && len(run.MayWrite(in.Step)) > 0:
		return refuse(InvalidRemedy, "%s has no provisional outputs of its own. Give the fields to go on with.", in.Step.Title())
	}
	for _, s := range req.Keep {
		if !isPoint(s) {
			return refuse(CannotKeep, "Execution %d (%s) is %s. Only a committed execution can be kept.", s.Number, s.Title(), s.State)
		}
		if s == req.Point {
			return refuse(CannotKeep, "Execution %d (%s) is the rollback point, so it cannot also be kept.", s.Number, s.Title())
		}
	}
	for _, key := range req.Fields.Keys() {
		if field, _ := run.Process().Schema().Field(key); field.IsDerived() {
			return refuse(NotWritable, "%s is computed from other fields. Give those instead.", label(run, key)).in(key)
		} else if actual, confirmed := in.Actual[key]; !field.IsCorrectable() && req.Remedy != Defer && (!confirmed || !actual.Equal(req.Fields[key])) {
			return notCorrectable(run, key)
		}
	}
	return nil
}
