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
	// unfinished were started or aborted.
	unfinished []*Step
}

// indexed returns the index, and makes it anew if a step has come, gone or begun to write since it was last asked for.
func (k *keptSteps) indexed() *keptIndex {
	if k.index != nil {
		return k.index
	}
	k.index = &keptIndex{byPlace: map[recovery.Place][]*Step{}, writers: map[string][]*Step{}}
	for _, s := range k.outstanding() {
		k.index.byPlace[s.Place()] = append(k.index.byPlace[s.Place()], s)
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

// unfinished returns the kept steps in a state other than committed that control has not come to again.
func (k *keptSteps) unfinished(state recovery.State) []*Step {
	if len(k.order) == 0 {
		return nil
	}
	isOther := func(s *Step) bool { return s.State != state || !s.isAhead() }
	return slices.DeleteFunc(slices.Clone(k.indexed().unfinished), isOther)
}

// writtenOver returns some stored fields as they will be once control has passed all the kept steps.
func (k *keptSteps) writtenOver(stored versioning.Values) versioning.Values {
	if len(k.order) == 0 || len(k.indexed().writers) == 0 {
		return stored
	}
	stored = maps.Clone(stored)
	for field, writers := range k.index.writers {
		for ; len(writers) > 0; writers = writers[:len(writers)-1] {
			last := writers[len(writers)-1]
			if v, writes := last.Writes()[field]; writes && last.isAhead() {
				stored.Write(versioning.Values{field: v})
				break
			}
		}
		k.index.writers[field] = writers
	}
	return stored
}
