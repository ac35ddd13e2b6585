package enact

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// keptIndex answers what is asked of the kept steps after every event, so that a long plan makes none of them slow.
// Each list is in the old order. A step that no longer belongs in one stays until a question meets it.
type keptIndex struct {
	byPlace map[recovery.Place][]*Step
	writers map[string][]*Step
	// rows has those with an item, by their places without it.
	rows map[recovery.Place][]*Step
	// written has the fields and columns that any of them writes, once it is asked for.
	written map[string]bool
	// listers say which rows a table has.
	listers []lister
	// unfinished were started or aborted.
	unfinished []*Step
}

type lister struct {
	*Step
	removes func(cell string) bool
}

// indexed returns the index, and makes it anew if a step has come, gone or begun to write since it was last asked for.
func (k *keptSteps) indexed() *keptIndex {
	if k.index != nil {
		return k.index
	}
	k.index = &keptIndex{
		byPlace: map[recovery.Place][]*Step{}, writers: map[string][]*Step{}, rows: map[recovery.Place][]*Step{},
	}
	for _, s := range k.outstanding() {
		k.index.byPlace[s.Place()] = append(k.index.byPlace[s.Place()], s)
		if all := s.Place(); all.Item != "" {
			all.Item = ""
			k.index.rows[all] = append(k.index.rows[all], s)
		}
		if removes := s.Writes().Removals(); removes != nil && s.live {
			k.index.listers = append(k.index.listers, lister{s, removes})
		}
		for field := range s.Writes() {
			k.index.writers[field] = append(k.index.writers[field], s)
		}
		if s.State == recovery.Started || s.State == recovery.Aborted {
			k.index.unfinished = append(k.index.unfinished, s)
		}
	}
	return k.index
}

func (s *Step) isAhead() bool { return s.live && !s.reached }

// unfinished returns some of the started or aborted kept steps that control has not come to again.
func (k *keptSteps) unfinished(isWanted func(*Step) bool) (steps []*Step) {
	if len(k.order) == 0 {
		return nil
	}
	index := k.indexed()
	index.unfinished = only(index.unfinished, (*Step).isAhead)
	for _, s := range index.unfinished {
		if isWanted(s) {
			steps = append(steps, s)
		}
	}
	return steps
}

// writtenOver returns some stored fields as they will be once control has passed all the kept steps.
func (k *keptSteps) writtenOver(stored versioning.Values) versioning.Values {
	if !k.writesAnything() {
		return stored
	}
	final := maps.Clone(stored)
	keys := slices.Collect(maps.Keys(k.index.writers))
	if len(k.index.listers) > 0 {
		keys = slices.AppendSeq(keys, maps.Keys(stored))
	}
	for _, field := range keys {
		if v := k.valueOver(stored, field); v.IsNull() {
			delete(final, field)
		} else {
			final[field] = v
		}
	}
	return final
}

// valueOver is writtenOver for one field, while [keptSteps.writesAnything].
func (k *keptSteps) valueOver(stored versioning.Values, field string) versioning.Value {
	last := k.lastWriter(field)
	for _, l := range k.indexed().listers {
		if l.isAhead() && !l.aside && (last == nil || last.old.rank <= l.old.rank) && l.removes(field) {
			return versioning.Value{}
		}
	}
	if last == nil {
		return stored[field]
	}
	return last.wrote(field)
}

func (k *keptSteps) writesAnything() bool { return len(k.order) > 0 && len(k.indexed().writers) > 0 }

// lastWriter returns the last kept step ahead of control that writes a field, or nil.
func (k *keptSteps) lastWriter(field string) *Step {
	if !k.writesAnything() {
		return nil
	}
	for writers := k.index.writers[field]; len(writers) > 0; writers = writers[:len(writers)-1] {
		if last := writers[len(writers)-1]; last.isAhead() && last.writes(field) {
			k.index.writers[field] = writers
			return last
		}
	}
	delete(k.index.writers, field)
	return nil
}

// writesAny reports whether a kept step may write any of some fields or columns.
func (k *keptSteps) writesAny(fields []string, schema *versioning.Schema) bool {
	if !k.writesAnything() {
		return false
	}
	if k.index.written == nil {
		k.index.written = map[string]bool{}
		for field := range k.index.writers {
			k.index.written[schema.Column(field)] = true
		}
	}
	return slices.ContainsFunc(fields, func(field string) bool { return k.index.written[schema.Column(field)] })
}
