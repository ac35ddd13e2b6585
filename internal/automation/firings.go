package automation

import (
	"context"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Firing is one time that a rule fired, or failed to.
type Firing struct {
	cases.Ref
	Rule  string    `json:"rule"`
	Time  time.Time `json:"time"`
	Error string    `json:"error,omitempty"`
}

// FiringFilter narrows the list of firings.
type FiringFilter struct {
	lists.Paging
	Definition string `query:"definition"`
	Case       string `query:"case"`
	Rule       string `query:"rule"`
	Status     string `query:"status" doc:"fired or failed."`
}

// Firings lists firings, newest first.
func (s *Service) Firings(
	ctx context.Context, actor accounts.Actor, f FiringFilter,
) (page lists.Page[Firing], err error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return page, err
	}
	filter := lists.Filter{Definition: f.Definition, Case: f.Case, Activity: f.Rule, Status: f.Status}
	if err := filter.RequireStatus("fired", "failed"); err != nil {
		return page, err
	}
	return lists.Stored(ctx, f.Paging, filter.Query(), s.store.Firings.List, func(f store.Firing) Firing {
		return Firing{cases.RefOf(f.Ref), f.Rule, f.FiredAt.Time, f.Error}
	})
}
