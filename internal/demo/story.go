package demo

import (
	"context"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

var operator = accounts.Actor{Name: "operations", Role: accounts.Operator}

// story plays one case in the past. After its first error it does nothing.
type story struct {
	cases *cases.Service
	clock *time.Time
	// worker does its tasks.
	worker   accounts.Actor
	id       string
	incident int // the latest
	err      error
}

func (s *story) wait(minutes int) { *s.clock = s.clock.Add(time.Duration(minutes) * time.Minute) }

func (s *story) start(ctx context.Context, req cases.NewCase) {
	var c cases.Case
	c, s.err = s.cases.StartCase(ctx, s.worker, req)
	s.id = c.ID
}

func (s *story) commit(ctx context.Context, activity, outputs string) {
	s.commitFor(ctx, activity, "", outputs)
}

func (s *story) commitFor(ctx context.Context, activity, item, outputs string) {
	if s.wait(1); s.err == nil {
		s.err = run(ctx, s.cases, s.worker, s.id, activity, item, outputs)
	}
}

func (s *story) fail(ctx context.Context, activity, code, reason string) {
	var e cases.Execution
	if s.wait(1); s.err == nil {
		e, s.err = s.cases.Start(ctx, s.worker, s.id, activity)
	}
	if s.incident++; s.err == nil {
		_, s.err = s.cases.Abort(ctx, s.worker, s.id, e.ID, cases.Failure{Report: cases.Report{Code: code, Reason: reason}})
	}
}

// recover applies a plan for the latest incident, some minutes later, and settles its compensations.
func (s *story) recover(ctx context.Context, minutes int, request cases.PlanRequest, note string) {
	var plan cases.Plan
	if s.wait(minutes); s.err == nil {
		plan, s.err = s.cases.Propose(ctx, operator, s.id, s.incident, request)
	}
	if s.err == nil {
		_, s.err = s.cases.Approve(ctx, operator, s.id, *plan.ID, cases.Approval{Note: note})
	}
	for _, row := range plan.Undo {
		if row.Compensate {
			s.compensate(ctx, row.Execution)
		}
	}
}

func (s *story) compensate(ctx context.Context, execution int) {
	if s.err == nil {
		_, s.err = s.cases.Compensate(ctx, s.worker, s.id, execution, cases.Outcome{Result: casefile.Done})
	}
}
