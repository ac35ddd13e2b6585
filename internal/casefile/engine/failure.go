package engine

import (
	"cmp"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// goOnFrom records a failure that the process has handled, and takes the boundary event if the engine names one.
func (f *Follower) goOnFrom(e *casefile.Execution, event Event, reason string) Reply {
	f.c.Emit(&activityInterrupted{
		About: e.About(), Handled: true, Code: event.Code, Boundary: event.Boundary, EffectUnknown: event.EffectUnknown,
	}, casefile.Payload{Note: reason})
	f.c.Kept.Pass() // which judges any decision that is set aside there

	switch outcome := f.c.Process.OutcomeOf(e.Node()); {
	case event.Boundary == "" || outcome == nil: // a definition need not have its process's boundary events
	case outcome.Edge(event.Boundary) == nil || outcome.Edge(event.Boundary).To.Event != process.BoundaryEvent:
		if f.c.Process.Node(event.Boundary) == nil {
			f.deviations.note(e, "The definition has no boundary event %q.", event.Boundary)
		}
	case f.c.Run.RestsAt(outcome.Key) && !e.Floats() && !f.c.Kept.AwaitsPerson():
		f.c.RecordDecision(&casefile.DecisionMade{Gateway: outcome.Key, Flows: []string{event.Boundary}, Unexplained: true})
	}
	return Reply{Execution: e}
}

// commitFailed answers the commit of an execution that its process has already gone on from.
func (f *Follower) commitFailed(e *casefile.Execution, outputs versioning.Values) Reply {
	switch {
	case e.Late != nil:
		return Reply{Execution: e, Note: "That execution has already ended."}
	case !e.InTrace() && !e.Acted:
		return f.commitOvertaken(e, outputs)
	case e.InTrace():
		f.c.Emit(&casefile.ActivityEndedLate{About: e.About(), Skipped: true}, casefile.Payload{Values: outputs})
		f.deviations.note(e, "%s committed after its process had gone on without it.", e.Title())
	}
	return Reply{Execution: e, Note: "Its process had gone on without it, so nothing entered the document."}
}

// FailureOf returns how an execution failed that its process went on from, or nil.
func (f *Follower) FailureOf(e *casefile.Execution) *casefile.HandledFailure {
	if e.Failure == nil || e.Failure.Boundary != "" {
		return e.Failure
	}
	inferred := *e.Failure
	inferred.Boundary = f.c.Run.Reports().BoundaryTaken(e.Step)
	return &inferred
}

// failed opens an incident on an instance that has failed as a whole.
func (f *Follower) failed(event Event, reason string) (Reply, error) {
	c := f.c
	e := f.ids.find(event.Execution)
	isAboutIt := func(in *casefile.Incident) bool { return (e != nil && in.Step == e.Step) || (e == nil && in.EndedRun) }
	if i := slices.IndexFunc(c.Incidents.Open, isAboutIt); i >= 0 {
		in := c.Incidents.Open[i]
		if !in.EndedRun {
			c.Emit(&runEnded{e.About()}, casefile.Payload{})
		}
		return Reply{Execution: e, Incident: in, Note: "An incident is already open for that."}, nil
	}
	if r := c.Recovery; c.Ending.Cancelled || (r != nil && !r.Begun && !f.runs.isNew(event.Run)) {
		return Reply{Note: "It is the failure of a run that is not to go on anyway."}, nil
	}

	report := casefile.Report{
		Reason: cmp.Or(reason, "The engine gave no reason."), Code: event.Code, Suspects: f.normal(event.Suspects), EndedRun: true,
	}
	if e != nil && e.State == recovery.Started {
		report.EffectUnknown = true // since its own end has not come
		in, err := c.RecordAbort(e, report)
		return Reply{Execution: e, Incident: in}, err
	}
	opened := &casefile.IncidentOpened{Code: report.Code, Suspects: report.Suspects, EndedRun: true}
	switch {
	case e != nil && e.InTrace():
		opened.Step = e.ID
		opened.Suspects = c.Run.InRowOf(e.Step, report.Suspects)
		if e.Failed {
			opened.Code = cmp.Or(opened.Code, e.Failure.Code)
			c.Emit(&failureUnhandled{e.About()}, casefile.Payload{})
			c.Kept.Pass()
		}
	case event.Execution != "":
		f.deviations.note(nil, "The instance failed at the execution %q, which is not in its trace.", event.Execution)
	}
	in, err := c.Open(opened, casefile.Payload{Note: report.Reason})
	return Reply{Execution: e, Incident: in}, err
}

// activityInterrupted counts an execution as committed with no outputs, so that the decision after it has a cause.
// The payload's note is the engine's reason.
type activityInterrupted struct {
	casefile.About
	// Handled says that the engine has reported the failure, with the rest of these. If the
	// failure was only inferred, an execution that was still running may have acted.
	Handled       bool   `json:"handled,omitempty"`
	Code          string `json:"code,omitempty"`
	Boundary      string `json:"boundary,omitempty"`
	EffectUnknown bool   `json:"effect_unknown,omitempty"`
}

func (*activityInterrupted) Type() string { return "activity.interrupted" }

func (a *activityInterrupted) Apply(c *casefile.Case, e casefile.Event) error {
	x, err := c.Execution(a.Execution)
	if err != nil {
		return err
	}
	c.Resolve(e, nil, func(in *casefile.Incident) bool { return a.Handled && in.Step == x.Step && !in.EndedRun })
	c.Run.Reports().GoOnFrom(x.Step, x.Acted || a.EffectUnknown || (!a.Handled && x.State == recovery.Started))
	x.Failure = &casefile.HandledFailure{Code: a.Code, Reason: e.Payload.Note, Boundary: a.Boundary}
	x.EndedAt = e.OccurredAt
	return nil
}

func (a *activityInterrupted) Describe(c *casefile.Case) string {
	if a.Handled {
		return a.TitleIn(c) + " failed, and the process went on"
	}
	return a.TitleIn(c) + " was interrupted by a boundary event"
}

// failureUnhandled makes an abort of an execution that the process had gone on from, since the instance has failed of it.
type failureUnhandled struct{ casefile.About }

func (*failureUnhandled) Type() string { return "activity.unhandled" }

func (u *failureUnhandled) Apply(c *casefile.Case, _ casefile.Event) error {
	x, err := c.Execution(u.Execution)
	if err != nil {
		return err
	}
	c.Run.Reports().FailAfterAll(x.Step)
	x.Failure = nil
	x.HandledThrough = len(c.Incidents.All)
	return nil
}

func (u *failureUnhandled) Describe(c *casefile.Case) string {
	return "the instance failed of " + u.TitleIn(c)
}

// runEnded says that the instance has failed of an execution that has an open incident already.
type runEnded struct{ casefile.About }

func (*runEnded) Type() string { return "incident.ended_run" }

func (r *runEnded) Apply(c *casefile.Case, _ casefile.Event) error {
	x, err := c.Execution(r.Execution)
	if err != nil {
		return err
	}
	for _, in := range c.Incidents.Open {
		in.EndedRun = in.EndedRun || in.Step == x.Step
	}
	return nil
}

func (r *runEnded) Describe(c *casefile.Case) string { return "the instance failed of " + r.TitleIn(c) }
