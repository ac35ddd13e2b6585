package batches

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/jobs"
	"github.com/backstitch-bpm/backstitch/internal/logs"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	// turn is how long a job goes on before it lets a shutdown go first.
	turn = 2 * time.Second
	// patience is the attempt from which a case that cannot be applied is given up, so that its batch can end.
	patience = 5

	casesPerQuery = 200
)

// application is the job that applies a batch.
type application struct {
	Batch string `json:"batch"`
}

func (application) Kind() string { return "apply_batch" }

var errStale = problem.New(problem.PlanStale, "The case changed after the preview, so it was left alone.")

// WorkOn has the runner preview the batches that are large, and apply those that are approved.
func (s *Service) WorkOn(r *jobs.Runner) {
	s.logger = r.Logger()
	jobs.Add(r, s.workOnPreview)
	jobs.Add(r, s.work)
}

// work is safe to repeat, and to run twice at once: each case leaves the result ready only once.
// A fault in one case holds up no other.
func (s *Service) work(ctx context.Context, job *river.Job[application]) (faults error) {
	row, err := s.store.Batches.Get(ctx, job.Args.Batch)
	if err != nil {
		return err
	}
	batch, err := showBatch(row, nil)
	if err != nil {
		return err
	}
	formulas, deadline := formulasOf(batch.BatchRequest), time.Now().Add(turn)
	for after := 0; ; {
		items, err := s.store.Batches.Cases(ctx, batch.ID, store.BatchCaseReady, after, casesPerQuery)
		if err != nil || len(items) == 0 {
			return errors.Join(faults, err)
		}
		for _, item := range items {
			if after > 0 && faults == nil && time.Now().After(deadline) {
				return river.JobSnooze(0)
			}
			after = item.Number
			err := s.apply(ctx, batch, formulas, item)
			if s.givesUp(ctx, err, job.Attempt, batch.ID, item.CaseID) {
				err = s.settle(ctx, item, Failed, "The server could not apply the plan. Its log says why.")
			}
			if err != nil {
				faults = errors.Join(faults, caseFault(batch.ID, item.CaseID, err))
			}
			if ctx.Err() != nil {
				return errors.Join(faults, ctx.Err())
			}
		}
	}
}

// givesUp reports whether a fault in one case has come so late that the case is to fail, and then logs it.
func (s *Service) givesUp(ctx context.Context, fault error, attempt int, batchID, caseID string) bool {
	if fault == nil || attempt < patience || store.IsDown(fault) || ctx.Err() != nil {
		return false
	}
	s.logger.ErrorContext(ctx, "a batch gave up on a case", "batch", batchID, "case", caseID, "error", logs.Redact(fault))
	return true
}

func caseFault(batchID, caseID string, err error) error {
	return fmt.Errorf("batch %s: case %s: %w", batchID, caseID, err)
}

// appliedCase is a case's result, stored in the transaction of the command that applies the batch to it.
// If the case has its result already, nothing is stored and the command fails with [store.ErrNotFound].
type appliedCase store.BatchCase

// AddTo implements [caselog.Attachment].
func (c *appliedCase) AddTo(change *store.Change) { change.BatchCase = (*store.BatchCase)(c) }

func (s *Service) apply(ctx context.Context, batch Batch, formulas formulas, item store.BatchCase) error {
	var incidents []int
	if err := json.Unmarshal([]byte(item.Incidents), &incidents); err != nil {
		return err
	}
	prepared := treatment{
		BatchRequest: batch.BatchRequest, incidents: incidents, formulas: formulas,
		proposer: batch.ProposedBy, approver: batch.DecidedBy, giver: batch.GivenBy,
		note: strings.TrimSpace(batch.Name() + ". " + batch.Note),
	}
	if err := s.prepare(ctx, &prepared, batch.ID, item.CaseID); err != nil {
		return err
	}
	// The approver's role was checked when they approved.
	_, err := caselog.Command(ctx, s.log, batch.DecidedBy, item.CaseID, func(c *casefile.Case) (*appliedCase, error) {
		if c.Log.Seq() != item.Seq {
			return nil, errStale
		}
		t := prepared // since the command may be decided again
		t.now = s.log.Now().Time
		if err := t.run(c); err != nil {
			return nil, err
		}
		digest, err := digestOf(t.plans)
		if err == nil && digest != item.Digest {
			err = errStale
		}
		applied := appliedCase(item)
		applied.Status = string(Applied)
		applied.Plan = t.plans[0].Number
		return &applied, err
	})
	switch refusal := problem.From(err); {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case refusal == nil || refusal.Code == problem.Unavailable:
		return err
	case refusal.Code == problem.PlanStale:
		return s.settle(ctx, item, Stale, refusal.Message)
	default:
		return s.settle(ctx, item, Refused, refusal.Message)
	}
}

// settle records why a case was not applied, unless another worker has given it its result.
func (s *Service) settle(ctx context.Context, item store.BatchCase, result Result, detail string) error {
	item.Status = string(result)
	item.Detail = storable(detail)
	if err := s.store.Batches.SettleCase(ctx, item); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}
