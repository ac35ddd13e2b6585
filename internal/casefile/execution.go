package casefile

import (
	"fmt"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Execution is one run of one activity, with what the case knows about it beyond its step.
type Execution struct {
	*enact.Step
	Assignee           string
	StartedAt, EndedAt time.Time
	// CommittedBy is who gave its outputs, which may be another than its assignee. It is empty if nobody did.
	CommittedBy string
	// EngineID is an engine's own id for it.
	EngineID string

	// RedoOf is the execution that this one does again, or nil.
	RedoOf *Execution
	// NextAttempt is the execution that took over its effect key, or nil.
	NextAttempt *Execution
	// SentBackBy is the plan that took it out of the trace, and SentBackFor that plan's reason.
	SentBackBy  *Plan
	SentBackFor string
	// Skipped marks one that aborted and that a plan counted as committed. SkippedBy is that plan.
	Skipped   bool
	SkippedBy *Plan
	// Confirmed are the real outputs of one that was deferred, once they have come.
	// They were due by Deadline, if that is set.
	Confirmed   versioning.Values
	ConfirmedBy string
	ConfirmedAt time.Time
	Deadline    time.Time
	// Failure is nil unless it counts as committed because its process went on from that.
	Failure *HandledFailure
	// HandledThrough is 0 unless its process went on from it and then failed of it after all.
	// The incidents up to that number were opened before, and so are not about the abort that now stands.
	HandledThrough int
	// GivenEffectKey is the key that an engine gave its effect, or that of an earlier attempt. It may be empty.
	GivenEffectKey string
	// Late are the outputs that came after it was interrupted or skipped. They are in no document.
	Late versioning.Values
	// Compensation is nil unless its effect has had to be undone.
	Compensation *Compensation

	call      *Call      // nil unless a child does its work
	record    *Record    // nil unless it ended under an earlier version
	effect    int        // the number of the first execution that had its effect key
	lastMarks marks      // as it started, or as a plan sent it back
	redo      *Redo      // that it is an attempt at or, once a plan has sent it back, that is owed for it
	judgement *Judgement // of the last time that it was set aside
	overdue   bool       // an incident has said that its deadline is past
	chose     []int      // the decisions that starting it made
	version   int        // of the document, if it made one
	request   int        // by which its parent is asked to clear its compensation, or 0
	vacatedAt int        // the event by which it left its place
}

// HandledFailure is how an execution ended whose process dealt with that itself.
type HandledFailure struct {
	Code     string `json:"code,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Boundary string `json:"boundary,omitempty" doc:"The boundary event by which control left it."`
}

// Execution returns the execution with that number.
func (c *Case) Execution(n int) (*Execution, error) { return numbered(c.Executions, n, "execution") }

// ExecutionOf returns the execution whose step that is.
func (c *Case) ExecutionOf(s *enact.Step) *Execution { return c.Executions[s.Number-1] }

// Standing returns the executions of an activity that are committed or set aside, in trace order.
func (c *Case) Standing(activity string) (executions []*Execution) {
	for _, s := range c.Run.Steps() {
		if s.Kind == recovery.Execution && s.State.HasCommitted() && s.Node() == activity {
			executions = append(executions, c.ExecutionOf(s))
		}
	}
	return executions
}

// Running returns an execution that is started, or says why it is not.
func (c *Case) Running(n int) (*Execution, error) {
	e, err := c.Execution(n)
	switch {
	case err != nil || e.State == recovery.Started:
		return e, err
	case c.Ending.Cancelled:
		return nil, c.RefuseIfCancelled()
	case e.State == recovery.Cancelled && e.SentBackBy != nil:
		return nil, problem.New(problem.NotStarted,
			"%s was cancelled by plan %d. %s", e.Title(), e.SentBackBy.Number, e.SentBackFor)
	case e.State == recovery.Cancelled && c.Driver == Server:
		return nil, problem.New(problem.NotStarted, "%s was released, and must be started again.", e.Title())
	default:
		return nil, problem.New(problem.NotStarted, "%s (execution %d) is already %s.", e.Title(), n, e.State)
	}
}

// RunningOf returns a started execution of the activity for an item, which may be empty, or nil.
func (c *Case) RunningOf(activity, item string) *Execution {
	if s := c.Run.RunningOf(activity, item); s != nil {
		return c.ExecutionOf(s)
	}
	return nil
}

// EffectKey names the effect of e to the outside world, so that a bank can tell
// a repeated request from a new one.
func (c *Case) EffectKey(e *Execution) string {
	if e.GivenEffectKey != "" {
		return e.GivenEffectKey
	}
	return fmt.Sprintf("%s-%d", c.ID, e.effect)
}

// Results returns the outputs that e reported, whether or not they were in time.
func (e *Execution) Results() versioning.Values {
	if e.Confirmed != nil {
		return e.Confirmed
	}
	if e.Late != nil {
		return e.Late
	}
	return e.Outputs
}

// MayEndLate reports whether e was interrupted, may have acted all the same, and has not said so yet.
func (e *Execution) MayEndLate() bool {
	return e.State == recovery.Cancelled && e.SentBackBy != nil && e.Acts() && e.Late == nil && e.call == nil
}

// Acts reports whether e has an effect, or undoes one.
func (e *Execution) Acts() bool { return e.Activity().HasEffect() || len(e.Compensates) > 0 }

// sendBack tells an execution that is about to leave the trace which plan takes it out, and why.
func (e *Execution) sendBack(plan *Plan, reason string, guesswork recovery.Guesswork, by Event) {
	e.lastMarks = e.marksIn(guesswork)
	e.SentBackBy = plan
	e.SentBackFor = reason
	if e.State == recovery.Started {
		e.EndedAt = by.OccurredAt
	}
}

// About says which execution an event is about. The activity and the item are there for those who read the log.
type About struct {
	Execution int    `json:"execution"`
	Activity  string `json:"activity"`
	Item      string `json:"item,omitempty"`
}

// aboutOne is any fact that embeds an [About]. It must end no other execution: see [Course.followAttempts].
type aboutOne interface{ execution() int }

func (a About) execution() int { return a.Execution }

// About names e in an event.
func (e *Execution) About() About { return About{e.Number, e.Node(), e.Item()} }

// TitleIn returns what people call the execution in a case.
func (a About) TitleIn(c *Case) string { return c.Process.TitleFor(a.Activity, a.Item) }
