package enact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Write is a write from outside any activity.
type Write struct {
	// By names its maker in a sentence.
	By string
	// Reads are the fields that its values were worked out from.
	Reads  []string
	Values versioning.Values
	// MayWrite are the fields that it may come to when it is worked out again, beside those of Values.
	MayWrite []string
	Remade   recovery.Remaking
	// Cause is the step whose rule made it, if it is remade [recovery.WithCause].
	Cause *Step

	// After is a step ahead of control that it must follow, or nil: see [Run.AwaitedBy].
	After *Step
	// AtControl puts it where control is, whatever lies ahead. It is for an empty one that read the values of that place.
	AtControl bool
	// Since is the step from which its rule's delay was counted, or nil. Old
	// are the fields that it also read as they were before that step.
	Since *Step
	Old   []string
	// Event says where the event is that it came with. It is nil if it came with none.
	Event *Event
}

// AwaitedBy returns the last step ahead of control that a new write should wait for, or nil. That is the
// step that its delay was counted from, which may be nil, or one whose redo may write a field that it reads.
func (r *Run) AwaitedBy(reads []string, since *Step) *Step {
	stored := r.process.Schema().WithInputs(reads)
	for _, s := range slices.Backward(r.kept.outstanding()) {
		isRedone := (s.isVacancy() || s.aside) && s.isAwaited() && !s.old.isReplaced && s.Kind == recovery.Execution
		if s == since && s.live {
			return s
		}
		if _, writes := r.access.withRules(s.node); isRedone && overlap(writes, stored) {
			return s
		}
	}
	return nil
}

// Write adds a write to the trace. It is placed where control is, so that redo work sees it. One with
// no cause is a change to the whole document, and goes after any kept work that it builds on or replaces.
func (r *Run) Write(w Write) *Step {
	schema := r.process.Schema()
	n := writeNode(schema, w.By, w.Reads, slices.Concat(w.Values.Keys(), w.MayWrite))
	s := &Step{Kind: recovery.Write, Remade: w.Remade, Cause: w.Cause, node: n, float: r.tokens.floatHere(), event: w.Event}
	if w.Since != nil {
		s.delay = &delay{since: w.Since, old: r.process.Schema().WithInputs(w.Old)}
	}
	if w.Cause != nil {
		s.isSetAgain = !r.aside.IsEmpty()
		r.passFloating(r.dueBeforeRulesOf(w.Cause))
	} else if !w.AtControl {
		n.Rules = r.process.RuleAccess(n.Writes)
		older, after := r.kept.beneath(n, w.After, schema)
		if after != nil {
			return r.writeAhead(s, w.Values, after)
		}
		r.passFloating(older)
	}
	r.Commit(r.begin(s, r.floatingToken()), w.Values, false)
	return s
}

// writeNode makes up the node of a write, which has none in the graph.
func writeNode(schema *versioning.Schema, by string, reads, writes []string) *process.Node {
	return &process.Node{
		Title: by, Names: schema.Expand(reads), Reads: schema.WithInputs(reads), Writes: sorted(schema.Columns(schema.Expand(writes))),
	}
}

// dueBeforeRulesOf returns the floating steps that come before what a step's rules set now.
// Those on the start of a kept step set their fields as control arrives, before it passes the step.
func (r *Run) dueBeforeRulesOf(s *Step) []*Step {
	if !s.reached && r.hasArrivedAt(s) {
		return r.kept.dueBelow(s)
	}
	return r.kept.dueBeforeRules(s)
}

// beneath finds what lies ahead of control and must come before a new write at n. Older writes from
// outside can be brought forward. If other work is among it, the new write goes after the last of it all.
// The step awaited, which may be nil, is such work.
func (k *keptSteps) beneath(n *process.Node, awaited *Step, schema *versioning.Schema) (older []*Step, after *Step) {
	touched := slices.Concat(n.Reads, n.Writes)
	var overwritten []string
	for _, s := range slices.Backward(k.outstanding()) {
		switch wrote := s.live && overlap(schema.Columns(s.Writes().Keys()), touched); {
		case s == awaited, s.isStop() && overlap(s.pendingFields(), touched):
			return nil, cmp.Or(after, s)
		case wrote && s.isFromOutside():
			older = slices.Insert(older, 0, s)
			after = cmp.Or(after, s)
			touched = slices.Concat(touched, s.node.Reads, s.node.Writes)
			overwritten = append(overwritten, s.node.Writes...)
		case wrote, s.isAwaited() && overlap(slices.Concat(s.node.Reads, s.node.Writes), overwritten):
			return nil, cmp.Or(after, s)
		}
	}
	return older, nil
}

