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

	add(q.Schema.Expand(q.suspects), "It was named as a suspect.")
	if failed := q.subject; len(q.suspects) == 0 && failed != nil {
		add(q.valuesRead(failed), "%s read it.", failed.name())
		for _, d := range q.decisionsOver(failed) {
			add(q.valuesRead(d), "%s read it, and led to %s.", d.name(), failed.name())
		}
	}

	readers, readersOfCells := map[string][]*Step{}, map[string][]*Step{}
	for _, e := range executions {
		for _, read := range e.Reads {
			readers[read.Field] = append(readers[read.Field], e)
			if column := q.Schema.Column(read.Field); column != read.Field {
				readersOfCells[column] = append(readersOfCells[column], e)
			}
		}
	}
	followed := map[*Step]bool{}
	for i := 0; i < len(bad); i++ {
		field := bad[i].Field
		label := q.label(field)
		add(q.Schema.WithDerived([]string{field}), "It is computed from %s.", label)
		column := q.Schema.Column(field)
		reading := slices.Concat(readers[field], readersOfCells[field])
		if column != field {
			reading = append(reading, readers[column]...)
			delete(readers, column) // its other cells would find the same
		}
		for _, e := range reading {
			if !followed[e] {
				followed[e] = true
				add(e.MayWrite, "%s writes it, and read %s.", e.name(), label)
			}
		}
	}
	return bad
}

// badFieldsOf returns the bad fields and cells that a step may write. A derived suspect stands for its inputs.
func (q *inquiry) badFieldsOf(s *Step) (fields []string) {
	bad := map[string]bool{}
	for _, b := range q.badFields(q.executions()) {
		bad[b.Field] = true
	}
	for _, field := range q.storedBehind(q.suspects) {
		bad[field] = true
	}
	for _, field := range s.MayWrite {
		if bad[field] || bad[q.Schema.Column(field)] {
			fields = append(fields, field)
		} else if q.Schema.IsColumnOfCells(field) {
			fields = append(fields, slices.DeleteFunc(q.cellsOf(field), func(cell string) bool { return !bad[cell] })...)
		}
	}
	return fields
}
