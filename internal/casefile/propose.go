package casefile

import (
	"errors"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// PlanRequest is a remedy as a caller asks for it.
type PlanRequest struct {
	Remedy recovery.Remedy
	Point  int // an execution, or 0
	Fields Input
	Keep   []int
	// Deadline is when a deferral must have been confirmed, or zero.
	Deadline time.Time
	// Replaces is an undecided plan of the same incident that this one is made from, or 0.
	Replaces int
	// GivenBy is who gave the values, if not the proposer. Suggestions are those that the case's batches have had.
	GivenBy     string
	Suggestions []Suggestion
	// AnyValues is for a preview: see [recovery.Request].
	AnyValues bool
}

// Propose makes a plan for an incident and records it, for someone to approve.
func (c *Case) Propose(incident int, req PlanRequest) (*Plan, error) {
	proposal, payload, err := c.draft(incident, req)
	if err != nil {
		return nil, err
	}
	proposal.Number = len(c.Plans.All) + 1
	proposal.Givers = c.giversOf(req, payload.Values)
	c.Emit(proposal, payload)
	return c.Plans.Get(proposal.Number)
}

// Preview makes a plan and records nothing. Its number is 0.
func (c *Case) Preview(incident int, req PlanRequest) (*Plan, error) {
	proposal, payload, err := c.draft(incident, req)
	if err != nil {
		return nil, err
	}
	return proposal.plan(payload), nil
}

func (c *Case) draft(incident int, req PlanRequest) (*Proposal, Payload, error) {
	in, err := c.Incidents.Get(incident)
	switch {
	case err != nil:
		return nil, Payload{}, err
	case c.Ending.Cancelled && (!in.IsOpen() || req.Remedy != recovery.Retry):
		return nil, Payload{}, c.RefuseIfCancelled()
	case !in.IsOpen():
		return nil, Payload{}, problem.New(problem.IncidentClosed, "Incident %d is already resolved.", incident)
	}
	if err := c.checkReplaceable(req.Replaces, in); err != nil {
		return nil, Payload{}, err
	}
	request, err := req.check(c, in)
	if err != nil {
		return nil, Payload{}, err
	}
	request.Unwritten = c.unwrittenBy(in, request.Fields)
	plan, err := recovery.Propose(c.Run.Trace(), in.record(), request)
	if refusal, refused := errors.AsType[*recovery.Refusal](err); refused {
		err = problem.InField(problem.Code(refusal.Code), refusal.Field, "%s", refusal.Message)
	}
	if err != nil {
		return nil, Payload{}, err
	}

	proposal := &Proposal{
		Incident: incident, Remedy: req.Remedy, Point: req.Point, Deadline: req.Deadline.UTC(), Feasible: plan.Feasible,
		Undo: planRows(plan.Undo), Redo: planRows(plan.Redo), Keep: planRows(plan.Keep),
		Interrupt: planRows(plan.Interrupt),
		Dropped:   outsideWrites(c.Run, plan.Dropped), Reworked: outsideWrites(c.Run, plan.Reworked),
		Affected: plan.Affected, Cleared: plan.Reworked, Writers: plan.Writers, SetAgain: plan.SetAgain,
		Stops: c.Run.OutsideWritesAfter(plan.Affected), Unwritten: request.Unwritten, Doubted: plan.Doubted,
		Replaces: req.Replaces,
	}
	payload := Payload{Values: request.Fields, Before: versioning.Values{}, After: versioning.Values{}}
	for _, change := range plan.Changes {
		payload.Before[change.Field] = change.Before
		payload.After[change.Field] = change.After
	}
	return proposal, payload, nil
}

func (c *Case) checkReplaceable(n int, in *Incident) error {
	if n == 0 {
		return nil
	}
	switch old, err := c.Plans.Get(n); {
	case err != nil || old.Incident != in.Number:
		return problem.InField(problem.InvalidRequest, "replaces",
			"Incident %d has no plan %d to replace.", in.Number, n)
	case !old.IsUndecided():
		return old.errClosed()
	default:
		return nil
	}
}

// check turns the request into one that names steps and has typed values.
func (req PlanRequest) check(c *Case, in *Incident) (recovery.Request, error) {
	request := recovery.Request{Remedy: req.Remedy, AnyValues: req.AnyValues}
	check := c.Checker()
	// Package recovery says the same of an execution that is in the trace, but has not committed.
	stepOf := func(n int, code problem.Code, field, rule string) int {
		e, err := c.Execution(n)
		switch {
		case err != nil:
			check.Add(code, field, "%v", err)
			return 0
		case !e.InTrace():
			check.Add(code, field, "Execution %d (%s) is %s. %s", n, e.Title(), e.State, rule)
		}
		return e.ID
	}
	if req.Point != 0 {
		request.Point = stepOf(req.Point, problem.InvalidRemedy, "point", "The point must be a committed execution.")
	}
	for _, n := range req.Keep {
		id := stepOf(n, problem.CannotKeep, "keep", "Only a committed execution can be kept.")
		request.Keep = append(request.Keep, id)
	}

	var writer *process.Activity
	if req.Remedy.Commits() && in.Step != nil {
		writer = c.Process.Activity(in.Step.Node())
	}
	request.Fields = check.Values(req.Fields, writer)
	check.required(request.Fields, nil)
	if req.Remedy == recovery.Defer && writer != nil {
		addProvisionalOutputs(request.Fields, writer, c.Process.Schema())
	}
	year := req.Deadline.UTC().Year()
	if !req.Deadline.IsZero() && (req.Remedy != recovery.Defer || year > 9999 || year < 1) {
		check.Add(problem.InvalidRemedy, "deadline",
			"Only a deferral takes a deadline, which must be a time before the year 10000.")
	}
	if err := check.Err(); err != nil {
		return request, err
	}
	if writer != nil && len(request.Fields) > 0 && in.Step.State == recovery.Aborted {
		return request, c.CheckEnsure(in.Step, request.Fields)
	}
	return request, nil
}

// addProvisionalOutputs completes the fields of a deferral with its activity's provisional ones.
func addProvisionalOutputs(given versioning.Values, a *process.Activity, schema *versioning.Schema) {
	for key, text := range a.Provisional {
		if _, isGiven := given[key]; !isGiven {
			field, _ := schema.Field(key)
			given[key], _ = field.Parse(text) // checked when the definition was compiled
		}
	}
}

func planRows(rows []recovery.Row) []PlanRow {
	recorded := make([]PlanRow, len(rows))
	for i, r := range rows {
		recorded[i] = PlanRow{
			Execution: r.Execution.Number, Activity: r.Execution.Place.Node, Reason: r.Reason,
			Compensate: r.Compensate, Irreversible: r.Irreversible, Conditional: r.Conditional,
			Interrupted: r.Interrupted, Pinned: r.Pinned, Accepted: slices.Clip(r.Accepted),
		}
	}
	return recorded
}

// outsideWrites leaves out a write that has no values to lose.
func outsideWrites(run *enact.Run, ids []int) (writes []OutsideWrite) {
	for _, id := range ids {
		if s := run.Step(id); len(s.MayWrite()) > 0 {
			writes = append(writes, OutsideWrite{By: s.Title(), Fields: s.MayWrite()})
		}
	}
	return writes
}

// Proposal records a new plan, with all that applying it needs. See [recovery.Plan].
type Proposal struct {
	Number    int             `json:"plan"`
	Incident  int             `json:"incident"`
	Remedy    recovery.Remedy `json:"remedy"`
	Point     int             `json:"point,omitempty"`
	Deadline  time.Time       `json:"deadline,omitzero"`
	Feasible  bool            `json:"feasible"`
	Undo      []PlanRow       `json:"undo"`
	Redo      []PlanRow       `json:"redo"`
	Keep      []PlanRow       `json:"keep"`
	Interrupt []PlanRow       `json:"interrupt,omitempty"`
	// Replaces is the plan that it was made from, and closes.
	Replaces int    `json:"replaces,omitempty"`
	Givers   Givers `json:"givers,omitempty"`
	// Dropped are undone for good, and Reworked are worked out again.
	Dropped  []OutsideWrite `json:"dropped,omitempty"`
	Reworked []OutsideWrite `json:"reworked,omitempty"`

	// These name steps. Affected leave the trace, and Cleared are the writes that are worked out again.
	Affected []int          `json:"affected,omitempty"`
	Cleared  []int          `json:"cleared,omitempty"`
	Writers  map[string]int `json:"writers,omitempty"`
	SetAgain []int          `json:"refire,omitempty"`
	// Stops are the kept writes from outside that must wait for redo work.
	Stops []int `json:"stops,omitempty"`
	// Unwritten are the corrected fields that were guessed, and that their execution turned out not to write.
	Unwritten []string `json:"unwritten,omitempty"`
	// Doubted are the bad fields that the rollback point writes.
	Doubted []string `json:"doubted,omitempty"`
}

// Type implements [Fact].
func (*Proposal) Type() string { return "plan.proposed" }

// Apply implements [Fact].
func (f *Proposal) Apply(c *Case, e Event) error {
	in, err := c.Incidents.Get(f.Incident)
	if err != nil {
		return err
	}
	plan := f.plan(e.Payload)
	plan.ProposedBy = e.Actor
	plan.ProposedAt = e.OccurredAt
	plan.ProposedIn = e.Seq
	plan.MeetsGuess = f.Remedy == recovery.Defer || len(c.Run.Deferred()) > 0
	plan.revision = c.Run.Revision()
	if in.IsAbort() && in.Step.Kind == recovery.Execution {
		plan.Failed = in.Step.Node()
	}
	if plan.Givers == nil {
		plan.Givers = c.inferGivers(e)
	}
	if f.Replaces != 0 {
		old, err := c.Plans.Get(f.Replaces)
		if err != nil {
			return err
		}
		old.decide(Replaced, e)
		old.ReplacedBy = f.Number
	}
	c.Plans.All = append(c.Plans.All, plan)
	in.Plans = append(in.Plans, plan)
	return nil
}

func (f *Proposal) plan(payload Payload) *Plan {
	changes := versioning.Diff(payload.Before, payload.After)
	return &Plan{Proposal: *f, Status: Proposed, Fields: payload.Values, Changes: changes}
}
