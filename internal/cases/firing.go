package cases

import (
	"cmp"
	"context"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Firing is one time that a rule fired, or failed to.
type Firing struct {
	Ref
	Rule  string    `json:"rule"`
	Time  time.Time `json:"time"`
	Error string    `json:"error,omitempty"`
}

// FiringFilter narrows the list of firings.
type FiringFilter struct {
	Paging
	Definition string `query:"definition"`
	Case       string `query:"case"`
	Rule       string `query:"rule"`
	Status     string `query:"status" doc:"fired or failed."`
}

// Firings lists firings, newest first.
func (s *Service) Firings(ctx context.Context, actor accounts.Actor, f FiringFilter) (page Page[Firing], err error) {
	filter := Filter{Paging: f.Paging, Definition: f.Definition, Case: f.Case, Activity: f.Rule, Status: f.Status}
	if err := cmp.Or(actor.Require(accounts.ReadCases), filter.requireStatus("fired", "failed")); err != nil {
		return page, err
	}
	return listedPage(ctx, filter, store.Filter{}, s.store.Firings.List, func(f store.Firing) Firing {
		return Firing{showRef(f.Ref), f.Rule, f.FiredAt.Time, f.Error}
	})
}

// firingRows returns the rows of a case's firings after the first few.
func firingRows(c *casefile.Case, after int) (rows []store.Firing) {
	for i, f := range c.Firings[after:] {
		rows = append(rows, store.Firing{Ref: refRow(c), Number: after + i + 1, Rule: f.Rule, Error: storable(f.Error), FiredAt: store.At(f.At)})
	}
	return rows
}
