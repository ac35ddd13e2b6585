package casefile

import (
	"slices"
	"sync"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Only this many of a plan's waiting redos are looked at after an event, so that a long plan makes no event slow.
const redosLookedAt = 32

// Course is what has come of an applied plan. Each part of it is settled once, by the event that decides
// it, and is then left alone. So a course that has finished is a record, whatever becomes of the case.
//
// Say that a retry fails again, and a second plan retries it with success. The first
// plan's redo has [FailedAgain], for good. Only the second plan's has been [Redone].
type Course struct {
	// Compensations are those that the plan asked for, by execution.
	Compensations map[int]*Compensation
	// Redos has one for each row of the plan's Redo.
	Redos []*Redo
	// Judgements has one for each row of its IfChanged. LateRedos are, by execution, for those that it was
	// the first to set aside and that control then undid. Their compensations are among the others.
	Judgements []*Judgement
	LateRedos  map[int]*Redo
	// Saved is what it has spared so far, against a rewind.
	Saved recovery.Saving
	// FinishedAt is zero until all of those are settled, and any engine has gone on.
	FinishedAt time.Time

	// waiting are the redos that had no fate when they were last looked at, and running those that had begun then or have since.
	waiting, running []*Redo
	// owed are the compensations from the first that is not settled.
	owed []*Compensation
	// unjudged are the judgements from the first that has no verdict.
	unjudged []*Judgement
}

// HasFinished reports whether nothing of the plan is left to happen.
func (course *Course) HasFinished() bool { return !course.FinishedAt.IsZero() }

// Fate is how a redo ended.
type Fate string

// The fates.
const (
	Redone       Fate = "redone"
	FailedAgain  Fate = "failed"
	CutShort     Fate = "cut_short"  // by a boundary event
	SentBackAnew Fate = "sent_back"  // a later plan interrupted it
	NotNeeded    Fate = "not_needed" // control went another way
	Abandoned    Fate = "abandoned"  // the case was cancelled
)

// Redo is the doing again of one execution.
type Redo struct {
	// Fate is empty until it is known.
	Fate Fate
	// Attempt is the execution that does it again or that met the fate, and otherwise nil.
	Attempt *Execution
	// By and At are of the event that settled it.
	By string
	At time.Time

	of     *Execution
	course *Course
}

// beginCourse follows the application of a plan.
func (c *Case) beginCourse(plan *Plan) {
	course := plan.Course
	for _, row := range plan.Undo {
		if row.Compensate {
			compensation := c.Executions[row.Execution-1].Compensation
			course.Compensations[row.Execution] = compensation
			course.owed = append(course.owed, compensation)
		}
	}
	for _, row := range plan.Redo {
		x := c.Executions[row.Execution-1]
		x.redo = &Redo{of: x, course: course}
		course.Redos = append(course.Redos, x.redo)
	}
	course.waiting = slices.Clone(course.Redos)
	for _, row := range plan.IfChanged {
		course.Judgements = append(course.Judgements, c.Executions[row.Execution-1].judgement)
	}
	for _, id := range plan.SetAside { // with those that are to stand within the approval
		if s := c.Run.Step(id); s.Kind == recovery.Execution {
			course.unjudged = append(course.unjudged, c.ExecutionOf(s).judgement)
		}
	}
	c.Plans.underWay = append(c.Plans.underWay, plan)
}

// addRedo is for an execution that was set aside and is undone, once any compensation of it is queued.
func (course *Course) addRedo(x *Execution) {
	if x.Compensation != nil {
		course.Compensations[x.Number] = x.Compensation
		course.owed = append(course.owed, x.Compensation)
	}
	if course.LateRedos == nil {
		course.LateRedos = map[int]*Redo{}
	}
	x.redo = &Redo{of: x, course: course}
	course.LateRedos[x.Number] = x.redo
	course.waiting = append(course.waiting, x.redo)
}

// takeOverRedo makes e the attempt at the redo, if any, for which the execution that it follows left its place.
func (e *Execution) takeOverRedo(earlier *Execution) {
	if r := earlier.redo; r != nil && r.Fate == "" {
		e.redo = r
		r.Attempt = e
		r.course.running = append(r.course.running, r)
	}
}

// followCourses settles what an event has decided. [Case.Fold] calls it after every event.
func (c *Case) followCourses(e Event) {
	c.Plans.noteChoosing(c, e)
	for _, plan := range c.Plans.underWay {
		course := plan.Course
		course.followAttempts(c, e)
		course.followControl(c, e)
		for len(course.owed) > 0 && course.owed[0].isSettled() {
			course.owed = course.owed[1:]
		}
		for len(course.unjudged) > 0 && course.unjudged[0].Verdict != Unjudged {
			course.unjudged = course.unjudged[1:]
		}
		if len(course.waiting)+len(course.owed)+len(course.unjudged) == 0 && !c.AwaitsEngine(plan) {
			course.FinishedAt = e.OccurredAt
		}
	}
	c.Plans.underWay = slices.DeleteFunc(c.Plans.underWay, func(p *Plan) bool { return p.Course.HasFinished() })
}

// AwaitsEngine reports whether an engine is yet to go on after a plan.
func (c *Case) AwaitsEngine(plan *Plan) bool {
	return c.Driver == Engine && c.Recovery != nil && c.Recovery.Plan == plan && !c.Recovery.Begun
}

// followAttempts settles the redos whose attempts have ended. Thousands may be running, so
// it looks at them all only after an event that may have ended several.
func (course *Course) followAttempts(c *Case, e Event) {
	switch f := e.Fact.(type) {
	case *IncidentOpened: // it follows each abort, and ends nothing
	case aboutOne:
		if x, err := c.Execution(f.execution()); err == nil && x.redo != nil && x.redo.course == course {
			x.redo.followAttempt(e)
		}
	default:
		course.running = slices.DeleteFunc(course.running, func(r *Redo) bool { return !r.followAttempt(e) })
	}
}

// followAttempt reports whether the redo is still running. After a release or an engine's retry, it waits again.
func (r *Redo) followAttempt(e Event) bool {
	if r.Fate != "" || r.Attempt == nil {
		return false
	}
	if fate := fateOf(r.Attempt, e); fate != "" {
		r.settle(fate, e)
	} else if !r.Attempt.InTrace() {
		r.Attempt = nil
	}
	return r.Fate == "" && r.Attempt != nil
}

func fateOf(x *Execution, e Event) Fate {
	abort, isAbort := e.Fact.(*ActivityAborted)
	switch {
	case x.Skipped, isAbort && abort.Execution == x.Number && !abort.WillRetry:
		return FailedAgain
	case x.SentBackBy != nil && x.SentBackBy.Remedy == recovery.Cancel:
		return Abandoned
	case x.SentBackBy != nil:
		return SentBackAnew
	case x.State != recovery.Committed:
		return ""
	case x.CommittedBy == "":
		return CutShort
	default:
		return Redone
	}
}

// followControl settles the redos that control can no longer come to.
func (course *Course) followControl(c *Case, e Event) {
	isCertain := sync.OnceValue(c.isControlCertain)
	var left []*Redo
	next := 0
	for ; next < len(course.waiting) && len(left) < redosLookedAt; next++ {
		switch r := course.waiting[next]; {
		case r.Fate != "":
		case c.Ending.Cancelled:
			r.settle(Abandoned, e)
		case c.Ending.Completed, r.Attempt == nil && !c.Run.MayComeTo(r.of.Step) && isCertain():
			r.settle(NotNeeded, e)
		default:
			left = append(left, r)
		}
	}
	course.waiting = course.waiting[next-len(left):]
	copy(course.waiting, left)
}

func (r *Redo) settle(fate Fate, e Event) {
	r.Fate = fate
	r.By = e.Person()
	r.At = e.OccurredAt
}

// isControlCertain is false while releasing a task could open again the branches
// that starting it closed, and between a cancel's plan and the end of the case.
func (c *Case) isControlCertain() bool {
	hasChosen := func(s *enact.Step) bool { return len(c.ExecutionOf(s).chose) > 0 }
	isCancelling := c.Plans.LastApplied.Remedy == recovery.Cancel
	return !c.Plans.choosing && !isCancelling && !slices.ContainsFunc(c.Run.Running(), hasChosen)
}

// noteChoosing marks the events between a person's choice and the start that it may belong to.
func (ps *Plans) noteChoosing(c *Case, e Event) {
	switch f := e.Fact.(type) {
	case *DecisionMade:
		ps.choosing = ps.choosing || (c.Driver == Server && c.Process.Node(f.Gateway).WaitsForChoice())
	case *ActivityStarted, *ActivityCommitted, *PlanApplied:
		ps.choosing = false
	}
}
