package cases

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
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
func (s *Service) PutResource(ctx context.Context, actor accounts.Actor, key string, change ResourceChange) (Resource, error) {
	switch err := actor.Require(accounts.Recover); {
	case err != nil:
		return Resource{}, err
	case strings.TrimSpace(key) == "" || len(key) > 200 || !isText(key) || strings.ContainsFunc(key, unicode.IsControl):
		return Resource{}, problem.InField(problem.InvalidRequest, "key", "A resource's key must be one line of at most 200 bytes.")
	case change.Capacity != nil && (*change.Capacity < 0 || *change.Capacity > maxCapacity):
		return Resource{}, problem.InField(problem.InvalidRequest, "capacity", "The capacity must be from 0 to 1,000,000.")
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
func (s *Service) Resources(ctx context.Context, actor accounts.Actor, p Paging) (page Page[Resource], err error) {
	if err := actor.Require(accounts.ReadDefinitions); err != nil {
		return page, err
	}
	rows, err := s.store.Resources.List(ctx, nil)
	if err != nil {
		return page, err
	}
	return numberedPage(p, rows, func(r store.Resource) Resource { return Resource(r) })
}

// freeUnits counts the free units of the resources that a process needs. One that needs none costs no query.
func (s *Service) freeUnits(ctx context.Context, p *process.Process) (map[string]int, error) {
	if !p.NeedsResources() {
		return nil, nil
	}
	var keys []string
	for _, a := range p.Definition().Activities {
		keys = append(keys, a.Needs...)
	}
	slices.Sort(keys)
	rows, err := s.store.Resources.List(ctx, slices.Compact(keys))
	free := map[string]int{}
	for _, r := range rows {
		if free[r.Key] = 0; r.Available {
			free[r.Key] = r.Capacity - r.InUse
		}
	}
	return free, err
}

// sayWhatTheyWaitFor names the busy resources of the tasks that are not started.
func (s *Service) sayWhatTheyWaitFor(ctx context.Context, tasks []Task) error {
	free := map[*process.Process]map[string]int{}
	for i, t := range tasks {
		if t.Kind != ActivityTask || t.Execution != 0 {
			continue
		}
		p, err := s.process(ctx, t.Definition, t.DefinitionVersion)
		if _, counted := free[p]; err == nil && !counted {
			free[p], err = s.freeUnits(ctx, p)
		}
		if err != nil {
			return err
		}
		tasks[i].WaitingFor = casefile.Busy(p.Activity(t.Activity), free[p])
	}
	return nil
}

// holdRows returns the units that a case has. However an execution ends, its rows go.
func holdRows(c *casefile.Case) (rows []store.Hold) {
	if !c.Process.NeedsResources() {
		return nil
	}
	for _, s := range c.Holding() {
		for _, resource := range s.Activity().Needs {
			rows = append(rows, store.Hold{CaseID: c.ID, Execution: s.Number, Resource: resource})
		}
	}
	return rows
}

// without returns the items of a that b lacks.
func without[T comparable](a, b []T) []T {
	return slices.DeleteFunc(slices.Clone(a), func(item T) bool { return slices.Contains(b, item) })
}
