package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// NextStartValues returns the fields that an execution of the activity would show only because it writes them and
// they still have their start values. Unseen, such a value would stand for an answer that nobody gave.
//
// There are none under an engine, whose activities see what the engine gives them.
func (r *Run) NextStartValues(activity string) (fields []string) {
	start := r.Origin().Writes()
	if r.followsEngine || len(start) == 0 {
		return nil
	}
	t := r.nextToken(activity)
	if t.At.ReadsAnything() {
		return nil
	}
	for _, field := range t.At.Writes {
		if start[field].IsNull() || slices.Contains(t.At.Names, field) {
			continue
		}
		if r.written.writerAfter(r.kept.dueAt(t.At, t.under), field) == nil {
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
	s.sources = sourcesOf(r.access.readsOf(s), r.written.writers)
	s.Inputs = merged(s.Inputs, r.written.values.Only(fields))
}

// StartValues returns the fields that an execution read beside those that its activity names.
// The caller must not change it.
func (s *Step) StartValues() []string { return s.startValues }

// readsWith returns what a node reads, and after that any other of some stored fields.
func readsWith(n *process.Node, fields []string) []string {
	reads := slices.Clip(n.Reads)
	for _, field := range fields {
		if !slices.Contains(n.Reads, field) {
			reads = append(reads, field)
		}
	}
	return reads
}
