package process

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

func (r *Run) sourcesNow(s *Step) (now sources) {
	for _, field := range r.Reads(s) {
		if writer := r.writers[field]; writer != nil {
			now = append(now, source{field, writer})
		}
	}
	slices.SortFunc(now, func(a, b source) int { return cmp.Compare(a.field, b.field) })
	return now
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
