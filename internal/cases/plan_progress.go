package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// PlanProgress is a plan with what led to it and what has come of it, all as of one moment.
type PlanProgress struct {
	Plan     Plan
	Incident IncidentSummary
	// Failed is the activity that aborted, or empty.
	Failed string
	// Compensations and Redone are by the execution of a row, once the plan is applied.
	Compensations map[int]*Compensation
	// Redone has the first redo that committed, or else the latest attempt.
	Redone map[int]Execution
}

// PlanProgress returns plan n with its progress.
func (s *Service) PlanProgress(ctx context.Context, actor accounts.Actor, id string, n int) (PlanProgress, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (PlanProgress, error) {
		plan, err := c.Plans.Get(n)
		if err != nil {
			return PlanProgress{}, err
		}
		in := c.Incidents.All[plan.Incident-1]
		progress := PlanProgress{Plan: showPlan(c, plan), Incident: summarizeIncident(c, in)}
		if number := progress.Incident.Execution; number != nil {
			if e := c.Executions[*number-1]; e.State == recovery.Aborted || e.Skipped {
				progress.Failed = e.Node()
			}
		}
		if plan.Status == casefile.Applied {
			progress.Redone = redoneFor(c, actor, plan)
			progress.Compensations = map[int]*Compensation{}
			for _, row := range plan.Undo {
				progress.Compensations[row.Execution] = showCompensation(c.Executions[row.Execution-1].Compensation)
			}
		}
		return progress, nil
	})
}

func redoneFor(c *casefile.Case, actor accounts.Actor, plan *casefile.Plan) map[int]Execution {
	redone := map[int]Execution{}
	owed := map[*casefile.Execution]int{} // the row for which a redo of each execution counts
	for _, row := range plan.Redo {
		owed[c.Executions[row.Execution-1]] = row.Execution
	}
	for _, e := range c.Executions {
		row, counts := owed[e.RedoOf]
		if !counts {
			continue
		}
		redone[row] = showExecution(c, actor, e)
		if e.State != recovery.Committed && e.State != recovery.Undone {
			owed[e] = row
		}
	}
	return redone
}
