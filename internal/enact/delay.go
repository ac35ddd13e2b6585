package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// delay says what a delayed rule's write was counted from: see [Write].
type delay struct {
	since *Step
	old   []string
}

// Rerun looks in the present run for a step that a delay was counted from, or for its redo. It returns the
// document before and after that step and its rules, or false if control has gone another way.
func (r *Run) Rerun(since *Step) (before, after versioning.Values, found bool) {
	steps := r.Steps()
	end := len(r.passed)
	if i := standIn(steps, since); i >= 0 {
		since = steps[i]
		end = i
	} else if !slices.ContainsFunc(r.unfinished.allTokens(), func(t token) bool { return t.place() == since.Place() }) {
		// A delay since a start runs out before its step ends, so a redo that is only offered counts too.
		return nil, nil, false
	}
	before, after = versioning.Values{}, versioning.Values{}
	for i, s := range slices.Concat([]*Step{r.Origin()}, steps) {
		isOfIt := s == since || (s.Kind == recovery.Write && s.Cause == since)
		if i <= end && !isOfIt {
			before.Write(s.Writes())
		}
		if i <= end || isOfIt {
			after.Write(s.Writes())
		}
	}
	return r.process.Schema().Derive(before), r.process.Schema().Derive(after), true
}

// standIn returns the index among steps of s or of its redo, or -1.
func standIn(steps []*Step, s *Step) int {
	if s.live || s.Kind != recovery.Execution {
		return slices.Index(steps, s)
	}
	return slices.IndexFunc(steps, func(other *Step) bool { return other.Place() == s.Place() })
}

// record says in a write's record what it was counted from, and adds what it read from before that.
func (d *delay) record(write *recovery.Step, steps []*Step, origin *Step) {
	i := standIn(steps, d.since)
	if i < 0 {
		return
	}
	write.Since = steps[i].ID
	for _, field := range d.old {
		source := origin
		for _, s := range steps[:i] {
			if _, wrote := s.Writes()[field]; wrote {
				source = s
			}
		}
		write.Reads = append(write.Reads, recovery.Read{Field: field, Source: source.ID, Value: source.wrote(field)})
	}
}
