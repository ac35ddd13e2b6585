package casefile

import (
	"errors"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// PlanStatus is where a plan is in its life.
type PlanStatus string

// The statuses of a plan.
const (
	Proposed PlanStatus = "proposed"
	Applied  PlanStatus = "applied"
	Rejected PlanStatus = "rejected"
	Stale    PlanStatus = "stale"
)

// Plan is a remedy for an incident, worked out for one trace.
type Plan struct {
	planProposed
	Status PlanStatus
	// Fields are the corrected values, or the outputs of a skipped execution.
	Fields  versioning.Values
	Changes []versioning.Change
	// MeetsGuess says that it makes a guess, or was proposed while the case had one.
	MeetsGuess bool
	// ProposedIn is the number of the event.
	ProposedIn int

	ProposedBy, DecidedBy string
	ProposedAt, DecidedAt time.Time
	Note                  string
	// Overtaken says what happened to the trace after a stale plan was made.
	Overtaken []string

	appliedAt int // the number of the event
}

// PlanRow is what a plan does with one execution, and why.
type PlanRow struct {
	Execution int    `json:"execution"`
	Activity  string `json:"activity"`
	Reason    string `json:"reason"`

	Compensate   bool     `json:"compensate" doc:"Its effect is compensated."`
	Irreversible bool     `json:"irreversible" doc:"It makes the plan infeasible."`
	Conditional  bool     `json:"conditional" doc:"It comes again only if its branch does."`
	Interrupted  bool     `json:"interrupted" doc:"It is cancelled while it runs."`
	Pinned       bool     `json:"pinned" doc:"It is kept at the operator's wish."`
	Accepted     []string `json:"accepted,omitempty" doc:"Fields that a pinned execution read and that may change."`
}

// DroppedWrite is a write from outside any activity that a plan undoes for good.
type DroppedWrite struct {
	By     string   `json:"by" doc:"What made it."`
	Fields []string `json:"fields"`
}

// PlanRequest is a remedy as a caller asks for it.
type PlanRequest struct {
	Remedy recovery.Remedy
	Point  int // an execution, or 0
	Fields Input
	Keep   []int
	// Deadline is when a deferral must have been confirmed, or zero.
	Deadline time.Time
}

// Plan returns the plan with that number.
func (c *Case) Plan(n int) (*Plan, error) { return numbered(c.Plans, n, "plan") }

// Propose makes a plan for an incident and records it, for someone to approve.
func (c *Case) Propose(incident int, req PlanRequest) (*Plan, error) {
	fact, payload, err := c.draft(incident, req)
	if err != nil {
		return nil, err
	}
	fact.Number = len(c.Plans) + 1
	c.emit(fact, payload)
	return c.Plan(fact.Number)
}

// Preview makes a plan and records nothing. Its number is 0.
func (c *Case) Preview(incident int, req PlanRequest) (*Plan, error) {
	fact, payload, err := c.draft(incident, req)
	if err != nil {
		return nil, err
	}
	return fact.plan(payload), nil
}

func (c *Case) draft(incident int, req PlanRequest) (*planProposed, Payload, error) {
	in, request, err := c.checkPlanRequest(incident, req)
	if err != nil {
		return nil, Payload{}, err
	}
	plan, err := recovery.Propose(c.Run, in.Incident, request)
	if refusal, ok := errors.AsType[*recovery.Refusal](err); ok {
		err = problem.InField(problem.Code(refusal.Code), refusal.Field, "%s", refusal.Message)
	}
	if err != nil {
		return nil, Payload{}, err
	}

	fact := &planProposed{
		Incident: incident, Remedy: req.Remedy, Point: req.Point, Deadline: req.Deadline.UTC(), Feasible: plan.Feasible,
		Undo: planRows(plan.Undo), Redo: planRows(plan.Redo), Keep: planRows(plan.Keep), Interrupt: planRows(plan.Interrupt),
		Affected: stepIDs(plan.Affected), Refire: stepIDs(plan.Refire), Writers: map[string]int{},
	}
	for _, s := range plan.Dropped {
		fact.Dropped = append(fact.Dropped, DroppedWrite{s.Title(), s.Writes().Keys()})
	}
	for field, writer := range plan.Writers {
		fact.Writers[field] = writer.ID
	}
	payload := Payload{Values: request.Fields, Before: versioning.Values{}, After: versioning.Values{}}
	for _, change := range plan.Changes {
		payload.Before[change.Field], payload.After[change.Field] = change.Before, change.After
	}
	return fact, payload, nil
}

func (c *Case) checkPlanRequest(incident int, req PlanRequest) (*Incident, recovery.Request, error) {
	request := recovery.Request{Remedy: req.Remedy}
	in, err := c.Incident(incident)
	switch {
	case err != nil:
		return nil, request, err
	case c.cancelled && (!in.IsOpen() || req.Remedy != recovery.Retry):
		return nil, request, c.refuseIfCancelled()
	case !in.IsOpen():
		return nil, request, problem.New(problem.IncidentClosed, "Incident %d is already resolved.", incident)
	}

	var f faults
	step := func(n int, code problem.Code, field string) *process.Step {
		e, err := c.Execution(n)
		if err != nil {
			f.add(code, field, "%v", err)
			return nil
		}
		return e.Step
	}
	if req.Point != 0 {
		request.Point = step(req.Point, problem.InvalidRemedy, "point")
	}
	for _, n := range req.Keep {
		request.Keep = append(request.Keep, step(n, problem.CannotKeep, "keep"))
	}
	var writer *process.Activity
	if req.Remedy.Commits() && in.Step != nil {
		writer = c.Process.Activity(in.Step.Node())
	}
	request.Fields = c.values(req.Fields, writer, &f)
	c.requireValues(request.Fields, process.Activity{}, &f) // of those that are given
	if req.Remedy == recovery.Defer && writer != nil {
		c.guess(writer, request.Fields)
	}
	switch {
	case !req.Deadline.IsZero() && (req.Remedy != recovery.Defer || req.Deadline.UTC().Year() > 9999 || req.Deadline.UTC().Year() < 1):
		f.add(problem.InvalidRemedy, "deadline", "Only a deferral takes a deadline, which must be a time before the year 10000.")
	case f.err() == nil && writer != nil && len(request.Fields) > 0 && in.Step.State == process.Aborted:
		return in, request, c.checkEnsure(in.Step, request.Fields)
	}
	return in, request, f.err()
}

func planRows(rows []recovery.Row) []PlanRow {
	recorded := make([]PlanRow, len(rows))
	for i, r := range rows {
		recorded[i] = PlanRow{
			Execution: r.Execution.Number, Activity: r.Execution.Node(), Reason: r.Reason,
			Compensate: r.Compensate, Irreversible: r.Irreversible, Conditional: r.Conditional,
			Interrupted: r.Interrupted, Pinned: r.Pinned, Accepted: slices.Clip(r.Accepted),
		}
	}
	return recorded
}

type planProposed struct {
	Number   int             `json:"plan"`
	Incident int             `json:"incident"`
	Remedy   recovery.Remedy `json:"remedy"`
	Point    int             `json:"point,omitempty"`
	Deadline time.Time       `json:"deadline,omitzero"`
	Feasible bool            `json:"feasible"`
	Undo     []PlanRow       `json:"undo"`
	Redo     []PlanRow       `json:"redo"`
	Keep     []PlanRow       `json:"keep"`
	// Interrupt are the running executions that a cancel stops.
	Interrupt []PlanRow      `json:"interrupt,omitempty"`
	Dropped   []DroppedWrite `json:"dropped,omitempty"`
	// Affected are the steps that leave the trace, and Writers the step behind each corrected field.
	Affected []int          `json:"affected,omitempty"`
	Writers  map[string]int `json:"writers,omitempty"`
	// Refire are the kept steps whose rules set their fields again.
	Refire []int `json:"refire,omitempty"`
}

func (*planProposed) Type() string { return "plan.proposed" }

func (f *planProposed) plan(payload Payload) *Plan {
	return &Plan{planProposed: *f, Status: Proposed, Fields: payload.Values, Changes: versioning.Diff(payload.Before, payload.After)}
}

func (f *planProposed) apply(c *Case, e Event) error {
	in, err := c.Incident(f.Incident)
	if err != nil {
		return err
	}
	plan := f.plan(e.Payload)
	plan.ProposedBy, plan.ProposedAt, plan.ProposedIn = e.Actor, e.OccurredAt, e.Seq
	plan.MeetsGuess = f.Remedy == recovery.Defer || len(c.Run.Deferred()) > 0
	c.Plans, in.Plans = append(c.Plans, plan), append(in.Plans, plan)
	return nil
}
