package casefile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// ServerCode is the code of an incident that the server opens by itself.
// A caller may give an incident the same text, so ask [Incident.Is].
type ServerCode string

// The server's codes, which docs/recovery.md explains.
const (
	NoFlow        ServerCode = "backstitch.no_flow"
	EndlessLoop   ServerCode = "backstitch.endless_loop"
	UnsureRows    ServerCode = "backstitch.unsure_rows"
	Deadlock      ServerCode = "backstitch.deadlock"
	InputsChanged ServerCode = "backstitch.inputs_changed"
	NotReached    ServerCode = "backstitch.not_reached"
	Compensated   ServerCode = "backstitch.compensated"
	RuleChain     ServerCode = "backstitch.rule_chain"
	GuessedWrong  ServerCode = "backstitch.guessed_wrong"
	Overdue       ServerCode = "backstitch.overdue"
	Repeated      ServerCode = "backstitch.repeated"
	LateCommit    ServerCode = "backstitch.late_commit"
	EventRefused  ServerCode = "backstitch.event_refused"
	SourceChanged ServerCode = "backstitch.source_changed"
	SourceGone    ServerCode = "backstitch.source_gone"

	CallFailed       ServerCode = "backstitch.call_failed"
	ChildChanged     ServerCode = "backstitch.child_changed"
	ChildCompensates ServerCode = "backstitch.child_compensates"
	ChildGone        ServerCode = "backstitch.child_gone"
	ParentChanged    ServerCode = "backstitch.parent_changed"
	ParentCancelled  ServerCode = "backstitch.parent_cancelled"
)

// Incident is something that went wrong. It halts its case until a plan resolves it.
type Incident struct {
	Number int
	// Step, Suspects, Blamed, Actual and Undermined are as in [recovery.Incident]. The steps may be nil.
	Step       *enact.Step
	Suspects   []string
	Blamed     *enact.Step
	Actual     versioning.Values
	Undermined []*enact.Step
	// Unwritten are those among Actual that Blamed turns out not to write, so that they have their earlier values.
	Unwritten []string
	// Changes are those of the inputs of an irreversible execution that had been set aside.
	Changes []versioning.Change
	// Schema is that of the changes: the document's when it opened.
	Schema *versioning.Schema

	Code, Reason string
	// ByServer says that the server opened it by itself, so that its code is a [ServerCode].
	ByServer bool
	// EndedRun says that the engine's instance has failed as a whole, so that any plan has it run again.
	EndedRun bool
	OpenedBy string
	// Assignee is who had its execution when it opened.
	Assignee string
	OpenedAt time.Time
	// ResolvedAt is zero while it is open. ResolvedBy is nil if it needed no plan.
	ResolvedAt time.Time
	ResolvedBy *Plan
	// Situation is what it is compared by as a precedent, and Outcome how things went once it was resolved.
	Situation recovery.Situation
	Outcome   Outcome
	// Provisional are the fields of its situation that rested on a guess when it opened.
	Provisional []string
	// Plans are those that were proposed for it.
	Plans []*Plan
}

// IsOpen reports whether the incident is yet to be resolved.
func (in *Incident) IsOpen() bool { return in.ResolvedAt.IsZero() }

// AwaitsApproval reports whether one of its plans can be approved.
func (in *Incident) AwaitsApproval() bool {
	return slices.ContainsFunc(in.Plans, func(p *Plan) bool { return p.Status == Proposed })
}

// Is reports whether the server itself opened the incident with that code.
func (in *Incident) Is(code ServerCode) bool { return in.ByServer && in.Code == string(code) }

// IsAbort reports whether the incident is about an aborted step that the trace still has.
func (in *Incident) IsAbort() bool {
	return in.Step != nil && in.Step.State == recovery.Aborted && in.Step.InTrace()
}

// about returns the step whose undoing puts an end to the incident, or nil.
func (in *Incident) about() *enact.Step {
	if len(in.Undermined) > 0 { // another opens if any of the rest still stand
		return in.Undermined[0]
	}
	return cmp.Or(in.Step, in.Blamed)
}