// writeAhead adds a write as if it had been kept, right after a kept step.
func (r *Run) writeAhead(s *Step, values versioning.Values, after *Step) *Step {
	stored := r.Document().Stored()
	s.ID = len(r.steps)
	s.live = true
	s.Inputs = r.inputsAfter(r.kept.unreached(), s.node, "")
	s.float = &floating{within: []*Step{after.under}, follows: after, assumed: versioning.Values{}}
	if after.Floats() {
		s.float.within = after.float.within
	}
	for _, field := range s.node.Reads {
		s.float.assumed[field] = stored[field]
		if writer := r.Document().LastWriter(field); writer != r.Origin() {
			s.sources.set(source{field: field, writer: writer})
		}
	}
	maps.Copy(s.float.assumed, r.process.Schema().Pick(stored, r.process.Schema().Stored(s.node.Reads)))
	r.steps = append(r.steps, s)
	r.kept.insertAfter(after, s)
	r.Commit(s, values, false)
	return s
}

// Clear takes the values of a write out of the document, and makes control stop there for
// [Run.Rework]. It takes effect with the next [Run.Rewind].
func (s *Step) Clear() error {
	if s.Kind != recovery.Write || !s.live {
		return fmt.Errorf("step %d is no write of the trace", s.ID)
	}
	s.Outputs, s.Corrections, s.unwritten = nil, nil, nil
	s.float.stops = true
	return nil
}

// Rework gives new values to a write that control has stopped at, and passes it.
func (r *Run) Rework(s *Step, values versioning.Values) error {
	if s.Kind != recovery.Write || !s.isStop() {
		return fmt.Errorf("control has not stopped at a write %d", s.ID)
	}
	s.Inputs = r.inputsAfter(r.kept.dueBelow(s), s.node, "")
	s.Outputs = values
	s.float.assumed = nil
	return r.Pass(s)
}

// Misreads returns the writes that were put ahead and cannot be worked out again, that control
// has come to, and that would have read other values there, because redo work has since given them.
func (r *Run) Misreads() []*Step {
	found := slices.Clone(r.misreads)
	if r.kept.hasOutsideWrites {
		due := r.kept.dueAtNewPlace("")
		for i, s := range due {
			if len(s.float.assumed) > 0 && s.misreads(r.written.after(due[:i])) {
				found = append(found, s)
			}
		}
	}
	return slices.DeleteFunc(found, (*Step).isVacancy)
}

func (s *Step) misreads(stored versioning.Values) bool {
	for field, v := range s.float.assumed {
		if !v.Equal(stored[field]) {
			return true
		}
	}
	return false
}

func (s *Step) isFromOutside() bool { return s.Kind == recovery.Write && s.Cause == nil }

// triggeredBy returns the step of the trace whose rule made a write, or nil.
func (s *Step) triggeredBy() *Step {
	if s.Kind != recovery.Write || s.Cause == nil || !s.Cause.live {
		return nil
	}
	return s.Cause
}

// cameDuring reports whether s is a write that was made while an execution ran.
// It is before that one in the trace, but came too late to be read. s may be nil.
func (s *Step) cameDuring(execution *Step) bool {
	switch {
	case s == nil || s.Kind != recovery.Write || s.ID < execution.ID:
		return false
	case s.Cause == execution:
		return true
	case s.isSetAgain: // its place is that of its cause, however late it was made
		return s.Cause.cameDuring(execution)
	default:
		return !execution.State.HasCommitted() || s.ID < execution.stepsAtCommit
	}
}
