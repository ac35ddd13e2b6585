package engine

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// isFromOldRun reports whether an end that was never announced belongs to the
// run that a plan has overtaken, and so may rest on undone values. Some engines
// carry on without saying that they have resumed, so work that is plainly
// the redo, or that read nothing which changed, is taken as new.
func (f *Follower) isFromOldRun(event Event, known *casefile.Execution) bool {
	r := f.c.Recovery
	switch {
	case f.c.Ending.Cancelled:
		return true
	case r == nil || r.Begun:
		return known == nil && f.isSlowSibling(event.Activity)
	case known != nil: // an abort that went through after all
		return known.SentBackBy != nil && (!known.SentBackBy.OnlyRetries() || known.Compensation != nil)
	case !f.canComeTo(event.Activity):
		return true
	case redoes(r, event.Activity):
		return !f.c.MayGoOn()
	}
	reads := event.Reads
	if a := f.c.Process.Activity(event.Activity); reads == nil && a != nil {
		reads = a.Reads
	}
	return slices.ContainsFunc(r.Changed, func(field string) bool { return reads == nil || slices.Contains(reads, field) })
}

// isSlowSibling reports whether an activity ends for the first time, at a place
// that the new run cannot have reached, while redo work is outstanding.
func (f *Follower) isSlowSibling(activity string) bool {
	r := f.c.LastReady
	if r == nil || f.c.Process.Activity(activity) == nil || redoes(r, activity) {
		return false
	}
	isOutstanding := func(row casefile.PlanRow) bool {
		return !row.Conditional && f.c.IsVacant(f.c.Executions[row.Execution-1])
	}
	return slices.ContainsFunc(r.Redo, isOutstanding) && !f.canComeTo(activity)
}

func redoes(r *casefile.Recovery, activity string) bool {
	return slices.ContainsFunc(r.Redo, func(row casefile.PlanRow) bool { return row.Activity == activity })
}

// recordOvertaken adds an execution of the old run that is first heard of now.
func (f *Follower) recordOvertaken(event Event) (*casefile.Execution, error) {
	about := casefile.About{Execution: len(f.c.Executions) + 1, Activity: event.Activity}
	f.c.Emit(&casefile.ActivityOvertaken{About: about, EngineID: event.Execution}, casefile.Payload{})
	return f.c.Execution(about.Execution)
}

// noticeRestart resumes the case if its engine is plainly running it again from the beginning without having said so.
func (f *Follower) noticeRestart(activity string) {
	if !f.c.MayGoOn() || f.c.Recovery.Begun || f.canComeTo(activity) {
		return
	}
	steps := f.c.Run.Steps()
	first := slices.IndexFunc(steps, func(s *enact.Step) bool { return s.Kind == recovery.Execution })
	if first >= 0 && steps[first].Node() == activity && steps[first].State == recovery.Committed {
		f.c.Emit(&caseResumed{f.c.Recovery.Plan.Number, ReplaysAll}, casefile.Payload{})
	}
}
