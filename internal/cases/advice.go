package cases

import (
	"context"
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// PrecedentsCompared is how many of a definition's latest precedents count, so that the cost has a bound.
const PrecedentsCompared = 2000

// Advice is a remedy that suits an incident.
type Advice struct {
	Remedy recovery.Remedy `json:"remedy"`
	Point  int             `json:"point,omitempty" doc:"The execution that a rollback goes back to."`
	Fields []string        `json:"fields,omitempty" doc:"The fields to correct, or the outputs to give to a skip or a deferral."`
	Reason string          `json:"reason"`
}

func showAdvice(a recovery.Advice) Advice {
	shown := Advice{Remedy: a.Remedy, Fields: a.Fields, Reason: a.Reason}
	if a.Point != nil {
		shown.Point = a.Point.Number
	}
	return shown
}

// recordsFor returns how each approach did in the precedents of an incident's activity and code.
func recordsFor(ctx context.Context, s *store.Store, c *casefile.Case, in *casefile.Incident) ([]recovery.Record, error) {
	if !in.LearnsFromPrecedents() {
		return nil, nil
	}
	counts, err := s.Precedents.Outcomes(ctx, c.Definition, in.Situation.Activity, in.Code, PrecedentsCompared)
	if err != nil {
		return nil, fmt.Errorf("count precedents: %w: %w", caselog.ErrQueryFailed, err)
	}
	var records []recovery.Record
	for _, count := range counts {
		outcome := casefile.Outcome(count.Outcome)
		if outcome == casefile.OutcomePending {
			continue
		}
		approach := recovery.Approach{Remedy: recovery.Remedy(count.Remedy), Activity: count.PointActivity}
		if len(records) == 0 || records[len(records)-1].Approach != approach {
			records = append(records, recovery.Record{Approach: approach})
		}
		record := &records[len(records)-1]
		record.Tried += count.Precedents
		if outcome == casefile.OutcomeCommitted || outcome == casefile.OutcomeCompleted {
			record.Worked += count.Precedents
		}
	}
	return records, nil
}
