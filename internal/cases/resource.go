package cases

import (
	"context"
	"strings"
	"unicode"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const maxCapacity = 1_000_000

// Resource is something that executions share across cases, such as a room or a machine.
type Resource struct {
	Key       string `json:"key"`
	Capacity  int    `json:"capacity"`
	Available bool   `json:"available"`
	InUse     int    `json:"in_use" doc:"It may be above a capacity that was lowered: nothing is taken back."`
}

// ResourceChange sets up or changes a resource. What is left out stays as it is.
type ResourceChange struct {
	Capacity  *int  `json:"capacity,omitempty" doc:"How many executions may have it at once. A new one has 1."`
	Available *bool `json:"available,omitempty" doc:"False keeps anything that needs it from starting. A new one is available."`
}

// PutResource sets up or changes a resource.
func (s *Service) PutResource(
	ctx context.Context, actor accounts.Actor, key string, change ResourceChange,
) (Resource, error) {
	if err := actor.Require(accounts.Recover); err != nil {
		return Resource{}, err
	}
	isOneLine := store.IsText(key) && !strings.ContainsFunc(key, unicode.IsControl)
	switch {
	case strings.TrimSpace(key) == "" || len(key) > 200 || !isOneLine:
		return Resource{}, problem.InField(problem.InvalidRequest, "key",
			"A resource's key must be one line of at most 200 bytes.")
	case change.Capacity != nil && (*change.Capacity < 0 || *change.Capacity > maxCapacity):
		return Resource{}, problem.InField(problem.InvalidRequest, "capacity",
			"The capacity must be from 0 to 1,000,000.")
	}
	if err := s.store.Resources.Put(ctx, key, change.Capacity, change.Available); err != nil {
		return Resource{}, err
	}
	return s.Resource(ctx, actor, key)
}

// Resource returns one resource.
func (s *Service) Resource(ctx context.Context, actor accounts.Actor, key string) (Resource, error) {
	if err := actor.Require(accounts.ReadDefinitions); err != nil {
		return Resource{}, err
	}
	rows, err := s.store.Resources.List(ctx, []string{key})
	if err != nil {
		return Resource{}, err
	} else if len(rows) == 0 {
		return Resource{}, problem.New(problem.NotFound, "There is no resource %.80q.", key)
	}
	return Resource(rows[0]), nil
}

// Resources lists the resources by key.
func (s *Service) Resources(
	ctx context.Context, actor accounts.Actor, p lists.Paging,
) (page lists.Page[Resource], err error) {
	if err := actor.Require(accounts.ReadDefinitions); err != nil {
		return page, err
	}
	rows, err := s.store.Resources.List(ctx, nil)
	if err != nil {
		return page, err
	}
	return lists.Numbered(p, rows, func(r store.Resource) Resource { return Resource(r) })
}
