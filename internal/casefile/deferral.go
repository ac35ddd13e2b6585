package casefile

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Confirm gives a deferred execution its real outputs. If they are as guessed,
// nothing changes. Otherwise an incident opens, with a plan that corrects just the fields that differ.
func (c *Case) Confirm(n int, outputs Input) error {
	e, err := c.Execution(n)
	if err != nil {
		return err
	}
	if err := c.refuseIfCancelled(); err != nil {
		return err
	}
	if !slices.Contains(c.Unconfirmed(), e) {
		return problem.New(problem.NotProvisional, "%s (execution %d) is not waiting to be confirmed.", e.Title(), n)
	}
	values, err := c.outputsOf(e, outputs)
	if err != nil {
		return err
	}
	if err := c.confirm(e, values); err != nil {
		return err
	}
	c.advance()
	return nil
}

func (c *Case) confirm(e *Execution, values versioning.Values) error {
	actual := c.Run.EarlierValues(e.Step, values)
	maps.Copy(actual, values)
	doc := c.Run.Document()
	maps.DeleteFunc(actual, func(field string, v versioning.Value) bool {
		guess, guessed := e.Writes()[field]
		return guess.Equal(v) && (guessed || doc[field].IsNull())
	})

	c.emit(&activityConfirmed{e.about(), len(actual) == 0}, Payload{Values: values})
	if len(actual) > 0 {
		reason := fmt.Sprintf("%s has been confirmed, and its result is not the provisional one.", e.Title())
		incident := c.blame(e.Step, codeGuessedWrong, actual.Keys(), Payload{Values: actual, Note: reason})
		req := PlanRequest{Remedy: recovery.Correct, Fields: Input{}}
		for field, v := range actual {
			req.Fields[field], _ = v.MarshalJSON() // a value cannot fail to marshal
		}
		if _, err := c.Propose(incident, req); err != nil && problem.From(err) == nil { // if no correction will do, a person chooses
			return err
		}
	}
	return nil
}

// Unconfirmed returns the deferred executions whose real outputs have not come.
func (c *Case) Unconfirmed() (executions []*Execution) {
	for _, s := range c.Run.Deferred() {
		if e := c.Executions[s.Number-1]; e.Confirmed == nil && !c.cancelled {
			executions = append(executions, e)
		}
	}
	return executions
}

// Barred returns the irreversible activities that would be ready, but for a provisional value.
func (c *Case) Barred() (activities []string) {
	if len(c.Run.Deferred()) == 0 || c.Status() != Active {
		return nil
	}
	offers, _ := c.Run.Offers()
	guesswork := c.Run.Guesswork()
	for _, offer := range offers {
		if guesswork.Bars(offer.Activity) {
			activities = append(activities, offer.Activity)
		}
	}
	return activities
}

// guess completes the fields of a deferral with its activity's provisional ones.
func (c *Case) guess(a *process.Activity, given versioning.Values) {
	for key, text := range a.Provisional {
		if _, isGiven := given[key]; !isGiven {
			field, _ := c.Process.Schema().Field(key)
			given[key], _ = field.Parse(text) // checked when the definition was compiled
		}
	}
}

// nextDeadline returns the deferred execution that is first to be overdue, or nil.
func (c *Case) nextDeadline() (next *Execution) {
	for _, e := range c.Unconfirmed() {
		if !e.Deadline.IsZero() && !e.overdue && (next == nil || e.Deadline.Before(next.Deadline)) {
			next = e
		}
	}
	return next
}

func (c *Case) reportOverdue(now time.Time) {
	for e := c.nextDeadline(); e != nil && !e.Deadline.After(now) && c.fault == nil; e = c.nextDeadline() {
		c.blame(e.Step, codeOverdue, e.Outputs.Keys(), Payload{Note: fmt.Sprintf("%s was deferred, and has not been confirmed by its deadline.", e.Title())})
	}
}

type activityConfirmed struct {
	about
	AsGuessed bool `json:"as_guessed"`
}

func (*activityConfirmed) Type() string { return "activity.confirmed" }

func (f *activityConfirmed) apply(c *Case, e Event) error {
	x, err := c.Execution(f.Execution)
	if err != nil {
		return err
	}
	x.Confirmed, x.committedBy = versioning.Values{}, e.Actor
	maps.Copy(x.Confirmed, e.Payload.Values)
	c.noteChange(x.Title() + " was confirmed")
	c.resolve(e, nil, func(in *Incident) bool { return in.Blamed == x.Step && in.Code == codeOverdue })
	if f.AsGuessed { // else it stays provisional until its incident is resolved
		c.Run.SetProvisional(x.Step, false)
	}
	return nil
}

// completionDeferred notes that an engine has finished while a value is still provisional.
type completionDeferred struct{}

func (*completionDeferred) Type() string { return "completion.deferred" }

func (*completionDeferred) apply(c *Case, _ Event) error {
	c.finishing, c.recovery, c.finishedAfter = true, nil, len(c.Executions)
	return nil
}
