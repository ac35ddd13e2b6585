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
	// turn is how long a job goes on with one stream before it lets other cases, or a shutdown, go first.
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

// work sends a stream from its oldest delivery. Every command that adds to a stream queues a
// job, so there can be several. A job may end when it finds the oldest in
// another's hands, because that one looks at the stream again when it is done.
func (s *Service) work(ctx context.Context, job *river.Job[store.Stream]) error {
	began := time.Now()
	advanced := false
	for {
		oldest, err := s.store.Deliveries.Oldest(ctx, job.Args)
		if err != nil {
			return ifMissing(err, nil)
		}
		mine := oldest.JobID == job.ID
		wait := time.Until(oldest.NextAttemptAt.Time)
		switch {
		case oldest.Status == store.Failed, !mine && time.Now().Before(oldest.ClaimedUntil.Time):
			return nil
		case wait > 0 && mine:
			return river.JobSnooze(wait)
		case wait > 0 && !advanced: // behind a resent delivery, the job that waited for this one may have ended
			return nil
		case oldest.Status == store.Pending && advanced && time.Since(began) > turn:
			return river.JobSnooze(0)
		}
		webhook, err := s.store.Webhooks.Get(ctx, oldest.WebhookID)
		if err != nil {
			return ifMissing(err, nil)
		}
		err = s.store.Deliveries.Claim(ctx, oldest, job.ID, store.At(time.Now().Add(claimTime)))
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		failure := s.send(ctx, webhook, oldest)
		if err := s.store.Deliveries.RecordAttempt(ctx, s.outcome(oldest, failure), job.ID); err != nil {
			return err
		}
		advanced = failure == nil
	}
}

// outcome returns a delivery as it is after an attempt.
func (s *Service) outcome(d store.Delivery, failure error) store.Delivery {
	now := time.Now()
	d.Attempts++
	d.Status = store.Delivered
	d.LastError = ""
	d.LastAttemptAt = store.At(now)
	d.NextAttemptAt = store.Time{}
	if failure == nil {
		return d
	}
	// An error can quote a receiver's bytes, and PostgreSQL takes only text.
	d.LastError = strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.300s", failure), "\x00", ""), "")
	if d.Attempts >= s.cfg.Attempts {
		d.Status = store.Failed
	} else {
		d.Status = store.Retrying
		d.NextAttemptAt = store.At(now.Add(backoff(s.cfg.FirstRetry, d.Attempts)))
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