func (in *Incident) record() recovery.Incident {
	var undermined []int
	for _, s := range in.Undermined {
		undermined = append(undermined, s.ID)
	}
	return recovery.Incident{
		Step: idOf(in.Step), Suspects: in.Suspects, Blamed: idOf(in.Blamed), Actual: in.Actual, EndedRun: in.EndedRun,
		BlamesStart: in.blamesStart(), MayStand: in.Is(SourceChanged), Undermined: undermined,
	}
}

// blamesStart reports whether the incident is that the case should have had other start values.
func (in *Incident) blamesStart() bool {
	return in.Is(ParentChanged) || (in.Is(SourceChanged) && in.Blamed == nil && len(in.Suspects) > 0)
}

// describeSituation takes the inputs of the incident's step, or else its
// suspects, and the fields that the definition compares by.
func (in *Incident) describeSituation(c *Case) {
	schema, guesswork := c.Process.Schema(), c.Run.Guesses().Guesswork()
	compared := slices.Sorted(maps.Keys(c.Process.Definition().Similarity))
	provisional := guesswork.Fields
	in.Situation = recovery.Situation{Code: in.Code}
	if in.Step == nil {
		in.Situation.Values = c.Run.Document().Part(slices.Concat(compared, in.Suspects))
	} else {
		in.Situation.Activity = in.Step.Node()
		in.Situation.Values = c.Run.Document().Part(compared)
		in.Situation.Values.Write(in.Step.Inputs)
		provisional = ProvisionalAsRead(provisional, in.Step.Inputs, guesswork.Inputs[in.Step.ID])
	}
	for _, key := range in.Situation.Values.Keys() { // another case's line 7 is nothing like this one's
		if p, isOfTable := schema.Path(key); isOfTable {
			if isOwn := in.Step != nil && p.IsCell() && p.Row == in.Step.Row(); isOwn && !p.IsRowKey() {
				in.Situation.Values[schema.Column(key)] = in.Situation.Values[key]
			}
			delete(in.Situation.Values, key)
		}
	}
	in.Provisional = withValues(provisional, in.Situation.Values)
}

func idOf(s *enact.Step) int {
	if s == nil {
		return 0
	}
	return s.ID
}

// Diagnose diagnoses an open incident from the trace as it is now. A resolved one has no diagnosis.
func (c *Case) Diagnose(in *Incident, beta *big.Rat) recovery.Diagnosis {
	if !in.IsOpen() {
		return recovery.Diagnosis{}
	}
	return recovery.Diagnose(c.Run.Trace(), in.record(), beta)
}

// Diagnose is [Case.Diagnose] for someone who may give up. Its only error is that of the context.
func (in *Incident) Diagnose(ctx context.Context, c *Case, beta *big.Rat) (recovery.Diagnosis, error) {
	if !in.IsOpen() {
		return recovery.Diagnosis{}, nil
	}
	return recovery.DiagnoseContext(ctx, c.Run.Trace(), in.record(), beta)
}

// Report is what someone says went wrong.
type Report struct {
	Reason, Code string
	Suspects     []string
	// EffectUnknown says of an abort that its effect may have taken place, as after a timeout.
	EffectUnknown bool
	// EndedRun is as in an [Incident].
	EndedRun bool
	// Blamed is, outside an abort, the execution that got the suspects wrong. It may be nil.
	Blamed *enact.Step
}

// Report opens an incident although nothing aborted, even on a completed case.
func (c *Case) Report(r Report) (*Incident, error) {
	if err := c.RefuseIfCancelled(); err != nil {
		return nil, err
	}
	suspects, err := c.Checker().report(r)
	if err != nil {
		return nil, err
	}
	return c.Open(&IncidentOpened{Code: r.Code, Suspects: suspects, Blamed: idOf(r.Blamed)}, Payload{Note: r.Reason})
}

// Finding is what the server itself finds to be wrong. Its fields are those of an [Incident].
type Finding struct {
	Code         ServerCode
	Reason       string
	Step, Blamed *enact.Step
	Suspects     []string
	Actual       versioning.Values
	Unwritten    []string
	Changes      []versioning.Change
	Undermined   []int
}

