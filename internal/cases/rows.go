package cases

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// RowsAtOnce is the most tasks of one activity that are claimed, shown or submitted together.
const RowsAtOnce = 1000

// listedRefusals is how many rows a refusal of several speaks of.
const listedRefusals = 10

// StartRows is [Service.StartFor] for the rows of an activity that are ready, as far as its resources reach.
func (s *Service) StartRows(ctx context.Context, actor accounts.Actor, id, activity string) ([]Execution, error) {
	ready, err := s.store.Tasks.List(ctx, store.Filter{
		CaseID: id, Kind: store.ActivityTask, Activity: activity, Status: "ready", Limit: RowsAtOnce,
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(ready, func(a, b store.Task) int { return cmp.Compare(a.Place, b.Place) })
	return command(ctx, s, actor, accounts.DoTasks, id, func(c *casefile.Case) (started []Execution, _ error) {
		var refusal error = problem.New(problem.NotReady, "None of its rows is left.")
		for _, task := range ready {
			switch e, err := start(c, actor, activity, task.Item); {
			case err == nil:
				started = append(started, e)
			case problem.Is(err, problem.NotReady), problem.Is(err, problem.ResourceBusy):
				refusal = err
			default:
				return nil, err
			}
		}
		if len(started) == 0 {
			return nil, refusal
		}
		return started, nil
	})
}

// ClaimedRows returns the running executions of an activity that are the actor's, oldest first.
func (s *Service) ClaimedRows(ctx context.Context, actor accounts.Actor, id, activity string) ([]Execution, error) {
	return caselog.Read(ctx, s.log, id, func(c *casefile.Case) ([]Execution, error) {
		var numbers []int
		for _, step := range c.Run.Running() {
			if e := c.ExecutionOf(step); e.Node() == activity && e.Assignee == actor.Name {
				numbers = append(numbers, e.Number)
			}
		}
		slices.Sort(numbers)
		return showNumbered(c, actor, numbers[:min(len(numbers), RowsAtOnce)]), nil
	})
}

// ExecutionsAmong is [Service.Execution] for several. It leaves out those that the actor would be refused.
func (s *Service) ExecutionsAmong(ctx context.Context, actor accounts.Actor, id string, numbers []int) ([]Execution, error) {
	return caselog.Read(ctx, s.log, id, func(c *casefile.Case) ([]Execution, error) {
		return showNumbered(c, actor, numbers), nil
	})
}

func showNumbered(c *casefile.Case, actor accounts.Actor, numbers []int) (shown []Execution) {
	for _, n := range numbers {
		if e, err := c.Execution(n); err == nil && seesExecution(actor, e) {
			shown = append(shown, showExecution(c, actor, e))
		}
	}
	return shown
}

// CommitRows is [Service.Commit] for several executions, by their numbers. If any is refused, none commits.
func (s *Service) CommitRows(ctx context.Context, actor accounts.Actor, id string, outputs map[int]casefile.Input) (Case, error) {
	return command(ctx, s, actor, accounts.DoTasks, id, func(c *casefile.Case) (Case, error) {
		var refusals []*problem.Error
		for _, n := range slices.Sorted(maps.Keys(outputs)) {
			if err := s.commit(ctx, c, actor, n, outputs[n]); problem.From(err) != nil {
				refusals = append(refusals, problem.From(err))
			} else if err != nil {
				return Case{}, err
			}
			if len(refusals) == listedRefusals {
				break
			}
		}
		return caseAfter(Minimal(ctx), c, actor, asOne(refusals))
	})
}

func asOne(refusals []*problem.Error) error {
	if len(refusals) == 0 {
		return nil
	}
	all := problem.Error{Code: refusals[0].Code}
	var messages []string
	for _, refusal := range refusals {
		messages = append(messages, refusal.Message)
		all.Causes = append(all.Causes, refusal.Causes...)
	}
	all.Message = strings.Join(slices.Compact(messages), " ")
	return &all
}

// ReleaseRows is [Service.Release] for several executions. If any is refused, none is released.
func (s *Service) ReleaseRows(ctx context.Context, actor accounts.Actor, id string, numbers []int) error {
	_, err := command(ctx, s, actor, accounts.DoTasks, id, func(c *casefile.Case) (none struct{}, _ error) {
		for _, n := range numbers {
			if err := release(c, actor, n); err != nil {
				return none, err
			}
		}
		return none, nil
	})
	return err
}
