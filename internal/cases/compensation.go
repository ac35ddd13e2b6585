package cases

import (
	"context"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

// Compensation is the undoing of an execution's effect.
type Compensation struct {
	Result  casefile.Result               `json:"result" enum:"pending,done,failed,waived"`
	Attempt int                           `json:"attempt"`
	By      string                        `json:"by" doc:"Who last reported on it, or whose plan asked for it."`
	At      time.Time                     `json:"at"`
	Note    string                        `json:"note,omitempty"`
	Reports []casefile.CompensationReport `json:"reports,omitempty" doc:"All that have been made on it, oldest first."`
}

// Outcome reports on a compensation.
type Outcome struct {
	Result casefile.Result `json:"result" enum:"done,failed,retry,waived" doc:"retry asks for it again. waived needs a note."`
	Note   string          `json:"note,omitempty"`
}

// Compensate records the outcome of the compensation that is due. An engine may
// report it, but leaving an effect in place is an operator's decision.
func (s *Service) Compensate(ctx context.Context, actor accounts.Actor, id string, n int, o Outcome) (Case, error) {
	need := accounts.ReportCompensations
	if o.Result == casefile.Waived {
		need = accounts.Recover
	}
	return command(ctx, s, actor, need, id, func(c *casefile.Case) (Case, error) {
		return caseAfter(ctx, c, actor, c.Compensate(n, o.Result, o.Note))
	})
}

func showCompensation(c *casefile.Compensation) *Compensation {
	if c == nil {
		return nil
	}
	return &Compensation{c.Result, c.Attempt, c.By, c.At, c.Note, slices.Clip(c.Reports)}
}