// Raise opens an incident on each finding, and returns the last. That is nil if the log has an error.
func (c *Case) Raise(findings ...Finding) (last *Incident) {
	for _, f := range findings {
		opened := &IncidentOpened{
			Step: idOf(f.Step), Code: string(f.Code), ByServer: true, Suspects: f.Suspects, Blamed: idOf(f.Blamed), Undermined: f.Undermined,
			Unwritten: f.Unwritten,
		}
		payload := payloadOf(f.Changes)
		payload.Values = f.Actual
		payload.Note = f.Reason
		last, _ = c.Open(opened, payload) // the log keeps the error
	}
	return last
}

// Open emits the opening of an incident, and gives it its number.
func (c *Case) Open(opened *IncidentOpened, payload Payload) (*Incident, error) {
	opened.Incident = len(c.Incidents.All) + 1
	c.Emit(opened, payload)
	if c.Log.err != nil {
		return nil, c.Log.err
	}
	return c.Incidents.Get(opened.Incident)
}

// Resolve resolves the open incidents that match. by is nil if it took no plan. It is for facts as they are applied.
func (c *Case) Resolve(e Event, by *Plan, matches func(*Incident) bool) {
	for _, in := range c.Incidents.Open {
		if !matches(in) {
			continue
		}
		in.ResolvedAt = e.OccurredAt
		in.ResolvedBy = by
		if by != nil {
			by.Resolved = append(by.Resolved, in)
		}
		c.Incidents.Stirs = append(c.Incidents.Stirs, in)
		c.Incidents.watch(in, c.Ending)
		if in.Is(GuessedWrong) && in.Blamed != nil {
			c.Run.Guesses().SetProvisional(in.Blamed, false)
		}
	}
	c.Incidents.Open = slices.DeleteFunc(c.Incidents.Open, func(in *Incident) bool { return !in.IsOpen() })
}

// IncidentOpened records a new incident, with its reason as the payload's note.
type IncidentOpened struct {
	Incident int      `json:"incident"`
	Step     int      `json:"step,omitempty"`
	Code     string   `json:"code,omitempty"`
	ByServer bool     `json:"by_server,omitempty"`
	Suspects []string `json:"suspects,omitempty"`
	// Blamed is the step whose result is in doubt.
	Blamed   int  `json:"blamed,omitempty"`
	EndedRun bool `json:"ended_run,omitempty"`
	// Undermined are the steps that were built on an effect which a child is about to compensate.
	Undermined []int `json:"undermined,omitempty"`
	// Unwritten is as in an [Incident].
	Unwritten []string `json:"unwritten,omitempty"`
	// Resolved marks one that is only for the record.
	Resolved bool `json:"resolved,omitempty"`
}

// Type implements [Fact].
func (*IncidentOpened) Type() string { return "incident.opened" }

// Apply implements [Fact].
func (f *IncidentOpened) Apply(c *Case, e Event) (err error) {
	if f.Incident != len(c.Incidents.All)+1 {
		return fmt.Errorf("incident %d is not the next", f.Incident)
	}
	in := &Incident{
		Number: f.Incident, Suspects: f.Suspects, Unwritten: f.Unwritten, Code: f.Code, Reason: e.Payload.Note,
		ByServer: f.ByServer, EndedRun: f.EndedRun, OpenedBy: e.Actor, OpenedAt: e.OccurredAt, Schema: c.Process.Schema(),
	}
	if in.Undermined, err = c.Run.StepsWith(f.Undermined); err != nil {
		return err
	}
	if f.Step != 0 {
		in.Step = c.Run.Step(f.Step)
		in.Changes = e.Payload.changes()
	}
	if f.Blamed != 0 {
		in.Blamed = c.Run.Step(f.Blamed)
	}
	if f.Blamed != 0 || in.blamesStart() {
		in.Actual = e.Payload.Values
	}
	if in.Step != nil && in.Step.Kind == recovery.Execution {
		in.Assignee = c.ExecutionOf(in.Step).Assignee
	}
	if in.Is(Overdue) && in.Blamed != nil && in.Blamed.Kind == recovery.Execution {
		c.ExecutionOf(in.Blamed).overdue = true
	}
	in.describeSituation(c)
	c.Incidents.All = append(c.Incidents.All, in)
	c.Incidents.Open = append(c.Incidents.Open, in)
	c.Incidents.Stirs = append(c.Incidents.Stirs, in)
	if f.Resolved {
		c.Resolve(e, nil, func(other *Incident) bool { return other == in })
	}
	return nil
}
