package definitions

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
)

// Relations says how the inputs and outputs of two activities relate, in a version of a process or else its latest.
func (s *Service) Relations(
	ctx context.Context, actor accounts.Actor, key string, version int, a, b string,
) (page lists.Page[process.Relation], err error) {
	if err := actor.Require(accounts.ReadDefinitions); err != nil {
		return page, err
	}
	p, _, err := s.catalog.Process(ctx, key, version)
	if err != nil {
		return page, err
	}
	for _, activity := range []string{a, b} {
		if p.Activity(activity) == nil {
			return page, problem.New(problem.NotFound,
				"There is no activity %.80q in %s.", activity, p.Definition().Title())
		}
	}
	return lists.Page[process.Relation]{Items: p.Relations(p.Activity(a), p.Activity(b))}, nil
}

// Constraints lists what orders the activities of a definition with no flows.
func (s *Service) Constraints(
	ctx context.Context, actor accounts.Actor, key string, version int, paging lists.Paging,
) (page lists.Page[process.Constraint], err error) {
	if err := actor.Require(accounts.ReadDefinitions); err != nil {
		return page, err
	}
	p, _, err := s.catalog.Process(ctx, key, version)
	if err != nil {
		return page, err
	}
	return lists.Numbered(paging, p.Constraints(), func(k process.Constraint) process.Constraint { return k })
}
