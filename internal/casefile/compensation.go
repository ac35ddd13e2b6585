package casefile

import (
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// Result is how the undoing of an effect stands.
type Result string

// The results. All but Pending can be reported.
const (
	Pending Result = "pending"
	Done    Result = "done"
	Failed  Result = "failed" // holds up the rest, until it is retried or waived
	Retry   Result = "retry"  // makes it pending again
	Waived  Result = "waived"
)

// Compensation is the undoing of one execution's effect.
type Compensation struct {
	Result Result
	// Attempt counts how often it has been asked for.
	Attempt int
	// By, At and Note are from the last report on it, or from when it was queued.
	By   string
	At   time.Time
	Note string
}

// Compensate records the result of the compensation that is due. Compensations
// run one at a time, so that effects are undone in the reverse of their order.
func (c *Case) Compensate(n int, result Result, note string) error {
	e, err := c.Execution(n)
	if err != nil {
		return err
	}
	var f faults
	switch result {
	case Done, Failed, Retry:
		checkNote("note", note, "", &f)
	case Waived:
		checkNote("note", note, "say why the effect may stay", &f)
	default:
		f.add(problem.InvalidRequest, "result", "The result must be done, failed, retry or waived.")
	}
	switch i := slices.Index(c.Queue, e); {
	case f.err() != nil:
		return f.err()
	case i > 0:
		return problem.New(problem.CompensationNotDue, "%s (execution %d) must be compensated first.", c.Queue[0].Title(), c.Queue[0].Number)
	case i < 0 && e.Compensation != nil:
		return problem.New(problem.CompensationNotDue, "The compensation of %s is already %s.", e.Title(), e.Compensation.Result)
	case i < 0:
		return problem.New(problem.CompensationNotDue, "No compensation of %s (execution %d) has been asked for.", e.Title(), n)
	}
	c.emit(&compensationReported{e.about(), result}, Payload{Note: note})
	c.advance()
	return nil
}

func (c *Case) queueCompensation(x *Execution, e Event) {
	x.Compensation = &Compensation{Result: Pending, Attempt: 1, By: e.Actor, At: e.OccurredAt}
	c.Queue = append(c.Queue, x)
}

type compensationReported struct {
	about
	Result Result `json:"result"`
}

func (*compensationReported) Type() string { return "compensation.reported" }

func (f *compensationReported) apply(c *Case, e Event) error {
	i := slices.IndexFunc(c.Queue, func(x *Execution) bool { return x.Number == f.Execution })
	if i < 0 {
		return problem.New(problem.CompensationNotDue, "execution %d is not waiting to be compensated", f.Execution)
	}
	compensation := c.Queue[i].Compensation
	compensation.Result, compensation.By, compensation.At, compensation.Note = f.Result, e.Actor, e.OccurredAt, e.Payload.Note
	switch f.Result {
	case Retry:
		compensation.Result = Pending
		compensation.Attempt++
	case Done, Waived:
		c.Queue = slices.Delete(c.Queue, i, i+1)
	default:
	}
	return nil
}
