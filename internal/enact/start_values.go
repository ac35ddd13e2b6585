package enact

import (
	"slices"
)

// NextStartValues returns the fields that an execution of the activity would show only because it writes them and
// they still have their start values. Unseen, such a value would stand for an answer that nobody gave.
//
// There are none under an engine, whose activities see what the engine gives them.
func (r *Run) NextStartValues(w Work) (fields []string) {
	origin := r.Origin()
	if r.followsEngine || len(origin.Outputs)+len(origin.Corrections) == 0 {
		return nil
	}
	t := r.nextToken(w)
	if t.At.ReadsAnything() {
		return nil
	}
	names := r.access.namesAt(t.At, w.Row)
	for _, field := range r.access.inRow(t.At.Writes, t.At, w.Row) {
		if !slices.Contains(names, field) && r.written.hasStartValue(r.kept.dueAt(t), field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// ShowStartValues makes an execution that has just started read some fields of [Run.NextStartValues].
func (r *Run) ShowStartValues(s *Step, fields []string) {
	if len(fields) == 0 {
		return
	}
	r.revision++
	s.startValues = fields
	s.sources = r.written.sourcesOf(r.access.readsOf(s))
	s.Inputs = merged(s.Inputs, r.written.part(nil, fields))
}

// StartValues returns the fields that an execution read beside those that its activity names.
// The caller must not change it.
func (s *Step) StartValues() []string { return s.startValues }
