package enact

import (
	"cmp"
	"slices"
)

// sources are the writers of the stored fields that a step read, in the order of the
// fields. Every step has them, and a map would take more memory than the rest of it.
type sources []source

type source struct {
	field  string
	writer *Step   // nil for the origin
	column *column // in its place, for a whole column
}

func (w *written) sourcesOf(fields []string) (ss sources) {
	for _, field := range fields {
		if found := w.sourceOf(field); found.writer != nil || found.column != nil {
			ss = append(ss, found)
		}
	}
	slices.SortFunc(ss, func(a, b source) int { return cmp.Compare(a.field, b.field) })
	return ss
}

func (w *written) sourceOf(field string) source {
	if w.schema.IsColumnOfCells(field) {
		return source{field: field, column: w.columnAfter(nil, field)}
	}
	return source{field: field, writer: w.writers[field]}
}

func (ss sources) find(field string) (int, bool) {
	return slices.BinarySearchFunc(ss, field, func(s source, field string) int { return cmp.Compare(s.field, field) })
}

func (ss sources) get(field string) source {
	if i, found := ss.find(field); found {
		return ss[i]
	}
	return source{field: field}
}

func (ss sources) of(field string) *Step { return ss.get(field).writer }

func (ss *sources) set(to source) {
	if i, found := ss.find(to.field); found {
		(*ss)[i] = to
	} else {
		*ss = slices.Insert(*ss, i, to)
	}
}
