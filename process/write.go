package process

import (
	"cmp"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Write records a write from outside any activity. It read the fields in reads,
// and title says in a sentence who made it. If a rule made it, cause is the step
// that set the rule off, and it is undone with that.
//
// It is placed where control is, so that redo work sees it. One with no cause
// is a change to the whole document, and goes after any kept work that it builds on or replaces.
func (r *Run) Write(title string, reads []string, values versioning.Values, cause *Step) *Step {
	n := &node{title: title, ruled: cause != nil, names: reads, reads: r.process.schema.WithInputs(reads), writes: values.Keys()}
	if cause == nil {
		older, after := r.kept.beneath(n)
		if after != nil {
			return r.writeAhead(n, values, after)
		}
		r.passFloating(older)
	}
	s := r.newStep(Write, n, r.float())
	s.floats, s.Cause = true, cause
	r.Commit(s, values, false)
	return s
}

// beneath finds what lies ahead of control and must come before a new write at n. Older writes from
// outside can be brought forward. If other work is among it, the new write goes after the last of it all.
func (k *keptSteps) beneath(n *node) (older []*Step, after *Step) {
	touched, overwritten := slices.Concat(n.reads, n.writes), []string(nil)
	for _, s := range slices.Backward(k.outstanding()) {
		switch wrote := s.live && overlap(s.Writes().Keys(), touched); {
		case wrote && s.isFromOutside():
			older, after = slices.Insert(older, 0, s), cmp.Or(after, s)
			touched, overwritten = slices.Concat(touched, s.node.reads, s.node.writes), append(overwritten, s.node.writes...)
		case wrote, s.isAwaited() && overlap(slices.Concat(s.node.reads, s.node.writes), overwritten):
			return nil, cmp.Or(after, s)
		}
	}
	return older, nil
}

// writeAhead records a write as if it had been kept, right after a kept step.
func (r *Run) writeAhead(n *node, values versioning.Values, after *Step) *Step {
	stored := r.Stored()
	s := &Step{ID: len(r.steps), Kind: Write, Inputs: r.inputs(n, stored), assumed: versioning.Values{}, node: n, live: true, floats: true, follows: after}
	for _, field := range r.Reads(s) {
		s.assumed[field] = stored[field]
		if writer := r.LastWriter(field); writer.Kind != Origin {
			s.sources.set(field, writer)
		}
	}
	r.steps = append(r.steps, s)
	r.kept.insertAfter(after, s)
	r.Commit(s, values, false)
	return s
}

// Misreads returns the writes that were placed ahead, that control has come to,
// and that would have read other values there, because redo work has since given them.
func (r *Run) Misreads() []*Step {
	found := slices.Clone(r.misreads)
	if due := r.kept.floatingBefore(nil, nil); len(due) > 0 {
		values := maps.Clone(r.values)
		for _, s := range due {
			if s.misreads(values) {
				found = append(found, s)
			}
			values.Write(s.Writes())
		}
	}
	return slices.DeleteFunc(found, func(s *Step) bool { return !s.live })
}

func (s *Step) misreads(stored versioning.Values) bool {
	for field, v := range s.assumed {
		if !v.Equal(stored[field]) {
			return true
		}
	}
	return false
}

// MarkClosing says that a write was made because the case had completed.
func (r *Run) MarkClosing(s *Step) { s.Closing = true }

func (s *Step) isFromOutside() bool { return s.Kind == Write && s.Cause == nil }

// setOffBy returns the step of the trace whose rule made a write, or nil.
func (s *Step) setOffBy() *Step {
	if s.Kind != Write || s.Cause == nil || !s.Cause.live {
		return nil
	}
	return s.Cause
}

// cameDuring reports whether s is a write that was made while an execution ran.
// It is before that one in the trace, but came too late to be read. s may be nil.
func (s *Step) cameDuring(execution *Step) bool {
	return s != nil && s.Kind == Write && s.ID > execution.ID && (execution.State != Committed || s.ID < execution.endedAt)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}
