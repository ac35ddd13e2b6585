package cases

import (
	"context"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// PlanProgress is a plan with what led to it and what has come of it, all as of one moment.
// Once the plan is finished, rejected or replaced, only an erasure changes any of it.
type PlanProgress struct {
	Plan Plan
	// Cause is the reason of its incident, and Failed the activity that aborted, or empty.
	Cause, Failed string
	// FailedItem is the row or instance for which it aborted.
	FailedItem string
	// MayApprove says that neither the caller's role nor four eyes keep them from approving it.
	MayApprove bool

	// The rest is empty until the plan is applied. Compensations are by execution, and Redos as the rows of Plan.Redo.
	Compensations map[int]*Compensation
	Redos         []Redo
	// LateRedos are, by execution, those of the rows of Plan.IfChanged that this plan set aside and control undid.
	LateRedos map[int]Redo
	// UndoneBy has, for each of those rows that is undone, the plan that answers for its compensation and its redo.
	UndoneBy     map[int]int
	Saved        recovery.Saving
	AwaitsEngine bool
	FinishedAt   *time.Time
}

// Redo is how far the doing again of one execution has come.
type Redo struct {
	// Fate is empty until it is over.
	Fate casefile.Fate
	// Attempt is the execution that does it, or 0. LaterPlan is the plan that interrupted that, or 0.
	Attempt, LaterPlan int
	// By and At are of the event that settled it, or else of the start of the attempt.
	By string
	At time.Time
}

// PlanProgress returns plan n with its progress.
func (s *Service) PlanProgress(ctx context.Context, actor accounts.Actor, id string, n int) (PlanProgress, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (PlanProgress, error) {
		plan, err := c.Plans.Get(n)
		if err != nil {
			return PlanProgress{}, err
		}
		progress := PlanProgress{
			Plan: PlanOf(c, plan), Cause: c.Incidents.All[plan.Incident-1].Reason, Failed: plan.Failed,
			MayApprove: MayApprove(c, plan, actor),
		}
		if plan.Failed != "" {
			progress.FailedItem = c.Incidents.All[plan.Incident-1].Step.Item()
		}
		if course := plan.Course; course != nil {
			progress.Redos = shape.Map(course.Redos, showRedo)
			progress.AwaitsEngine = c.AwaitsEngine(plan) && c.IsReadyToResume()
			progress.FinishedAt = shape.Optional(course.FinishedAt)
			progress.Saved = course.Saved
			progress.LateRedos = map[int]Redo{}
			for execution, redo := range course.LateRedos {
				progress.LateRedos[execution] = showRedo(redo)
			}
			progress.UndoneBy = undoneBy(c, plan)
			progress.Compensations = map[int]*Compensation{}
			for execution, compensation := range course.Compensations {
				progress.Compensations[execution] = showCompensation(compensation)
			}
		}
		return progress, nil
	})
}

func undoneBy(c *casefile.Case, plan *casefile.Plan) map[int]int {
	plans := map[int]int{}
	for i, row := range plan.IfChanged {
		if plan.Course.Judgements[i].Verdict == casefile.Undone {
			plans[row.Execution] = c.Executions[row.Execution-1].SentBackBy.Number
		}
	}
	return plans
}

// MayApprove reports whether a plan awaits an approval that the actor may give.
func MayApprove(c *casefile.Case, plan *casefile.Plan, actor accounts.Actor) bool {
	return plan.Status == casefile.Proposed && actor.May(accounts.Recover) && c.CheckFourEyes(plan, actor.Name) == nil
}

func showRedo(r *casefile.Redo) Redo {
	shown := Redo{Fate: r.Fate, By: r.By, At: r.At}
	if r.Attempt == nil {
		return shown
	}
	shown.Attempt = r.Attempt.Number
	switch r.Fate {
	case "":
		shown.By, shown.At = r.Attempt.Assignee, r.Attempt.StartedAt
	case casefile.SentBackAnew:
		shown.LaterPlan = r.Attempt.SentBackBy.Number
	default:
	}
	return shown
}
