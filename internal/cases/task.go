package cases

import (
	"cmp"
	"context"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// TaskKind says what a task asks for.
type TaskKind string

// The kinds of task.
const (
	ActivityTask     TaskKind = "activity"     // to be started, or to be finished
	ChoiceTask       TaskKind = "choice"       // a branch with no first activity may be taken
	ConfirmationTask TaskKind = "confirmation" // a deferred execution waits for its real outputs
	BarredTask       TaskKind = "barred"       // an irreversible activity waits for such a confirmation
	CompensationTask TaskKind = "compensation" // an execution's effect is due to be undone
)

// Task is something that waits for someone.
type Task struct {
	Ref
	Kind       TaskKind  `json:"kind" enum:"activity,choice,compensation,confirmation,barred"`
	Activity   string    `json:"activity" doc:"For a choice, the gateway."`
	Group      string    `json:"group"`
	Since      time.Time `json:"since"`
	Execution  int       `json:"execution,omitempty"`
	Assignee   string    `json:"assignee,omitempty"`
	WaitingFor []string  `json:"waiting_for,omitempty" doc:"The resources that it needs and of which no unit is free."`
	NotBy      string    `json:"not_by,omitempty" doc:"An activity that the caller did in this case, because of which someone else must do this task."`
}

// TaskFilter narrows the list of tasks.
type TaskFilter struct {
	Filter
	Kind  TaskKind `query:"kind" enum:"activity,choice,compensation,confirmation,barred" doc:"activity if left out."`
	Mine  bool     `query:"mine" doc:"Only the tasks of the caller's groups. A worker gets no others in any case."`
	Group string   `query:"group" doc:"Only the tasks of this group."`
}

// Tasks lists tasks of one kind, oldest first. Their status is ready or started.
func (s *Service) Tasks(ctx context.Context, actor accounts.Actor, f TaskFilter) (page Page[Task], err error) {
	query := store.Filter{Kind: string(cmp.Or(f.Kind, ActivityTask))}
	if !actor.May(accounts.DoTasks) || f.Kind == CompensationTask {
		if err := actor.Require(accounts.ReadCases); err != nil {
			return page, err
		}
	}
	if err := f.requireStatus("ready", "started"); err != nil {
		return page, err
	}
	if f.Code != "" {
		return page, problem.InField(problem.InvalidRequest, "code", "Tasks have no code. Incidents and cases can be filtered by one.")
	}
	if (f.Mine || !actor.May(accounts.ReadCases)) && !actor.May(accounts.DoAnyTask) {
		query.Groups, query.Member = append([]string{""}, actor.Groups...), actor.Name
	}
	if f.Group != "" {
		if query.Groups != nil && !actor.InGroup(f.Group) {
			return Page[Task]{Items: []Task{}}, nil
		}
		query.Groups, query.Member = []string{f.Group}, ""
	}
	page, err = listedPage(ctx, f.Filter, query, s.store.Tasks.List, func(t store.Task) Task {
		return Task{showRef(t.Ref), TaskKind(t.Kind), t.Node, t.Group, t.Since.Time, t.Execution, t.Assignee, nil, ""}
	})
	return page, cmp.Or(err, s.sayWhatTheyWaitFor(ctx, page.Items), s.sayWhatBars(ctx, actor, page.Items))
}

// Choices returns the branches of a case that the actor may see and that no activity leads into.
func (s *Service) Choices(ctx context.Context, actor accounts.Actor, id string) ([]Choice, error) {
	return inspect(ctx, s, id, func(c *casefile.Case) ([]Choice, error) { return showCase(c, actor).Choices, nil })
}

// Choose takes a branch on which no activity comes first.
func (s *Service) Choose(ctx context.Context, actor accounts.Actor, id, gateway, to string) (Case, error) {
	return command(ctx, s, actor, accounts.DoTasks, id, func(c *casefile.Case) (Case, error) {
		_, choices := c.Offers()
		for _, choice := range choices {
			if err := requireGroup(actor, c.Process.Title(gateway), choice.Group); err != nil && choice.Gateway == gateway {
				return Case{}, err
			}
		}
		return caseAfter(c, actor, c.Choose(gateway, to))
	})
}
