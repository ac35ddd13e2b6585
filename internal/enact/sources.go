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
	writer *Step // nil for the origin
}

func sourcesOf(fields []string, writers map[string]*Step) (ss sources) {
	for _, field := range fields {
		if writer := writers[field]; writer != nil {
			ss = append(ss, source{field, writer})
		}
	}
	slices.SortFunc(ss, func(a, b source) int { return cmp.Compare(a.field, b.field) })
	return ss
}

func (ss sources) find(field string) (int, bool) {
	return slices.BinarySearchFunc(ss, field, func(s source, field string) int { return cmp.Compare(s.field, field) })
}

func (ss sources) of(field string) *Step {
	if i, found := ss.find(field); found {
		return ss[i].writer
	}
	return nil
}

func (ss *sources) set(field string, writer *Step) {
	if i, found := ss.find(field); found {
		(*ss)[i].writer = writer
	} else {
		*ss = slices.Insert(*ss, i, source{field, writer})
	}
}
