package cases

import (
	"context"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const (
	// Only a definition's latest precedents are compared, so that the cost has a bound.
	precedentsCompared = 2000
	maxAnnotationBytes = 4 << 10
)

// Precedent is a resolved incident: what was done, and whether it worked.
type Precedent struct {
	Ref
	Incident      int              `json:"incident"`
	Activity      string           `json:"activity"`
	Code          string           `json:"code"`
	Remedy        *recovery.Remedy `json:"remedy" doc:"Null if it was resolved without a plan."`
	PointActivity *string          `json:"point_activity"`
	Note          string           `json:"note" doc:"The note with which its plan was approved."`
	Outcome       casefile.Outcome `json:"outcome" enum:"pending,committed,aborted,completed,cancelled" doc:"committed: its activity committed afterwards."`
	ResolvedAt    time.Time        `json:"resolved_at"`

	Annotation  string `json:"annotation,omitempty"`
	AnnotatedBy string `json:"annotated_by,omitempty"`
	Retired     bool   `json:"retired"`
}

// NearPrecedent is a precedent as it compares with one incident.
type NearPrecedent struct {
	Precedent
	Distance    float64      `json:"distance"`
	Differences []Difference `json:"differences" doc:"Largest first."`
	Reuse       *PlanRequest `json:"reuse,omitempty" doc:"The request for the same plan in this case. A correction still needs its fields."`
}

// Difference is one respect in which a precedent is unlike an incident.
type Difference struct {
	Field     string           `json:"field" doc:"A field, or activity, or code."`
	Incident  versioning.Value `json:"incident"`
	Precedent versioning.Value `json:"precedent"`
	Distance  float64          `json:"distance"`
}

// Annotation changes what operators say of a precedent. What is left out stays as it is.
type Annotation struct {
	Annotation *string `json:"annotation,omitempty"`
	Retired    *bool   `json:"retired,omitempty" doc:"A retired precedent is offered no more."`
}

// Precedents lists the precedents of an incident's definition, nearest first, and newest first among equals.
func (s *Service) Precedents(ctx context.Context, actor accounts.Actor, id string, n int, p Paging) (page Page[NearPrecedent], err error) {
	definition, err := read(ctx, s, actor, id, func(c *casefile.Case) (string, error) {
		_, err := c.Incident(n)
		return c.Definition, err
	})
	if err != nil {
		return page, err
	}
	rows, err := s.store.Precedents.Latest(ctx, definition, precedentsCompared)
	if err != nil {
		return page, err
	}
	rows = slices.DeleteFunc(rows, func(row store.Precedent) bool { return row.CaseID == id && row.Incident == n })

	type compared struct {
		store.Precedent
		distance    *big.Rat
		differences []recovery.Difference
	}
	return inspect(ctx, s, id, func(c *casefile.Case) (Page[NearPrecedent], error) {
		in, all := c.Incidents[n-1], make([]compared, len(rows))
		for i, row := range rows {
			values, err := decodeTyped(row.Values)
			if err != nil {
				return page, err
			}
			all[i].Precedent = row
			all[i].distance, all[i].differences = recovery.Distance(c.Process.Definition(), in.Problem, recovery.Problem{Activity: row.Activity, Code: row.Code, Values: values})
		}
		slices.SortStableFunc(all, func(a, b compared) int { return a.distance.Cmp(b.distance) })
		return numberedPage(p, all, func(near compared) NearPrecedent {
			return NearPrecedent{showPrecedent(near.Precedent), finite(near.distance), mapped(near.differences, func(d recovery.Difference) Difference {
				return Difference{d.Field, d.Ours, d.Theirs, finite(d.Distance)}
			}), reuse(c, in, near.Precedent)}
		})
	})
}

func finite(r *big.Rat) float64 { return min(nearest(r), math.MaxFloat64) }

// reuse returns the request for a precedent's remedy and activity in this case, if it can be made.
func reuse(c *casefile.Case, in *casefile.Incident, p store.Precedent) *PlanRequest {
	req := &PlanRequest{Remedy: recovery.Remedy(p.Remedy)}
	if req.Remedy == recovery.Rollback {
		req.Point = c.LatestCommitted(p.PointActivity)
	}
	if !in.IsOpen() || req.Remedy == "" || (req.Remedy == recovery.Rollback && req.Point == 0) {
		return nil
	}
	return req
}

// Precedent returns the precedent that a resolved incident has set.
func (s *Service) Precedent(ctx context.Context, actor accounts.Actor, id string, n int) (Precedent, error) {
	row, err := s.precedent(ctx, actor, accounts.ReadCases, id, n)
	return showPrecedent(row), err
}

// Annotate changes a precedent's annotation, or retires it, or brings it back.
func (s *Service) Annotate(ctx context.Context, actor accounts.Actor, id string, n int, a Annotation) (Precedent, error) {
	row, err := s.precedent(ctx, actor, accounts.Recover, id, n)
	if err != nil {
		return Precedent{}, err
	}
	if a.Annotation != nil {
		if len(*a.Annotation) > maxAnnotationBytes || !isText(*a.Annotation) {
			return Precedent{}, problem.InField(problem.InvalidRequest, "annotation", "The annotation must be text of at most 4 KB.")
		}
		row.Annotation = *a.Annotation
	}
	if a.Retired != nil {
		if row.RetiredAt = (store.Time{}); *a.Retired {
			row.RetiredAt = s.now()
		}
	}
	row.AnnotatedBy = actor.Name
	return showPrecedent(row), s.store.Precedents.Annotate(ctx, row)
}

func (s *Service) precedent(ctx context.Context, actor accounts.Actor, need accounts.Permission, id string, n int) (none store.Precedent, err error) {
	if err := actor.Require(need); err != nil {
		return none, err
	}
	rows, err := s.store.Precedents.OfCase(ctx, id)
	if i := slices.IndexFunc(rows, func(p store.Precedent) bool { return p.Incident == n }); i >= 0 {
		return rows[i], err
	} else if err == nil {
		err = problem.New(problem.NotFound, "This case has no resolved incident %d.", n)
	}
	return none, err
}

func showPrecedent(p store.Precedent) Precedent {
	return Precedent{
		Ref: showRef(p.Ref), Incident: p.Incident, Activity: p.Activity, Code: p.Code,
		Remedy: optional(recovery.Remedy(p.Remedy)), PointActivity: optional(p.PointActivity), Note: p.Note,
		Outcome: casefile.Outcome(p.Outcome), ResolvedAt: p.ResolvedAt.Time,
		Annotation: p.Annotation, AnnotatedBy: p.AnnotatedBy, Retired: !p.RetiredAt.IsZero(),
	}
}

// precedentRows returns the rows of those incidents that are resolved. An erased case sets no precedent.
func precedentRows(c *casefile.Case, incidents []*casefile.Incident) (rows []store.Precedent) {
	for _, in := range incidents {
		if in.IsOpen() || c.IsErased() {
			continue
		}
		row := store.Precedent{
			Ref: refRow(c), Incident: in.Number, Activity: in.Problem.Activity, Code: in.Code, Values: encodeTyped(in.Problem.Values),
			Outcome: string(in.Outcome), ResolvedAt: store.At(in.ResolvedAt),
		}
		if plan := in.ResolvedBy; plan != nil {
			if row.Remedy, row.Note = string(plan.Remedy), storable(plan.Note); plan.Point != 0 {
				row.PointActivity = c.Executions[plan.Point-1].Node()
			}
		}
		rows = append(rows, row)
	}
	return rows
}
