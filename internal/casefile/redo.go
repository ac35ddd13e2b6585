package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// place is where an execution ran, so that one pass of a loop never takes over from another.
type place struct {
	activity string
	lap      process.Lap
}

// vacate notes that an execution has left its place, for another to take.
func (c *Case) vacate(e *Execution) {
	at := place{e.Node(), e.Lap()}
	c.vacant[at], e.vacatedAt = slices.Insert(c.vacant[at], 0, e), c.seq+1
}

// predecessor returns the execution whose place the activity's next one takes, or nil.
func (c *Case) predecessor(activity string) *Execution {
	if left := c.vacant[place{activity, c.Run.LapAt(activity)}]; len(left) > 0 {
		return left[0]
	}
	return nil
}

func (c *Case) takePlace(e, earlier *Execution) {
	at := place{earlier.Node(), earlier.Lap()}
	c.vacant[at] = slices.DeleteFunc(c.vacant[at], func(other *Execution) bool { return other == earlier })
	if e.effect == earlier.effect {
		earlier.retry = e
	}
	if e.RedoOf = earlier; earlier.State == process.Cancelled && earlier.SentBackBy == nil {
		e.RedoOf = earlier.RedoOf // a release is no attempt
	} else if earlier.SentBackBy == nil && earlier.Acted && !earlier.Compensated {
		c.Run.MarkActed(e.Step) // its engine retried it, and no plan has dealt with its effect
	}
}

// asksTheSame reports whether following e with these inputs asks for the same
// effect, and so keeps its key.
//
// An effect that is compensated, or may yet be, is not the same: a bank would
// answer with the payment that it refunds.
func (c *Case) asksTheSame(e *Execution, inputs versioning.Values) bool {
	plan := e.SentBackBy
	switch {
	case e.State == process.Undone, e.Compensated, e.Compensation != nil && e.Compensation.Result != Waived:
		return false
	case e.State == process.Cancelled && plan != nil && e.Activity().Effect != process.Irreversible:
		return false
	case len(versioning.Diff(e.Inputs, inputs)) == 0:
		return true
	default: // parallel work or a signal may change what the next attempt reads, but a plan may not
		return (plan == nil || (plan.Remedy == recovery.Retry && e.State == process.Aborted)) && !c.mendedSince(e.vacatedAt)
	}
}

// mendedSince reports whether a plan has undone or corrected anything after that event.
func (c *Case) mendedSince(seq int) bool {
	return slices.ContainsFunc(c.Plans, func(plan *Plan) bool {
		return plan.appliedAt > seq && (len(plan.Writers) > 0 || len(plan.Changes) > 0)
	})
}
