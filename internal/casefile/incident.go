package casefile

import (
	"math/big"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// The codes of the incidents that the server opens by itself.
const (
	codeNoFlow        = "backstitch.no_flow"
	codeEndlessLoop   = "backstitch.endless_loop"
	codeDeadlock      = "backstitch.deadlock"
	codeInputsChanged = "backstitch.inputs_changed"
	codeNotReached    = "backstitch.not_reached"
	codeCompensated   = "backstitch.compensated"
	codeRuleChain     = "backstitch.rule_chain"
	codeGuessedWrong  = "backstitch.guessed_wrong"
	codeOverdue       = "backstitch.overdue"
	codeRepeated      = "backstitch.repeated"
	codeLateCommit    = "backstitch.late_commit"
)

// Incident is something that went wrong. It halts its case until a plan resolves it.
type Incident struct {
	recovery.Incident
	Number       int
	Code, Reason string
	OpenedBy     string
	// Assignee is who had its execution when it opened.
	Assignee string
	OpenedAt time.Time
	// ResolvedAt is zero while it is open. ResolvedBy is nil if it needed no plan.
	ResolvedAt time.Time
	ResolvedBy *Plan
	// Problem is what it is compared by as a precedent, and Outcome how things went once it was resolved.
	Problem recovery.Problem
	Outcome Outcome
	// Provisional are the fields of its problem that rested on a guess when it opened.
	Provisional []string
	// Plans are those that were proposed for it.
	Plans []*Plan
}

// IsOpen reports whether the incident is yet to be resolved.
func (in *Incident) IsOpen() bool { return in.ResolvedAt.IsZero() }

// Incident returns the incident with that number.
func (c *Case) Incident(n int) (*Incident, error) { return numbered(c.Incidents, n, "incident") }

// Diagnose diagnoses an open incident from the trace as it is now. A resolved one has no diagnosis.
func (c *Case) Diagnose(in *Incident, beta *big.Rat) recovery.Diagnosis {
	if !in.IsOpen() {
		return recovery.Diagnosis{}
	}
	return recovery.Diagnose(c.Run, in.Incident, beta)
}

// Report is what someone says went wrong.
type Report struct {
	Reason, Code string
	Suspects     []string
	// EffectUnknown says of an abort that its effect may have taken place, as after a timeout.
	EffectUnknown bool
	// Blamed is, outside an abort, the execution that got the suspects wrong. It may be nil.
	Blamed *process.Step
}

func (c *Case) checkReport(r Report) error {
	var f faults
	checkNote("reason", r.Reason, "say what went wrong", &f)
	checkName("code", r.Code, &f)
	c.checkSuspects(r.Suspects, &f)
	return f.err()
}

// Abort ends an execution without outputs and opens an incident.
//
// An interrupted execution has no work left to abort, but it can still report
// that its effect is unknown. If that effect is compensable its compensation is
// queued, and the incident is resolved from the outset.
func (c *Case) Abort(n int, r Report) (*Incident, error) {
	e, err := c.Execution(n)
	late := err == nil && r.EffectUnknown && e.mayEndLate()
	if err == nil && !late {
		e, err = c.running(n)
	}
	if err == nil {
		err = c.checkReport(r)
	}
	if err != nil {
		return nil, err
	}
	return c.abort(e, r), c.fault
}

// abort returns nil only after a fault.
func (c *Case) abort(e *Execution, r Report) *Incident {
	opened := c.newIncident(e.Step, r.Code, r.Suspects)
	if e.State == process.Started {
		c.emit(&activityAborted{about: e.about(), EffectUnknown: r.EffectUnknown}, Payload{})
	} else {
		c.endLate(e, Payload{}, true)
		opened.Resolved = e.Activity().Effect != process.Irreversible
	}
	c.emit(opened, Payload{Note: r.Reason})
	in, _ := c.Incident(opened.Incident)
	return in
}

// Report opens an incident although nothing aborted, even on a completed case.
func (c *Case) Report(r Report) (*Incident, error) {
	if err := c.refuseIfCancelled(); err != nil {
		return nil, err
	}
	if err := c.checkReport(r); err != nil {
		return nil, err
	}
	return c.Incident(c.blame(r.Blamed, r.Code, r.Suspects, Payload{Note: r.Reason}))
}

// blame opens an incident on the result of a committed step, which may be nil, and returns its number.
func (c *Case) blame(step *process.Step, code string, suspects []string, payload Payload) int {
	opened := c.newIncident(nil, code, suspects)
	if step != nil {
		opened.Blamed = step.ID
	}
	c.emit(opened, payload)
	return opened.Incident
}

func (c *Case) openIncident(step *process.Step, code string, suspects []string, reason string) {
	c.emit(c.newIncident(step, code, suspects), Payload{Note: reason})
}

func (c *Case) newIncident(step *process.Step, code string, suspects []string) *incidentOpened {
	opened := &incidentOpened{Incident: len(c.Incidents) + 1, Code: code, Suspects: suspects}
	if step != nil {
		opened.Step = step.ID
	}
	return opened
}

// resolve resolves the open incidents that match.
func (c *Case) resolve(e Event, by *Plan, matches func(*Incident) bool) {
	for _, in := range c.Open {
		if matches(in) {
			in.ResolvedAt, in.ResolvedBy = e.OccurredAt, by
			if c.watch(in); in.Code == codeGuessedWrong && in.Blamed != nil {
				c.Run.SetProvisional(in.Blamed, false)
			}
		}
	}
	c.Open = slices.DeleteFunc(c.Open, func(in *Incident) bool { return !in.IsOpen() })
}

type activityAborted struct {
	about
	EffectUnknown bool `json:"effect_unknown,omitempty"`
	// WillRetry marks an engine's failed attempt. It opens no incident, so it has the code itself.
	WillRetry bool   `json:"will_retry,omitempty"`
	Code      string `json:"code,omitempty"`
}

func (*activityAborted) Type() string { return "activity.aborted" }

func (f *activityAborted) apply(c *Case, e Event) error {
	x, err := c.running(f.Execution)
	if err != nil {
		return err
	}
	c.Run.Abort(x.Step, f.EffectUnknown)
	x.EndedAt = e.OccurredAt
	if c.noteChange(x.Title() + " aborted"); !f.WillRetry {
		c.settleOutcomes(x.Node(), OutcomeAborted)
	}
	return nil
}

type incidentOpened struct {
	Incident int      `json:"incident"`
	Step     int      `json:"step,omitempty"`
	Code     string   `json:"code,omitempty"`
	Suspects []string `json:"suspects,omitempty"`
	// Blamed is the step whose result is in doubt.
	Blamed int `json:"blamed,omitempty"`
	// Resolved marks one that is only for the record.
	Resolved bool `json:"resolved,omitempty"`
}

func (*incidentOpened) Type() string { return "incident.opened" }

func (f *incidentOpened) apply(c *Case, e Event) error {
	in := &Incident{Number: len(c.Incidents) + 1, Code: f.Code, Reason: e.Payload.Note, OpenedBy: e.Actor, OpenedAt: e.OccurredAt}
	if in.Suspects = f.Suspects; f.Step != 0 {
		in.Step = c.Run.Step(f.Step)
	}
	if in.Step != nil && in.Step.Kind == process.Execution {
		in.Assignee = c.Executions[in.Step.Number-1].Assignee
	}
	if f.Blamed != 0 {
		in.Blamed, in.Actual = c.Run.Step(f.Blamed), e.Payload.Values
	}
	if in.Blamed != nil && in.Blamed.Kind == process.Execution && f.Code == codeOverdue {
		c.Executions[in.Blamed.Number-1].overdue = true
	}
	in.Problem = recovery.ProblemOf(c.Run, in.Incident, in.Code)
	in.Provisional = c.provisionalIn(in)
	c.Incidents, c.Open = append(c.Incidents, in), append(c.Open, in)
	c.resolve(e, nil, func(other *Incident) bool { return other == in && f.Resolved })
	return nil
}
