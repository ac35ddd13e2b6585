package webhooks

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/backstitch-bpm/backstitch/internal/jobs"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	longestRetry = time.Hour
	// turn is how long a job goes on with one line before it lets other cases, or a shutdown, go first.
	turn = time.Second
	// claimTime outlasts a job, so a claim expires only if its process has died.
	claimTime = 2 * jobs.Timeout
)

// WorkOn has the runner send deliveries. Each webhook has its own queue, so a
// receiver that hangs ties up only its own workers.
func (s *Service) WorkOn(r *jobs.Runner) {
	jobs.Add(r, s.work)
	r.AddQueues(func(ctx context.Context) ([]string, error) {
		webhooks, err := s.store.Webhooks.List(ctx, "", -1)
		queues := make([]string, len(webhooks))
		for i, w := range webhooks {
			queues[i] = store.WebhookQueue(w.ID)
		}
		return queues, err
	})
}

// work sends a line from its head. Every command that adds to a line queues a
// job, so there can be several. A job may end when it finds the head in
// another's hands, because that one looks at the line again when it is done.
func (s *Service) work(ctx context.Context, job *river.Job[store.Stream]) error {
	began, advanced := time.Now(), false
	for {
		head, err := s.store.Deliveries.Oldest(ctx, job.Args)
		if err != nil {
			return ifMissing(err, nil)
		}
		mine, wait := head.JobID == job.ID, time.Until(head.NextAttemptAt.Time)
		switch {
		case head.Status == store.Failed, !mine && time.Now().Before(head.ClaimedUntil.Time):
			return nil
		case wait > 0 && mine:
			return river.JobSnooze(wait)
		case wait > 0 && !advanced: // behind a resent delivery, the job that waited for this one may have ended
			return nil
		case head.Status == store.Pending && advanced && time.Since(began) > turn:
			return river.JobSnooze(0)
		}
		webhook, err := s.store.Webhooks.Get(ctx, head.WebhookID)
		if err != nil {
			return ifMissing(err, nil)
		}
		err = s.store.Deliveries.Claim(ctx, head, job.ID, store.At(time.Now().Add(claimTime)))
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		failure := s.send(ctx, webhook, head)
		if err := s.store.Deliveries.RecordAttempt(ctx, s.outcome(head, failure), job.ID); err != nil {
			return err
		}
		advanced = failure == nil
	}
}

// outcome returns a delivery as it is after an attempt.
func (s *Service) outcome(d store.Delivery, failure error) store.Delivery {
	now := time.Now()
	d.Attempts++
	d.Status, d.LastError, d.LastAttemptAt, d.NextAttemptAt = store.Delivered, "", store.At(now), store.Time{}
	if failure == nil {
		return d
	}
	// An error can quote a receiver's bytes, and PostgreSQL takes only text.
	d.LastError = strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.300s", failure), "\x00", ""), "")
	if d.Attempts >= s.cfg.Attempts {
		d.Status = store.Failed
	} else {
		d.Status, d.NextAttemptAt = store.Retrying, store.At(now.Add(backoff(s.cfg.FirstRetry, d.Attempts)))
	}
	return d
}

// backoff is the wait after some failures. Up to a tenth is taken off at random,
// so that what failed together does not come back together.
func backoff(first time.Duration, failures int) time.Duration {
	wait := first
	for n := 1; n < failures && wait < longestRetry; n++ {
		wait *= 2
	}
	wait = min(wait, longestRetry)
	return wait - rand.N(wait/10+1) //nolint:gosec // it need not be hard to guess
}
