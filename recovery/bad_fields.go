package recovery

import "slices"

// BadField is a field whose value cannot be trusted, and why.
type BadField struct {
	Field  string `json:"field"`
	Reason string `json:"reason"`
}

// badFields begins with the suspects, or else with what the aborted step and
// the decisions over it read. It then follows each bad field into the derived
// fields that use it and into all that its readers may write.
func (q *inquiry) badFields(executions []*Step) []BadField {
	bad := []BadField{}
	known := map[string]bool{}
	add := func(fields []string, format string, args ...any) {
		for _, field := range fields {
			if !known[field] {
				known[field] = true
				bad = append(bad, BadField{field, sentence(format, args...)})
			}
		}
	}

	add(q.suspects, "It was named as a suspect.")
	if failed := q.subject; len(q.suspects) == 0 && failed != nil {
		add(failed.fieldsRead(), "%s read it.", failed.name())
		for _, d := range q.decisionsOver(failed) {
			add(d.fieldsRead(), "%s read it, and led to %s.", d.name(), failed.name())
		}
	}

	readers := map[string][]*Step{}
	for _, e := range executions {
		for _, read := range e.Reads {
			readers[read.Field] = append(readers[read.Field], e)
		}
	}
	followed := map[*Step]bool{}
	for i := 0; i < len(bad); i++ {
		field := bad[i].Field
		label := q.label(field)
		add(q.Schema.WithDerived([]string{field}), "It is computed from %s.", label)
		for _, e := range readers[field] {
			if !followed[e] {
				followed[e] = true
				add(e.MayWrite, "%s writes it, and read %s.", e.name(), label)
			}
		}
	}
	return bad
}

// badFieldsOf returns the bad fields that a step may write. A derived suspect stands for its inputs.
func (q *inquiry) badFieldsOf(s *Step) []string {
	var fields []string
	for _, bad := range q.badFields(q.executions()) {
		fields = append(fields, bad.Field)
	}
	fields = append(fields, q.storedBehind(q.suspects)...)
	isSound := func(field string) bool { return !slices.Contains(fields, field) }
	return slices.DeleteFunc(slices.Clone(s.MayWrite), isSound)
}
