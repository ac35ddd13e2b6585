// Package recovery works out how to mend a case after an incident: which fields
// may be bad, which points are worth rolling back to, and what each remedy
// would undo, redo and keep.
//
// The method is that of Gan and Bae, "Document recovery in a business process
// using activity dependency", extended to loops, branches and overwritten
// fields. docs/recovery.md describes it.
//
// The package is pure, and never changes the run that it is given.
package recovery

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Incident is what went wrong.
type Incident struct {
	// Step is the step that aborted, or a kept one that has come into doubt. It
	// is nil for an incident that was only reported.
	Step *process.Step
	// Suspects are fields that someone believes to be bad.
	Suspects []string

	// Blamed is the committed step whose result is in doubt, if that is
	// known. The suspects are corrected there, whatever wrote them later.
	Blamed *process.Step
	// Actual are, if it was deferred, those of its confirmed outputs that differ from the guess.
	Actual versioning.Values
}

// subject returns the incident's step, if the trace still has it.
func (in Incident) subject() *process.Step {
	if in.Step == nil || !in.Step.InTrace() {
		return nil
	}
	return in.Step
}

// aborted returns the incident's step, if it is an abort that is yet to be dealt with.
func (in Incident) aborted() *process.Step {
	if s := in.subject(); s != nil && s.State == process.Aborted {
		return s
	}
	return nil
}

// hasWrongGuess reports whether the trace holds provisional outputs that have been confirmed otherwise.
func (in Incident) hasWrongGuess() bool { return len(in.Actual) > 0 && in.Blamed.InTrace() }

// writer returns the step to blame for a stored field. Unless the incident names it, that is the source
// of the incident's step if it read the field, else the last writer of the trace, else the start of the case.
func (in Incident) writer(run *process.Run, field string) *process.Step {
	if in.Blamed != nil && in.Blamed.InTrace() && slices.Contains(in.Suspects, field) {
		return in.Blamed
	}
	if s := in.subject(); s != nil && slices.Contains(run.Reads(s), field) {
		if source := run.Source(s, field); source.InTrace() || source.Kind == process.Origin {
			return source
		}
	}
	writer := run.LastWriter(field)
	for isClosing(writer) && slices.Contains(run.Reads(writer), field) { // any plan undoes it, and it is worked out anew
		writer = run.Source(writer, field)
	}
	return writer
}

func isClosing(s *process.Step) bool { return s.Closing || (s.Cause != nil && s.Cause.Closing) }

// storedBehind returns the stored fields that fields are, or are derived from.
func storedBehind(run *process.Run, fields []string) []string {
	schema := run.Process().Schema()
	return schema.Stored(schema.WithInputs(fields))
}

// label names a field in a sentence.
func label(run *process.Run, key string) string {
	field, _ := run.Process().Schema().Field(key)
	return "“" + field.Title() + "”"
}

// name names a step in a sentence.
func name(s *process.Step) string {
	switch s.Kind {
	case process.Origin:
		return "the start of the case"
	case process.Decision:
		return fmt.Sprintf("the decision “%s”", s.Title())
	default:
		return s.Title()
	}
}
