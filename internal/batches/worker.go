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
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/jobs"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	// turn is how long a job goes on before it lets a shutdown go first.
	turn = 2 * time.Second
	// patience is the attempt from which a case that cannot be applied is given up, so that its batch can end.
	patience = 5
)

// application is the job that applies a batch.
type application struct {
	Batch string `json:"batch"`
}

func (application) Kind() string { return "apply_batch" }

var errStale = problem.New(problem.PlanStale, "The case changed after the preview, so it was left alone.")

// WorkOn has the runner apply the batches that are approved.
func (s *Service) WorkOn(r *jobs.Runner) { jobs.Add(r, s.work) }

// work is safe to repeat, and to run twice at once: each case leaves the result ready only once.
func (s *Service) work(ctx context.Context, job *river.Job[application]) error {
	row, err := s.store.Batches.Get(ctx, job.Args.Batch)
	if err != nil {
		return err
	}
	batch, err := showBatch(row, nil)
	if err != nil {
		return err
	}
	items, err := s.store.Batches.Cases(ctx, batch.ID, store.BatchCaseReady, 0, -1)
	if err != nil {
		return err
	}
	began := time.Now()
	advanced := false
	for _, item := range items {
		if advanced && err == nil && time.Since(began) > turn {
			return river.JobSnooze(0)
		}
		fault := s.apply(ctx, batch, item)
		if fault != nil && job.Attempt >= patience {
			const detail = "The server could not apply the plan. Its log says why."
			fault = errors.Join(fault, s.settle(ctx, item, Failed, detail))
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("batch %s: case %s: %w", batch.ID, item.CaseID, fault))
		}
		advanced = advanced || fault == nil
		if ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
	}
	return err
}

// appliedCase is a case's result, stored in the transaction of the command that applies the batch to it.
// If the case has its result already, nothing is stored and the command fails with [store.ErrNotFound].
type appliedCase store.BatchCase

// AddTo implements [caselog.Attachment].
func (c *appliedCase) AddTo(change *store.Change) { change.BatchCase = (*store.BatchCase)(c) }

func (s *Service) apply(ctx context.Context, batch Batch, item store.BatchCase) error {
	var incidents []int
	if err := json.Unmarshal([]byte(item.Incidents), &incidents); err != nil {
		return err
	}
	suggestions, err := cases.Suggestions(ctx, s.store, item.CaseID, batch.ID, batch.Fields)
	if err != nil {
		return err
	}
	// The approver's role was checked when they approved.
	_, err = caselog.Command(ctx, s.log, batch.DecidedBy, item.CaseID, func(c *casefile.Case) (*appliedCase, error) {
		if c.Log.Seq() != item.Seq {
			return nil, errStale
		}
		t := treatment{
			BatchRequest: batch.BatchRequest, incidents: incidents, resolve: s.resolver(ctx, batch.Fields),
			proposer: batch.ProposedBy, approver: batch.DecidedBy, giver: batch.GivenBy, suggestions: suggestions,
			note: strings.TrimSpace(batch.Name() + ". " + batch.Note), now: s.log.Now().Time,
		}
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
