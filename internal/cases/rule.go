package cases

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/jobs"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// wakeJob has a case fire its triggered rules and ring its timers. What is due
// is in the case's log, so a job that runs twice, late or for nothing does no harm.
type wakeJob struct {
	Case string    `json:"case"`
	Due  time.Time `json:"due,omitzero"`
}

func (wakeJob) Kind() string { return "wake" }

// River moves scheduled jobs only every few seconds, so a nearer one snoozes instead.
const nearFuture = 10 * time.Second

func wakeAt(caseID string, due time.Time, now store.Time) store.Job {
	job := store.Job{Args: wakeJob{caseID, due}}
	if due.Sub(now.Time) > nearFuture {
		job.At = store.At(due)
	}
	return job
}

// WorkOn has the runner fire rules and spread signals.
func (s *Service) WorkOn(runner *jobs.Runner) {
	jobs.Add(runner, func(ctx context.Context, job *river.Job[wakeJob]) error {
		if early := job.Args.Due.Sub(s.clock()); early > 0 {
			return river.JobSnooze(early)
		}
		return goOnLater(ctx, s.Wake(ctx, job.Args.Case))
	})
	jobs.Add(runner, func(ctx context.Context, job *river.Job[signalJob]) error {
		return goOnLater(ctx, s.Spread(ctx, job.Args.ID))
	})
}

// goOnLater does not count it as a failure that a job's time ran out. What it has done stays done.
func goOnLater(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return river.JobSnooze(time.Second)
	}
	return err
}

// system is the server acting by itself. No account can have such a name.
func system(name string) accounts.Actor { return accounts.Actor{Name: name, Role: accounts.Admin} }

// act is a command that has no answer.
func (s *Service) act(ctx context.Context, actor accounts.Actor, id string, do func(*casefile.Case) error) error {
	_, err := command(ctx, s, actor, accounts.Administer, id, func(c *casefile.Case) (struct{}, error) { return struct{}{}, do(c) })
	return err
}

// Wake rings a case's timers that are due, and fires its triggered rules one by
// one. Each takes effect once, however many replicas call this at the same time.
func (s *Service) Wake(ctx context.Context, id string) error {
	err := s.act(ctx, system("system:clock"), id, func(c *casefile.Case) error {
		c.RingTimers()
		return nil
	})
	for err == nil {
		var order *casefile.Order
		order, err = inspect(ctx, s, id, func(c *casefile.Case) (*casefile.Order, error) { return c.NextOrder(), nil })
		if order == nil {
			break
		}
		err = s.fire(ctx, id, order)
	}
	return err
}

// fire first does what a rule does elsewhere, in ways that are safe to repeat,
// and then records in its own case that it has fired, or why it could not.
func (s *Service) fire(ctx context.Context, id string, order *casefile.Order) (err error) {
	actor, reached := system("rule:"+order.Rule.Key), false
	if order.Reaches() && order.Holds() {
		reached, err = s.reach(ctx, actor, id, order)
	}
	if err == nil {
		err = s.act(ctx, actor, id, func(c *casefile.Case) error { return c.Fire(order, reached) })
	}
	if !isRuleFault(err) {
		return err
	}
	why := err.Error()
	return s.act(ctx, actor, id, func(c *casefile.Case) error {
		c.Fail(order, why)
		return nil
	})
}

// isRuleFault reports whether err is a refusal that trying again would not mend.
func isRuleFault(err error) bool {
	return problem.From(err) != nil && !problem.Is(err, problem.Unavailable)
}

// reach carries an order to the other cases that it is for. One that refuses it does not keep it from the rest.
func (s *Service) reach(ctx context.Context, actor accounts.Actor, id string, order *casefile.Order) (reached bool, err error) {
	if order.Rule.For == nil {
		return true, s.startCases(ctx, actor, order, "")
	}
	if _, _, err := s.Process(ctx, order.Rule.For.Definition, 0); err != nil {
		return false, err
	}
	var refusal error
	err = s.eachOpenCase(ctx, order.Rule.For.Definition, "", nil, func(other store.OpenCase, doc versioning.Values) error {
		bound := order.For(doc)
		if bound == nil || other.CaseID == id {
			return nil
		}
		reached = true
		err := s.act(ctx, actor, other.CaseID, func(c *casefile.Case) error { return c.Obey(order) })
		if err == nil {
			err = s.startCases(ctx, actor, bound, other.CaseID)
		}
		if isRuleFault(err) {
			refusal, err = problem.New(problem.From(err).Code, "In the case %s: %v", other.CaseID, err), nil
		}
		return err
	}, nil)
	if err != nil {
		return reached, err
	}
	return reached, refusal
}

// startCases starts an order's cases. Each has an id that follows from the order, so it cannot be started twice.
func (s *Service) startCases(ctx context.Context, actor accounts.Actor, order *casefile.Order, other string) error {
	for i, a := range order.Rule.Do {
		if a.StartCase == "" {
			continue
		}
		p, version, err := s.Process(ctx, a.StartCase, 0)
		if err != nil {
			return err
		}
		req := NewCase{Definition: a.StartCase, DefinitionVersion: version, chain: order.Begun()}
		req.id = uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, "backstitch:", order.ID, "/", i, "/", other)).String()
		if req.Key, err = order.Text(a.Key); err != nil {
			return err
		}
		if req.Fields, err = order.Values(a.Fields, p.Schema()); err != nil {
			return err
		}
		if _, err := s.StartCase(ctx, actor, req); err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	return nil
}
