package casefile

import (
	"fmt"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Execution is one run of one activity, with what the case knows about it beyond its step.
type Execution struct {
	*process.Step
	Assignee           string
	StartedAt, EndedAt time.Time
	// EngineID is an engine's own id for it.
	EngineID string

	// RedoOf is the execution that this one does again, or nil.
	RedoOf *Execution
	// SentBackBy is the plan that took it out of the trace, and SentBackFor that plan's reason.
	SentBackBy  *Plan
	SentBackFor string
	// Skipped marks one that aborted and that a plan counted as committed.
	Skipped bool
	// Confirmed are the real outputs of one that was deferred, once they have come. They were due by Deadline, if that is set.
	Confirmed versioning.Values
	Deadline  time.Time
	// Late are the outputs that came after it was interrupted or skipped. They are in no document.
	Late versioning.Values
	// Compensation is nil unless its effect has had to be undone.
	Compensation *Compensation

	effect      int        // the number of the first execution that had its effect key
	retry       *Execution // the next attempt at its effect
	lastFooting footing    // as it started, or as a plan sent it back
	committedBy string
	overdue     bool // an incident has said that its deadline is past
	announced   bool // an engine asked before it ran
	byEngine    bool // which reported its start
	replay      replayState
	chose       []int // the decisions that starting it made
	version     int   // of the document, if it made one
	vacatedAt   int   // the event by which it left its place

	reusedByName bool // it was skipped, and then handed over under its own EngineID
}

// Execution returns the execution with that number.
func (c *Case) Execution(n int) (*Execution, error) { return numbered(c.Executions, n, "execution") }

// EffectKey names the effect of e to the outside world, so that a bank can tell
// a repeated request from a new one.
func (c *Case) EffectKey(e *Execution) string { return fmt.Sprintf("%s-%d", c.ID, e.effect) }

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

// mayEndLate reports whether e was interrupted, may have acted all the same, and has not said so yet.
func (e *Execution) mayEndLate() bool {
	return e.State == process.Cancelled && e.SentBackBy != nil && e.acts() && e.Late == nil
}

// acts reports whether e has an effect, or undoes one.
func (e *Execution) acts() bool { return e.Activity().HasEffect() || e.Compensates != nil }

// leftOpen reports whether e ended without outputs, and has reported none since.
func (e *Execution) leftOpen() bool {
	return e.Late == nil && (e.State == process.Aborted || (e.State == process.Cancelled && e.Activity().HasEffect()))
}

// running returns an execution that is started.
func (c *Case) running(n int) (*Execution, error) {
	e, err := c.Execution(n)
	switch {
	case err != nil || e.State == process.Started:
		return e, err
	case c.cancelled:
		return nil, c.refuseIfCancelled()
	case e.State == process.Cancelled && e.SentBackBy != nil:
		return nil, problem.New(problem.NotStarted, "%s was cancelled by plan %d. %s", e.Title(), e.SentBackBy.Number, e.SentBackFor)
	case e.State == process.Cancelled && c.Driver == Server:
		return nil, problem.New(problem.NotStarted, "%s was released, and must be started again.", e.Title())
	default:
		return nil, problem.New(problem.NotStarted, "%s (execution %d) is already %s.", e.Title(), n, e.State)
	}
}

// about says which execution an event is about. The activity is there for those who read the log.
type about struct {
	Execution int    `json:"execution"`
	Activity  string `json:"activity"`
}

func (e *Execution) about() about { return about{e.Number, e.Node()} }
