package cases

import (
	"context"
	"time"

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

// Wake does, one by one, all that is due in a case: it starts the cases that its
// rules have asked for, fires its triggered rules and rings its timers. Each
// takes effect once, however many replicas call this at the same time.
func (s *Service) Wake(ctx context.Context, id string) error {
	for {
		next, err := inspect(ctx, s, id, func(c *casefile.Case) (func() error, error) { return s.nextDuty(ctx, c), nil })
		if next == nil {
			return err
		}
		if err := next(); err != nil {
			return err
		}
	}
}

// nextDuty returns what to do once the case has been let go of, or nil.
func (s *Service) nextDuty(ctx context.Context, c *casefile.Case) func() error {
	id := c.ID
	if req := c.NextStartRequest(); req != nil {
		return func() error { return s.startRequested(ctx, id, req) }
	}
	if order := c.NextOrder(); order != nil {
		return func() error { return s.fire(ctx, id, order) }
	}
	if due, needed := c.NextWake(); !needed || due.After(s.now().Time) {
		return nil
	}
	return func() error {
		return s.act(ctx, system("system:clock"), id, func(c *casefile.Case) error {
			c.RingTimers()
			return nil
		})
	}
}

// fire carries out a rule, and records in its own case that it has fired, or
// why it could not. What it does in other cases comes first, and is safe to repeat.
func (s *Service) fire(ctx context.Context, id string, order *casefile.Order) (err error) {
	actor, reached := system("rule:"+order.Rule.Key), false
	if order.Startable, err = s.startable(ctx, order.Rule); err != nil {
		return err
	}
	if order.Rule.For != nil && order.Holds() {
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
	if _, _, err := s.Process(ctx, order.Rule.For.Definition, 0); err != nil {
		return false, err
	}
	var refusal error
	err = s.eachOpenCase(ctx, order.Rule.For.Definition, "", nil, func(other store.OpenCase, doc versioning.Values) error {
		if order.For(doc) == nil || other.CaseID == id {
			return nil
		}
		reached = true
		err := s.act(ctx, actor, other.CaseID, func(c *casefile.Case) error { return c.Obey(order) })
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
