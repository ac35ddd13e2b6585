package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
)

// Course is a plan with what led to it and what has come of it, all as of one moment.
type Course struct {
	Plan     Plan
	Incident IncidentSummary
	// Failed is the activity that aborted, or empty.
	Failed string
	// Compensations and Redone are by the execution of a row, once the plan is applied.
	Compensations map[int]*Compensation
	// Redone has the first redo that committed, or else the latest attempt.
	Redone map[int]Execution
}

// Explore is [Service.Preview] for anyone who may read the case. It shows nothing that they could not work out.
func (s *Service) Explore(ctx context.Context, actor accounts.Actor, id string, incident int, req PlanRequest) (Plan, error) {
	return read(ctx, s, actor, id, withPlan(func(c *casefile.Case) (*casefile.Plan, error) {
		return c.Preview(incident, casefile.PlanRequest(req))
	}))
}

// Course returns plan n with its progress.
func (s *Service) Course(ctx context.Context, actor accounts.Actor, id string, n int) (Course, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (Course, error) {
		plan, err := c.Plan(n)
		if err != nil {
			return Course{}, err
		}
		in := c.Incidents[plan.Incident-1]
		course := Course{Plan: showPlan(c, plan), Incident: summarizeIncident(incidentRow(c, in))}
		if number := course.Incident.Execution; number != nil {
			if e := c.Executions[*number-1]; e.State == process.Aborted || e.Skipped {
				course.Failed = e.Node()
			}
		}
		if plan.Status == casefile.Applied {
			course.Compensations, course.Redone = map[int]*Compensation{}, redoneFor(c, actor, plan)
			for _, row := range plan.Undo {
				course.Compensations[row.Execution] = showCompensation(c.Executions[row.Execution-1].Compensation)
			}
		}
		return course, nil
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
		if redone[row] = showExecution(c, actor, e); e.State != process.Committed && e.State != process.Undone {
			owed[e] = row
		}
	}
	return redone
}
