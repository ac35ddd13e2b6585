package casefile

import (
	"fmt"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Event is one entry of a case's log.
type Event struct {
	Seq int
	Stamp
	Fact    Fact
	Payload Payload
}

// Stamp says who caused an event, and when.
type Stamp struct {
	Actor, OnBehalfOf      string
	OccurredAt, RecordedAt time.Time
}

// Fact is the outline of an event: what happened to which step. It records the
// outcome and not the request, so that it folds alike whatever newer code would decide.
type Fact interface {
	// Type names the kind of event in the log and in the API.
	Type() string
	apply(c *Case, e Event) error
}

// Payload is the part of an event that may hold personal data. It is stored
// apart from the fact, and no fact needs more than its [Payload.Outline] in order to fold.
type Payload struct {
	Values versioning.Values `json:"values,omitempty"`
	// Before and After are the fields that a plan changes. For a rule, Before is what it sees as old.
	Before versioning.Values `json:"before,omitempty"`
	After  versioning.Values `json:"after,omitempty"`
	Note   string            `json:"note,omitempty"`
	// Signal is the JSON that a rule sees by that name.
	Signal string `json:"signal,omitempty"`
	// Start are the start values of a case that a rule asks for.
	Start Input `json:"start,omitempty"`
}

func (p Payload) isEmpty() bool {
	return len(p.Values)+len(p.Before)+len(p.After)+len(p.Note)+len(p.Signal)+len(p.Start) == 0
}

// Fold applies the next event of the log. After an error the case is unusable.
func (c *Case) Fold(e Event) error {
	if _, begins := e.Fact.(*caseStarted); e.Seq != c.seq+1 || begins != (e.Seq == 1) {
		return fmt.Errorf("case %s: event %d (%s) cannot follow event %d", c.ID, e.Seq, e.Fact.Type(), c.seq)
	}
	if err := e.Fact.apply(c, e); err != nil {
		return fmt.Errorf("case %s: event %d (%s) does not fit the events before it: %v", c.ID, e.Seq, e.Fact.Type(), err) //nolint:errorlint // a refusal here is no fault of the caller
	}
	c.seq = e.Seq
	return nil
}

// As sets the stamp of the events that the next commands emit.
func (c *Case) As(stamp Stamp) *Case {
	c.stamp, c.chain = stamp, Chain{}
	return c
}

// For adds to the stamp the person for whom the actor speaks, and when it happened if that is known.
func (c *Case) For(person string, occurredAt time.Time) {
	if c.stamp.OnBehalfOf = person; !occurredAt.IsZero() {
		c.stamp.OccurredAt = occurredAt
	}
}

func (c *Case) emit(fact Fact, payload Payload) {
	if c.fault == nil {
		c.fault = c.refuseIfErased()
	}
	if c.fault != nil {
		return
	}
	hasRules := len(c.Process.Definition().Rules) > 0
	var before versioning.Values
	if hasRules && changesFields(fact) {
		before = c.documentFor(fact)
	}
	e := Event{Seq: c.seq + 1, Stamp: c.stamp, Fact: fact, Payload: payload}
	if c.emitted == nil {
		c.emitted = make([]Event, 0, 3) // as many as a commit usually has
	}
	if c.emitted, c.fault = append(c.emitted, e), c.Fold(e); hasRules && c.fault == nil {
		c.react(fact, before)
	}
}

// TakeEvents returns the events emitted since the last call. They are folded in
// already: if they are not stored, or there is an error, drop the case.
func (c *Case) TakeEvents() ([]Event, error) {
	events := c.emitted
	c.emitted = nil
	return events, c.fault
}

// Subject returns the number of the execution, incident or plan that an event
// of one of the types that webhooks tell of is about, or 0.
func (e Event) Subject() int {
	switch f := e.Fact.(type) {
	case *activityCommitted:
		return f.Execution
	case *incidentOpened:
		return f.Incident
	case *planApplied:
		return f.Plan
	default:
		return 0
	}
}
