package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// isFromOldRun reports whether an end that was never announced belongs to the
// run that a plan has overtaken, and so may rest on undone values. Some engines
// carry on without saying that they have resumed, so work that is plainly
// the redo, or that read nothing which changed, is taken as new.
func (c *Case) isFromOldRun(h Hook, known *Execution) bool {
	r := c.recovery
	switch {
	case c.cancelled:
		return true
	case r == nil || r.begun:
		return known == nil && c.isSlowSibling(h.Activity)
	case known != nil: // an abort that went through after all
		return known.SentBackBy != nil && (known.SentBackBy.Remedy != recovery.Retry || known.Compensation != nil)
	case !c.canComeTo(h.Activity):
		return true
	case r.redoes(h.Activity):
		return !c.mayGoOn()
	}
	reads := h.Reads
	if a := c.Process.Activity(h.Activity); reads == nil && a != nil {
		reads = a.Reads
	}
	return slices.ContainsFunc(r.changed, func(field string) bool { return reads == nil || slices.Contains(reads, field) })
}

// isSlowSibling reports whether an activity ends for the first time, at a place
// that the new run cannot have reached, while redo work is outstanding.
func (c *Case) isSlowSibling(activity string) bool {
	outstanding := func(row PlanRow) bool {
		e := c.Executions[row.Execution-1]
		return !row.Conditional && slices.Contains(c.vacant[place{e.Node(), e.Lap()}], e)
	}
	r := c.ready
	return r != nil && c.Process.Activity(activity) != nil && !r.redoes(activity) &&
		slices.ContainsFunc(r.redo, outstanding) && !c.canComeTo(activity)
}

func (c *Case) canComeTo(activity string) bool {
	_, found := c.Run.Route(activity, false)
	return found || c.nextReplay(activity) != nil || c.failedAttempt(activity) != nil
}

func (r *pendingRecovery) redoes(activity string) bool {
	return slices.ContainsFunc(r.redo, func(row PlanRow) bool { return row.Activity == activity })
}

// noticeRestart resumes the case if its engine is plainly running it again from the beginning without having said so.
func (c *Case) noticeRestart(activity string) {
	if r := c.recovery; r == nil || !c.mayGoOn() || r.begun || c.canComeTo(activity) {
		return
	}
	trace := c.Run.Trace()
	if i := slices.IndexFunc(trace, func(s *process.Step) bool { return s.Kind == process.Execution }); i >= 0 &&
		trace[i].Node() == activity && trace[i].State == process.Committed {
		c.emit(&caseResumed{c.recovery.plan.Number, ReplaysAll}, Payload{})
	}
}
