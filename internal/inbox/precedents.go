package inbox

import (
	"context"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Precedent is a resolved incident: what was done, and whether it worked.
type Precedent struct {
	cases.Ref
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
	RetiredBy   string `json:"retired_by,omitempty"`
}

// NearPrecedent is a precedent as it compares with one incident.
type NearPrecedent struct {
	Precedent
	Distance    float64            `json:"distance"`
	Differences []Difference       `json:"differences" doc:"Largest first."`
	Reuse       *cases.PlanRequest `json:"reuse,omitempty" doc:"The request for the same plan in this case. A correction still needs its fields."`
}

// Difference is one respect in which a precedent is unlike an incident.
type Difference struct {
	Field     string           `json:"field" doc:"A field, or activity, or code."`
	Incident  versioning.Value `json:"incident"`
	Precedent versioning.Value `json:"precedent"`
	Distance  float64          `json:"distance"`
}

// Precedents lists the precedents of an incident's definition, nearest first, and newest first among equals.
func (s *Service) Precedents(
	ctx context.Context, actor accounts.Actor, id string, n int, p lists.Paging,
) (page lists.Page[NearPrecedent], err error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return page, err
	}
	definition, err := caselog.Read(ctx, s.log, id, func(c *casefile.Case) (string, error) {
		_, err := c.Incidents.Get(n)
		return c.Definition, err
	})
	if err != nil {
		return page, err
	}
	rows, err := s.store.Precedents.Latest(ctx, definition, cases.PrecedentsCompared)
	if err != nil {
		return page, err
	}
	rows = slices.DeleteFunc(rows, func(row store.Precedent) bool { return row.CaseID == id && row.Incident == n })
	return caselog.Read(ctx, s.log, id, func(c *casefile.Case) (lists.Page[NearPrecedent], error) {
		in := c.Incidents.All[n-1]
		ranked, err := nearestFirst(c, in, rows)
		if err != nil {
			return page, err
		}
		return lists.Numbered(p, ranked, func(near comparison) NearPrecedent {
			return NearPrecedent{
				Precedent:   showPrecedent(near.row),
				Distance:    finite(near.distance),
				Differences: shape.Map(near.differences, showDifference),
				Reuse:       reuse(c, in, near.row),
			}
		})
	})
}

// comparison is how far a precedent is from an incident.
type comparison struct {
	row         store.Precedent
	distance    *big.Rat
	differences []recovery.Difference
}

func nearestFirst(c *casefile.Case, in *casefile.Incident, rows []store.Precedent) ([]comparison, error) {
	all := make([]comparison, len(rows))
	for i, row := range rows {
		values, err := projection.DecodeValues(row.Values)
		if err != nil {
			return nil, err
		}
		theirs := recovery.Situation{Activity: row.Activity, Code: row.Code, Values: values}
		distance, differences := recovery.Distance(c.Process.Definition(), in.Situation, theirs)
		all[i] = comparison{row, distance, differences}
	}
	slices.SortStableFunc(all, func(a, b comparison) int { return a.distance.Cmp(b.distance) })
	return all, nil
}

func showDifference(d recovery.Difference) Difference {
	return Difference{d.Field, d.Ours, d.Theirs, finite(d.Distance)}
}

// finite returns the nearest float that JSON can hold.
func finite(r *big.Rat) float64 {
	nearest, _ := r.Float64()
	return min(nearest, math.MaxFloat64)
}

// reuse returns the request for a precedent's remedy and activity in this case, if it can be made.
func reuse(c *casefile.Case, in *casefile.Incident, p store.Precedent) *cases.PlanRequest {
	req := &cases.PlanRequest{Remedy: recovery.Remedy(p.Remedy)}
	if runs := c.Standing(p.PointActivity); req.Remedy == recovery.Rollback && len(runs) > 0 {
		req.Point = runs[len(runs)-1].Number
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

func (s *Service) precedent(
	ctx context.Context, actor accounts.Actor, need accounts.Permission, id string, n int,
) (none store.Precedent, err error) {
	if err := actor.Require(need); err != nil {
		return none, err
	}
	rows, err := s.store.Precedents.OfCase(ctx, id)
	if err != nil {
		return none, err
	}
	i := slices.IndexFunc(rows, func(p store.Precedent) bool { return p.Incident == n })
	if i < 0 {
		return none, problem.New(problem.NotFound, "This case has no resolved incident %d.", n)
	}
	return rows[i], nil
}

func showPrecedent(p store.Precedent) Precedent {
	return Precedent{
		Ref: cases.RefOf(p.Ref), Incident: p.Incident, Activity: p.Activity, Code: p.Code,
		Remedy: shape.Optional(recovery.Remedy(p.Remedy)), PointActivity: shape.Optional(p.PointActivity), Note: p.Note,
		Outcome: casefile.Outcome(p.Outcome), ResolvedAt: p.ResolvedAt.Time,
		Annotation: p.Annotation, AnnotatedBy: p.AnnotatedBy, Retired: !p.RetiredAt.IsZero(), RetiredBy: p.RetiredBy,
	}
}
