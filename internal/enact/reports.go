package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Reports is the part of a run that takes an engine's word for what no definition can tell.
type Reports struct{ run *Run }

// Reports returns a view that follows the run as it changes.
func (r *Run) Reports() Reports { return Reports{r} }

// Fields returns those that the definition lacks, and that the engine has written or looked for.
// The caller must not change it.
func (rep Reports) Fields() []string { return rep.run.access.undeclared() }

// DecisionReads records what the conditions of a decision that has just been made really read.
// If they read anything, that is all that it hangs on, unless it is about a boundary event.
func (rep Reports) DecisionReads(s *Step, fields []string) {
	r := rep.run
	s.reportedReads = append([]string{}, r.process.Schema().WithInputs(slices.Concat(s.node.Names, fields))...)
	r.access.noteFields(s.reportedReads)
	s.sources = r.written.sourcesOf(s.reportedReads)
	if s.node.Watches != nil { // a boundary event runs beside other work, with which it no longer conflicts over every field
		r.access.noteReads(s)
	} else if len(fields) > 0 {
		s.Cause = nil
	}
}

// Undo records that an engine has itself compensated an execution.
func (rep Reports) Undo(execution *Step) {
	r := rep.run
	s := &Step{
		Kind: recovery.EngineUndo, Compensates: []*Step{execution},
		node: &process.Node{Title: "the engine"}, float: r.tokens.floatHere(),
	}
	r.Commit(r.begin(s, r.floatingToken()), nil, true)
}

// Explains reports whether the guards of a gateway that control rests at take the flows that an engine took.
func (rep Reports) Explains(turn process.Turn) bool {
	r := rep.run
	t := r.tokens[r.tokens.free(turn.Gateway)]
	return !t.At.Asks() && slices.Equal(r.evaluate(t.At, t.under), turn.Flows)
}

// ForgetSets takes a started execution to read and write whatever an activity that declares nothing may.
func (rep Reports) ForgetSets(s *Step) {
	r := rep.run
	r.revision++
	known := r.access.readsOf(s)
	undeclared := s.Activity()
	undeclared.Reads, undeclared.Writes = nil, nil
	s.activity, s.unknownSets = &undeclared, true
	s.reportedReads, s.reportedNames = nil, nil
	for _, field := range r.access.readsOf(s) {
		if !slices.Contains(known, field) {
			s.sources.set(r.written.sourceOf(field))
		}
	}
	s.Inputs = merged(r.process.Schema().Derive(r.written.values), s.Inputs)
}
