package casefile

import (
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// ErasedType is the type of the event that ends the log of an erased case.
// What was folded before that event holds values that the log no longer has.
const ErasedType = "case.erased"

// ErasedNote stands in the place of each note of an erased case.
const ErasedNote = "(erased)"

// Outline returns what an erasure leaves of a payload: that there was a note,
// and which fields were written, since that decides the order of the trace.
func (p Payload) Outline() Payload {
	outline := Payload{Values: versioning.Values{}}
	for field := range p.Values {
		outline.Values[field] = versioning.Value{}
	}
	if p.Note != "" {
		outline.Note = ErasedNote
	}
	return outline
}

// Erase closes a finished case for good. It becomes outline, which is its log
// folded anew with the [Payload.Outline] of each event.
func (c *Case) Erase(outline *Case) error {
	switch status := c.Status(); {
	case status != Completed && status != Cancelled:
		return problem.New(problem.NotFinished, "The case is %s. Only a completed or cancelled case can be erased.", status)
	case len(c.Open) > 0:
		return problem.New(problem.NotFinished, "Incident %d is still open. Resolve it first.", c.Open[0].Number)
	case len(c.pending)+len(c.toStart) > 0:
		return problem.New(problem.NotFinished, "A rule is about to use the case's values. Try again shortly.")
	}
	erased := &caseErased{}
	for i, v := range c.Versions {
		erased.Versions = append(erased.Versions, erasedVersion{v.Author, v.Time, v.Execution, v.Plan, c.History.Parents(i + 1)})
	}
	outline.stamp = c.stamp
	*c = *outline
	c.emit(erased, Payload{})
	return nil
}

// IsErased reports whether the case's values and notes are gone.
func (c *Case) IsErased() bool { return !c.ErasedAt.IsZero() }

func (c *Case) refuseIfErased() error {
	if c.IsErased() {
		return problem.New(problem.CaseErased, "This case was erased, which is final.")
	}
	return nil
}

// caseErased lists the versions, because only the values told which plans made one.
type caseErased struct {
	Versions []erasedVersion `json:"versions"`
}

type erasedVersion struct {
	Author    string    `json:"author"`
	Time      time.Time `json:"time"`
	Execution int       `json:"execution,omitempty"`
	Plan      int       `json:"plan,omitempty"`
	Parents   []int     `json:"parents"`
}

func (*caseErased) Type() string { return ErasedType }

// apply also drops all that the case still waits for, since nothing can follow.
func (f *caseErased) apply(c *Case, e Event) error {
	c.Versions, c.History = nil, versioning.History{}
	for _, v := range f.Versions {
		c.Versions = append(c.Versions, Version{Author: v.Author, Time: v.Time, Execution: v.Execution, Plan: v.Plan})
		secondParent := 0
		if len(v.Parents) > 1 {
			secondParent = v.Parents[1]
		}
		c.History.Add(nil, secondParent)
	}
	c.ErasedAt, c.timers = e.OccurredAt, nil
	clear(c.held)
	for _, s := range c.Run.Running() {
		c.Executions[s.Number-1].EndedAt = e.OccurredAt
	}
	c.Run.Stop()
	return nil
}
