package cases

import (
	"cmp"
	"context"
	"encoding/json"
	"math/big"
	"regexp"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// The statuses of an incident.
const (
	IncidentOpen     = store.IncidentOpen
	IncidentResolved = store.IncidentResolved
)

// IncidentSummary is an incident in a list.
type IncidentSummary struct {
	ID int `json:"id"`
	Ref
	Status     string     `json:"status" enum:"open,resolved"`
	Execution  *int       `json:"execution"`
	Activity   *string    `json:"activity"`
	Item       string     `json:"item,omitempty" doc:"The row or instance of its execution."`
	Code       string     `json:"code"`
	ByServer   bool       `json:"by_server" doc:"The server opened it by itself. Otherwise its code is a caller's, whatever it says."`
	Reason     string     `json:"reason" doc:"In a list, its first 500 characters."`
	OpenedAt   time.Time  `json:"opened_at"`
	ResolvedAt *time.Time `json:"resolved_at"`
}

// Incident is something that went wrong, with its diagnosis while it is open.
type Incident struct {
	IncidentSummary
	OpenedBy       string   `json:"opened_by"`
	Suspects       []string `json:"suspects"`
	Plans          []int    `json:"plans" doc:"The plans that were proposed for it."`
	ResolvedBy     *int     `json:"resolved_by" doc:"The plan that resolved it."`
	InstanceFailed bool     `json:"instance_failed,omitempty" doc:"The engine's instance has failed, so any plan but a cancel has it resume."`

	Changes []versioning.Change `json:"changes,omitempty" doc:"The inputs that came out otherwise for an irreversible execution that was set aside."`
	// Provisional names those of the values that it is compared by, as a precedent, that rested on a guess.
	Provisional []string `json:"-"`

	Advice       []Advice               `json:"advice" doc:"The remedies that suit it, best first. Empty if there is nothing to go on."`
	Beta         json.Number            `json:"beta"`
	Executions   int                    `json:"executions" doc:"How many executions the trace has."`
	BadFields    []recovery.BadField    `json:"bad_fields"`
	Candidates   []Candidate            `json:"candidates" doc:"Best first."`
	Alternatives []recovery.Alternative `json:"alternatives"`
}

// Candidate is a point to roll back to. It was ranked by exact figures, of which these are the nearest floats.
type Candidate struct {
	Execution         int     `json:"execution"`
	Activity          string  `json:"activity"`
	Item              string  `json:"item,omitempty"`
	Reparability      float64 `json:"reparability" doc:"The share of the bad fields that a rollback covers."`
	Reactivity        float64 `json:"reactivity" doc:"The share of the executions that it keeps."`
	Score             float64 `json:"score"`
	Feasible          bool    `json:"feasible"`
	RedoCount         int     `json:"redo_count"`
	CompensationCount int     `json:"compensation_count"`
	Distance          int     `json:"distance" doc:"How many candidates are later in the trace. Of equal scores, the lowest ranks first."`
}

// Report says what went wrong.
type Report struct {
	Reason   string   `json:"reason"`
	Code     string   `json:"code,omitempty" doc:"A code of your own. Dots make a hierarchy: network.timeout."`
	Suspects []string `json:"suspects,omitempty" doc:"Fields that are believed to be bad."`
}

// Failure says why an execution cannot be completed.
type Failure struct {
	Report
	EffectUnknown bool `json:"effect_unknown,omitempty" doc:"The effect may have taken place all the same, as after a timeout."`
}

// Abort ends an execution without outputs, and opens an incident.
func (s *Service) Abort(ctx context.Context, actor accounts.Actor, id string, n int, f Failure) (Incident, error) {
	return command(ctx, s, actor, accounts.DoTasks, id, func(c *casefile.Case) (Incident, error) {
		if err := requireOwnOrOperator(c, actor, n); err != nil {
			return Incident{}, err
		}
		in, err := c.Abort(n, casefile.Report{
			Reason: f.Reason, Code: f.Code, Suspects: f.Suspects, EffectUnknown: f.EffectUnknown,
		})
		if err != nil {
			return Incident{}, err
		}
		return s.advisedIncident(ctx, c, actor, in, "")
	})
}

// Report opens an incident although nothing aborted.
func (s *Service) Report(ctx context.Context, actor accounts.Actor, id string, r Report) (Incident, error) {
	return command(ctx, s, actor, accounts.Recover, id, func(c *casefile.Case) (Incident, error) {
		in, err := c.Report(casefile.Report{Reason: r.Reason, Code: r.Code, Suspects: r.Suspects})
		if err != nil {
			return Incident{}, err
		}
		return s.advisedIncident(ctx, c, actor, in, "")
	})
}

var betaPattern = regexp.MustCompile(`^(1000(\.0+)?|\d{1,3}(\.\d{1,30})?)$`)

// Incident returns an incident, with its candidates ranked for beta, or for the
// definition's if that is empty. It stores nothing.
func (s *Service) Incident(ctx context.Context, actor accounts.Actor, id string, n int, beta string) (Incident, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (Incident, error) {
		if beta != "" {
			v, err := versioning.Parse(versioning.Decimal, beta)
			if err != nil || !betaPattern.MatchString(v.String()) {
				return Incident{}, problem.InField(problem.InvalidRequest, "beta",
					"Beta must be a number from 0 to 1000, with at most 30 decimals, not “%.40s”.", beta)
			}
			beta = v.String()
		}
		in, err := c.Incidents.Get(n)
		if err != nil {
			return Incident{}, err
		}
		return s.advisedIncident(ctx, c, actor, in, json.Number(beta))
	})
}

// CaseIncidents lists a case's incidents, oldest first.
func (s *Service) CaseIncidents(
	ctx context.Context, actor accounts.Actor, id string, p lists.Paging,
) (lists.Page[IncidentSummary], error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (lists.Page[IncidentSummary], error) {
		return lists.Numbered(p, c.Incidents.All, func(in *casefile.Incident) IncidentSummary {
			return summarizeIncident(c, in)
		})
	})
}

// IncidentSummaryOf shows a row of the list of incidents.
func IncidentSummaryOf(row store.Incident) IncidentSummary {
	return IncidentSummary{
		ID: row.Number, Ref: RefOf(row.Ref), Status: row.Status,
		Execution: shape.Optional(row.Execution), Activity: shape.Optional(row.Activity), Item: row.Item,
		Code: row.Code, ByServer: row.ByServer, Reason: row.Reason, OpenedAt: row.OpenedAt.Time,
		ResolvedAt: shape.Optional(row.ResolvedAt.Time),
	}
}

func summarizeIncident(c *casefile.Case, in *casefile.Incident) IncidentSummary {
	return IncidentSummaryOf(projection.IncidentRow(c, in))
}

// advisedIncident is showIncident with the precedents that the store has. A minimal answer is what a worker gets.
func (s *Service) advisedIncident(
	ctx context.Context, c *casefile.Case, actor accounts.Actor, in *casefile.Incident, beta json.Number,
) (Incident, error) {
	if isMinimal(ctx) {
		return showIncident(ctx, c, accounts.Actor{Role: accounts.Worker}, in, beta, nil)
	}
	if !actor.May(accounts.ReadCases) {
		return showIncident(ctx, c, actor, in, beta, nil)
	}
	records, err := recordsFor(ctx, s.store, c, in)
	if err != nil {
		return Incident{}, err
	}
	return showIncident(ctx, c, actor, in, beta, records)
}

// showIncident leaves the diagnosis and the advice out for a worker, since they are about the whole case.
// Its only error is that of the context.
func showIncident(
	ctx context.Context, c *casefile.Case, actor accounts.Actor, in *casefile.Incident, beta json.Number, records []recovery.Record,
) (shown Incident, err error) {
	shown = Incident{
		IncidentSummary: summarizeIncident(c, in), OpenedBy: in.OpenedBy, Suspects: shape.List(in.Suspects),
		Plans: shape.Map(in.Plans, func(p *casefile.Plan) int { return p.Number }),
		Beta:  cmp.Or(beta, c.Process.Definition().Beta, "1"), Provisional: in.Provisional, InstanceFailed: in.EndedRun,
	}
	shown.Reason = in.Reason // whole, where a list has only its beginning
	if in.ResolvedBy != nil {
		shown.ResolvedBy = new(in.ResolvedBy.Number)
	}
	var diagnosis recovery.Diagnosis
	var advice []recovery.Advice
	if exact, ok := new(big.Rat).SetString(string(shown.Beta)); ok && actor.May(accounts.ReadCases) {
		shown.Changes = in.Schema.NestChanges(in.Changes)
		if diagnosis, err = in.Diagnose(ctx, c, exact); err != nil {
			return Incident{}, err
		}
		advice = c.Advise(in, diagnosis.Candidates, records)
	}
	shown.Advice = shape.Map(advice, showAdvice)
	shown.Executions = diagnosis.Executions
	shown.BadFields = shape.List(diagnosis.BadFields)
	shown.Alternatives = shape.List(diagnosis.Alternatives)
	shown.Candidates = shape.Map(diagnosis.Candidates, func(c recovery.Candidate) Candidate {
		return Candidate{
			Execution: c.Execution.Number, Activity: c.Execution.Place.Node, Item: c.Execution.Place.Item,
			Reparability: nearest(c.Reparability), Reactivity: nearest(c.Reactivity), Score: nearest(c.Score),
			Feasible: c.Feasible, RedoCount: c.Redo, CompensationCount: c.Compensations, Distance: c.Distance,
		}
	})
	return shown, nil
}

func nearest(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}
